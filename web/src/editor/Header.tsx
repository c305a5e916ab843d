import { Anchor, Box, Group, Select, Stack, Text, Title } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { ChevronRight, CircleCheck, TriangleAlert } from 'lucide-react'
import { Link, useSearchParams } from 'react-router'
import { presetsQuery } from '../api/object'
import { Tag } from '../common/Tag'
import { useUrlState } from '../common/useUrlState'
import { PresetButton } from '../presets/PresetButton'
import { homeOf, objectLink, pageLink } from '../shell/links'
import { t as shell } from '../shell/text'
import { useEditor } from './context'
import { CopyRules } from './CopyRules'
import classes from './editor.module.css'
import { t } from './text'

type Tab = keyof typeof t.tabs

export function Header({ tabs, tab }: { tabs: readonly Tab[]; tab: Tab }) {
  const { target, scheduling } = useEditor()
  const { progress } = scheduling
  const query = Object.fromEntries([...useSearchParams()[0]].filter(([key]) => key !== 'cluster'))
  const home = homeOf(target)
  return (
    <Stack gap={6}>
      <title>{`${target.name} · ${target.cluster} · Berth`}</title>
      <Group justify="space-between" align="flex-end" gap="xs">
        <Box flex="1 1 300px" miw={0}>
          <Group component="nav" aria-label={t.breadcrumb} gap={4}>
            <Crumb to={pageLink(home, target.cluster)}>{shell[home]}</Crumb>
            {target.ns !== '-' && <Crumb to={pageLink(home, target.cluster, { ns: target.ns })}>{target.ns}</Crumb>}
            <Text size="xs" c="dimmed">
              {target.group.includes('.') ? `${scheduling.kind} (${target.group})` : scheduling.kind}
            </Text>
          </Group>
          <Group gap="sm">
            <Title order={1}>{target.name}</Title>
            {progress.counted && (
              <Tag tone={progress.missing ? 'warn' : 'good'} icon={progress.missing ? TriangleAlert : CircleCheck}>
                {t.readyOf(progress.ready, progress.replicas)}
              </Tag>
            )}
          </Group>
        </Box>
        {home === 'workloads' && <Actions />}
      </Group>
      <nav aria-label={t.views} className={classes.tabs}>
        {tabs.map((name) => (
          <Link key={name} to={objectLink(target, name, query)} aria-current={name === tab ? 'page' : undefined}>
            {t.tabs[name]}
          </Link>
        ))}
      </nav>
    </Stack>
  )
}

function Crumb({ to, children }: { to: string; children: string }) {
  return (
    <>
      <Anchor component={Link} to={to} size="xs">
        {children}
      </Anchor>
      <ChevronRight size={12} color="var(--quiet)" />
    </>
  )
}

function Actions() {
  const { target, scheduling, template, draft, form, frozen, withEdits } = useEditor()
  const [, change] = useUrlState(['template'])
  const presets = useQuery(presetsQuery(target, template))
  return (
    <Group gap="xs">
      {template && (
        <Group component="label" gap="xs" wrap="nowrap" fz="sm">
          {t.template}
          <Select
            w={190}
            data={scheduling.templates}
            value={template}
            disabled={!!form}
            onChange={(name) => change({ template: name ?? '' })}
          />
        </Group>
      )}
      <CopyRules />
      <PresetButton
        presets={presets}
        disabled={frozen}
        submitLabel={t.addToDraft}
        onEdits={(edits) => draft.propose(withEdits(edits))}
      />
    </Group>
  )
}

import { Button, Text, Title, UnstyledButton } from '@mantine/core'
import { ChevronRight, Layers } from 'lucide-react'
import { useId } from 'react'
import { Link, useLocation } from 'react-router'
import type { Schemas } from '../api/types'
import { Literal } from '../common/Literal'
import { Surface } from '../common/Panel'
import classes from './findings.module.css'
import { FindingsTable } from './FindingsTable'
import { SeverityCounts } from './SeverityCounts'
import { t } from './text'
import { useView } from './useView'

interface Props {
  group: Schemas['FindingCodeCounts']
  checkedAt: number
  startsOpen: boolean
}

/** The findings of one code. Its rows, and their fixes, are asked for only while it is open. */
export function CodeGroup({ group, checkedAt, startsOpen }: Props) {
  const { code, title, why, count, fixable } = group
  const [id, { search }, { pageOf, setPage }] = [useId(), useLocation(), useView()]
  const page = pageOf(code) ?? Number(startsOpen)
  return (
    <section aria-labelledby={id}>
      <Surface>
        <div className={classes.head}>
          <div className={classes.title}>
            <Title order={2} id={id}>
              <UnstyledButton className={classes.toggle} aria-expanded={page > 0} onClick={() => setPage(code, page > 0 ? 0 : 1)}>
                <ChevronRight size={16} />
                {title}
              </UnstyledButton>
            </Title>
            <SeverityCounts counts={group} />
            <Text size="xs" c="dimmed" w="100%">
              {why}
            </Text>
          </div>
          <Literal>{code}</Literal>
          {fixable && count > 1 && (
            <Button
              component={Link}
              to={{ pathname: `/findings/${code}/plan`, search }}
              size="xs"
              variant="default"
              leftSection={<Layers size={14} />}
              aria-describedby={id}
            >
              {t.fixAll(count)}
            </Button>
          )}
        </div>
        {page > 0 && <FindingsTable group={group} checkedAt={checkedAt} page={page} onPage={(n) => setPage(code, n)} />}
      </Surface>
    </section>
  )
}

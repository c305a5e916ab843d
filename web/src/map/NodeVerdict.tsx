import { Anchor, Group } from '@mantine/core'
import { Server, X } from 'lucide-react'
import { Link } from 'react-router'
import type { Preview } from '../api/object'
import { IconButton } from '../common/IconButton'
import { Notice } from '../common/Notice'
import { t as common } from '../common/text'
import { FixButton } from '../forecast/FixButton'
import { nodeLink, useCluster } from '../shell/links'
import classes from './map.module.css'
import { fateTones, type Fit, fits } from './model'
import { t } from './text'

/** Why one node fits or does not, and the fix if there is one. */
export function NodeVerdict({
  name,
  fate,
  preview,
  onClose,
}: {
  name: string
  fate: Fit
  preview: Preview
  onClose: () => void
}) {
  const rejection = preview.after?.rejected.find(({ nodes }) => nodes.includes(name))
  const pods = preview.current.find(({ node }) => node === name)?.pods
  return (
    <div aria-live="polite">
      <Notice
        tone={fateTones[fate]}
        icon={Server}
        title={`${name}: ${t.fates[fate]}`}
        action={<IconButton icon={X} label={common.close} onClick={onClose} />}
      >
        {fits(fate) && (rejection ? t.fitsOnceFree : t.fits)}
        <div className={classes.clause}>{rejection?.detail}</div>
        {rejection && !fits(fate) && <FixButton edits={rejection.fix} />}
        <Group gap="sm" mt={4} fz="xs">
          <Anchor component={Link} to={nodeLink(useCluster(), name)} size="xs" underline="always" c="inherit">
            {t.openNode}
          </Anchor>
          {pods && <span>{t.runsHere(pods)}</span>}
          {preview.preferred.includes(name) && <span>{t.favoured}</span>}
        </Group>
      </Notice>
    </div>
  )
}

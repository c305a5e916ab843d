import { Box, Button, Group } from '@mantine/core'
import { type ReactNode, useState } from 'react'
import type { Rejection } from '../api/types'
import { Tag } from '../common/Tag'
import { t as common } from '../common/text'
import classes from './map.module.css'
import { t } from './text'

const shownAtFirst = 6

/** Each reason why nodes are ruled out, and whatever goes under it. */
export function Rejections({ rejected, under }: { rejected: Rejection[]; under?: (rejection: Rejection) => ReactNode }) {
  const [all, setAll] = useState(false)
  return (
    <div>
      {rejected.slice(0, all ? undefined : shownAtFirst).map((rejection) => {
        const { rule, detail, count, nodes } = rejection
        return (
          <Group key={rule + detail} className={classes.reason} gap="xs" wrap="nowrap" align="flex-start">
            <Box flex="none" miw={64}>
              <Tag title={nodes.length > 0 ? `${rule}: ${nodes.slice(0, 20).join(', ')}` : rule}>{common.nodes(count)}</Tag>
            </Box>
            <Box flex={1} miw={0} className={classes.clause}>
              {detail}
              {under?.(rejection)}
            </Box>
          </Group>
        )
      })}
      {!all && rejected.length > shownAtFirst && (
        <Button variant="subtle" size="compact-xs" onClick={() => setAll(true)}>
          {t.showAll(rejected.length)}
        </Button>
      )}
    </div>
  )
}

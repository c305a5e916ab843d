import { Box, Button, Group } from '@mantine/core'
import { useId } from 'react'
import { useNavigate } from 'react-router'
import type { Fix, Target } from '../api/types'
import { objectLink } from '../shell/links'
import { fixLook } from './fixLook'
import { t } from './text'

/** A fix, and a button that opens the editor with it drafted. It is not in the address, so no link from outside can draft edits. */
export function FixLink({ target, fix, best }: { target: Target; fix: Fix; best?: boolean }) {
  const [id, navigate] = [useId(), useNavigate()]
  const { edits } = fix
  const tab = edits.length > 0 && edits.every(({ section }) => section === 'rollout') ? 'rollout' : 'rules'
  const template = edits.find((edit) => edit.template && edit.template !== '*')?.template ?? ''
  return (
    <Group gap={6} align="flex-start">
      <Box id={id} flex="1 1 220px" miw={0}>
        {fix.summary}
      </Box>
      <Button
        {...fixLook(best)}
        aria-describedby={id}
        onClick={() => void navigate(objectLink(target, tab, { template }), { state: { fix } })}
      >
        {t.draftFix}
      </Button>
    </Group>
  )
}

import { Button, Group } from '@mantine/core'
import { Wrench } from 'lucide-react'
import { useEffect, useEffectEvent, useState } from 'react'
import { useLocation, useNavigate } from 'react-router'
import type { Fix } from '../api/types'
import { Notice } from '../common/Notice'
import { FixButton } from '../forecast/FixButton'
import { useEditor } from './context'
import { t } from './text'

/** Drafts the fix that a FixLink has brought. If the user has begun something here, it asks first. */
export function BroughtFixNotice() {
  const { draft, form, setForm, scoped } = useEditor()
  const [location, navigate] = [useLocation(), useNavigate()]
  const [fix, setFix] = useState((location.state as { fix?: Fix } | null)?.fix)
  const begun = !draft.empty || !!form
  const [asking, setAsking] = useState(begun)
  const [wasBegun, setWasBegun] = useState(begun)
  if (begun !== wasBegun) {
    setWasBegun(begun)
    if (!begun) setFix(undefined) // the draft was applied or discarded
  }

  function replaceDraft({ edits, deleteStuckPods }: Fix) {
    setForm(undefined)
    draft.set({ edits: scoped(edits) })
    draft.setDeleteStuckPods(deleteStuckPods)
  }
  const onArrival = useEffectEvent(() => {
    if (!fix) return
    void navigate({ search: location.search }, { replace: true }) // or a reload would bring the fix again
    if (!asking) replaceDraft(fix)
  })
  useEffect(() => onArrival(), [])

  if (!fix) return null
  if (!asking) {
    return (
      <Notice tone="info" icon={Wrench} title={t.fixDrafted}>
        {fix.summary}
      </Notice>
    )
  }
  return (
    <Notice tone="warn" icon={Wrench} title={t.draftExists}>
      <FixButton edits={fix.edits} deleteStuckPods={fix.deleteStuckPods} advice={fix.summary} onTaken={() => setAsking(false)} />
      <Group gap="xs" mt="xs">
        <Button size="xs" variant="default" onClick={() => setFix(undefined)}>
          {t.keepDraft}
        </Button>
        <Button
          size="xs"
          variant="default"
          onClick={() => {
            replaceDraft(fix)
            setAsking(false)
          }}
        >
          {t.replaceDraft}
        </Button>
      </Group>
    </Notice>
  )
}

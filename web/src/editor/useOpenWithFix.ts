import { useNavigate } from 'react-router'
import type { Schemas, Target } from '../api/types'
import { objectLink } from '../shell/links'

export type BroughtFix = Pick<Schemas['Fix'], 'edits' | 'summary'> & { deleteStuckPods?: boolean }

/** Opens an object's editor with a fix drafted. The fix is not in the address, so no link from outside can draft edits. */
export function useOpenWithFix() {
  const navigate = useNavigate()
  return (target: Target, fix: BroughtFix) => {
    const tab = fix.edits.length > 0 && fix.edits.every(({ section }) => section === 'rollout') ? 'rollout' : 'rules'
    const template = fix.edits.find(({ template }) => template && template !== '*')?.template ?? ''
    void navigate(objectLink(target, tab, { template }), { state: { fix } })
  }
}

import { Search, SearchX } from 'lucide-react'
import { SettledInput } from '../common/SettledInput'
import { Blank } from '../common/states'
import { useUrlState } from '../common/useUrlState'
import { t } from './text'

/** Finds a row or a cell, where there are several pages of them. */
export function NameSearch({ found, paged }: { found: number; paged: boolean }) {
  const [{ q }, change] = useUrlState(['q', 'page'])
  if (!paged && !q) return null
  return (
    <>
      <SettledInput
        maw={320}
        aria-label={t.search}
        placeholder={t.search}
        leftSection={<Search size={15} />}
        value={q}
        onChange={(text) => change({ q: text, page: '' })}
      />
      {found === 0 && <Blank icon={SearchX} title={t.notFound} />}
    </>
  )
}

import { Stack, Table } from '@mantine/core'
import type { Schemas } from '../api/types'
import { DataTable, Pager } from '../common/DataTable'
import { ObjectName } from '../common/ObjectName'
import { pageNumber, useUrlState } from '../common/useUrlState'
import { FixLink } from '../editor/FixLink'
import { Landing } from '../forecast/Landing'
import { t as forecast } from '../forecast/text'
import { number } from '../i18n'
import map from '../map/map.module.css'
import { useCluster } from '../shell/links'
import { OutcomeTag } from './Counts'
import { NameSearch } from './NameSearch'
import { NoteLines } from './NoteLines'
import { t } from './text'
import { perPage } from './useAnswer'
import { outcomeOfRow, tallyWorkloads } from './verdicts'
import classes from './whatif.module.css'

const figures = ['ready', 'survivors', 'recovered'] as const

/** The workloads that lose a pod, the worst first. */
export function Rows({ answer: { rows, count, counts, hidden } }: { answer: Schemas['WhatIf'] }) {
  const [{ page }, change] = useUrlState(['page'])
  const turn = (n: number) => {
    change({ page: String(n) })
    scrollTo(0, 0)
  }
  const total = Object.values(tallyWorkloads(counts)).reduce((sum, n) => sum + n) - hidden
  return (
    <>
      <NameSearch found={count} paged={total > perPage} />
      {count > 0 && (
        <div className={classes.rows}>
          <DataTable label={t.rows} head={[forecast.workload, ...figures.map((figure) => t[figure])]}>
            {rows.map((row) => (
              <Row key={[row.group, row.kind, row.ns, row.name].join()} row={row} />
            ))}
          </DataTable>
          <Pager flush page={pageNumber(page)} count={count} size={perPage} onChange={turn} />
        </div>
      )}
    </>
  )
}

function Row({ row }: { row: Schemas['WhatIfRow'] }) {
  const { group, version = '', kind, ns, name, ready } = row
  const target = { cluster: useCluster(), group, version, kind, ns, name }
  // To have fewer pods for a while is the usual course, and no alarm.
  const toneOf = (figure: (typeof figures)[number]) => {
    if (row.safe || row[figure] >= ready) return undefined
    return row[figure] === 0 ? 'danger' : figure === 'recovered' ? 'warn' : undefined
  }
  return (
    <Table.Tr>
      <Table.Td data-prose>
        <Stack gap={4}>
          <div className={classes.line}>
            <OutcomeTag outcome={outcomeOfRow(row)} />
            <ObjectName target={target} />
          </div>
          <div className={map.clause}>{row.msg}</div>
          <NoteLines notes={row.notes} />
          <Landing label={t.movesTo} landing={row.landing} total={row.landingCount} limit={4} />
          {row.fixes.length > 0 && (
            <div className={classes.fixes}>
              {row.fixes.map((fix, i) => (
                <FixLink key={fix.summary} target={target} fix={fix} best={i === 0} />
              ))}
            </div>
          )}
        </Stack>
      </Table.Td>
      {figures.map((figure) => (
        <Table.Td key={figure} className={classes.figure} data-label={t[figure]} data-tone={toneOf(figure)}>
          {number(row[figure])}
        </Table.Td>
      ))}
    </Table.Tr>
  )
}

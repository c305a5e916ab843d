import { Text } from '@mantine/core'
import { Link } from 'react-router'
import type { Schemas } from '../api/types'
import { pageOf, Pager, perPage } from '../common/DataTable'
import { t as common } from '../common/text'
import { pageNumber, useUrlState } from '../common/useUrlState'
import { valueText } from '../map/model'
import { hostnameKey } from '../rules/conditions'
import { pageLink, useCluster } from '../shell/links'
import { OutcomeTag } from './Counts'
import { NameSearch } from './NameSearch'
import { type Asked, toQuery } from './question'
import { narrowed } from './selector'
import { t } from './text'
import { looks, outcomeOf, outcomes, tallyWorkloads } from './verdicts'
import classes from './whatif.module.css'

type Group = Schemas['WhatIfGroup']

/** A cell for each zone, pool or node, the worst first. It opens the question about that one. */
export function Grid({ asked, groups }: { asked: Asked; groups: Group[] }) {
  const cluster = useCluster()
  const [{ q, page: wanted, by }, change] = useUrlState(['q', 'page', 'by'])
  const part = q.trim().toLowerCase()
  const found = groups.filter(({ value }) => value.toLowerCase().includes(part))
  const page = Math.min(pageNumber(wanted), Math.max(1, Math.ceil(found.length / perPage)))
  const linkTo = ({ value, nodes }: Group) => {
    const picks = asked.each === hostnameKey ? { selector: '', nodes } : { selector: narrowed(asked.selector, asked.each, value) }
    return pageLink('whatif', cluster, { ...toQuery({ ...asked, ...picks, each: '' }), by })
  }
  return (
    <>
      <NameSearch found={found.length} paged={groups.length > perPage} />
      <ul className={classes.grid} aria-label={t.each(asked.each)}>
        {pageOf(found, page).map((group) => (
          <li key={group.value}>
            <Cell group={group} to={linkTo(group)} />
          </li>
        ))}
      </ul>
      {found.length > perPage && <Pager flush page={page} count={found.length} onChange={(n) => change({ page: String(n) })} />}
    </>
  )
}

function Cell({ group, to }: { group: Group; to: string }) {
  const outcome = outcomeOf(group)
  const tally = tallyWorkloads(group.counts)
  const present = outcomes.filter((one) => tally[one] > 0)
  return (
    <Link to={to} className={classes.cell} data-tone={looks[outcome].tone} title={group.summary} onClick={() => scrollTo(0, 0)}>
      <div className={classes.line}>
        <b>{valueText(group.value)}</b>
        {group.nodeCount > 1 && (
          <Text size="xs" c="dimmed">
            {common.nodes(group.nodeCount)}
          </Text>
        )}
      </div>
      <OutcomeTag outcome={outcome} ofNodes />
      <Text size="xs" c="dimmed">
        {present.length > 0 ? t.workloads(present.map((one) => t.workloadsThat[one](tally[one]))) : t.noWorkloads}
      </Text>
    </Link>
  )
}

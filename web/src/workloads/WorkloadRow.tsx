import { ServerOff, TriangleAlert } from 'lucide-react'
import { Link } from 'react-router'
import type { Finding, Manager, Workload } from '../api/types'
import { Tag } from '../common/Tag'
import { t as common } from '../common/text'
import { SeverityTag } from '../findings/SeverityTag'
import { number } from '../i18n'
import { lookOf } from '../rules/sections'
import { objectLink, pageLink } from '../shell/links'
import { t } from './text'
import classes from './workloads.module.css'

interface Props {
  cluster: string
  workload: Workload
  findings: Finding[] | null
  ticked: boolean
  onTick: (ticked: boolean) => void
}

/** Plain elements, since fifty of these are drawn on the first load and again at each change in the cluster. */
export function WorkloadRow({ cluster, workload: w, findings, ticked, onTick }: Props) {
  const link = objectLink({ cluster, ...w })
  return (
    <tr className={classes.row}>
      <td className={classes.tick}>
        <input type="checkbox" aria-label={t.tick(w.name)} checked={ticked} onChange={(event) => onTick(event.target.checked)} />
      </td>
      <td data-name>
        <Link to={link} className={classes.name}>
          {w.name}
        </Link>
      </td>
      <td>{w.ns}</td>
      <td>
        {w.kind}
        {w.group.includes('.') && <div className={classes.quiet}> {w.group}</div>}
      </td>
      <td className={classes.pods}>
        {typeof w.ready === 'number' ? t.readyOf(w.ready, w.replicas) : '–'}
        {(w.pending > 0 || !!w.unscheduled) && (
          <Link to={link}>
            <Tag tone={w.unscheduled ? 'danger' : 'warn'} icon={w.unscheduled ? ServerOff : TriangleAlert}>
              {t.missing(w.unscheduled ?? 0, w.pending)}
            </Tag>
          </Link>
        )}
      </td>
      <td>
        <div className={classes.findings}>
          {findings ? (
            <FindingsBadge cluster={cluster} findings={findings} />
          ) : (
            <span className={classes.quiet}>{common.unknown}</span>
          )}
        </div>
      </td>
      <td className={classes.rules}>
        <Digest rules={w.rules} />
      </td>
      <td>
        <ManagerTag manager={w.managedBy} />
      </td>
    </tr>
  )
}

function FindingsBadge({ cluster, findings }: { cluster: string; findings: Finding[] }) {
  const [worst] = findings
  if (!worst) return null
  const { group, kind, ns, name, severity } = worst
  const label = t.findingsOf(findings.length, severity)
  const link = pageLink('findings', cluster, {
    workload: `${ns}/${name}`,
    ns,
    kind: group === 'core' ? kind : `${kind}.${group}`,
  })
  return (
    <Link to={link} aria-label={label} title={[label, ...findings.map(({ msg }) => msg)].join('\n')}>
      <SeverityTag severity={severity}>{number(findings.length)}</SeverityTag>
    </Link>
  )
}

export function ManagerTag({ manager }: { manager?: Manager }) {
  return manager && <Tag title={manager.msg}>{manager.owner?.kind ?? manager.tool}</Tag>
}

/** A key's domain, such as topology.kubernetes.io/, says little and takes the room. */
const short = (key: string) => key.replace(/^[^=]*\//, '')

function Digest({ rules }: { rules: Workload['rules'] }) {
  if (rules.length === 0) return <div className={classes.quiet}>{t.noRules}</div>
  return (
    <div className={classes.digest}>
      {rules.map(({ section, keys, count }) => {
        const { icon, title, brief } = lookOf(section)
        return (
          <Tag key={section} icon={icon} title={`${title} (${count}): ${keys.join(', ')}`}>
            <b>{brief}</b>{' '}
            {keys.map((key) => short(section === 'pod_settings' ? key.replace(/^.*=/, '') : key)).join(', ') || '*'}
          </Tag>
        )
      })}
    </div>
  )
}

import type { Severity } from '../api/types'
import { counted, number, tr } from '../i18n'

export const t = {
  title: tr('Workloads', '工作负载'),
  hint: tr(
    'Everything that runs pods here, and the rules that place them.',
    '此集群中所有运行 Pod 的对象，以及决定其位置的规则。',
  ),
  search: tr('Search by name', '按名称搜索'),
  allNamespaces: tr('All namespaces', '所有命名空间'),
  allKinds: tr('All kinds', '所有类型'),
  onlyPending: tr('Missing pods', '缺少 Pod'),
  moreFilters: tr('More filters', '更多筛选'),
  selector: tr('Workload labels', '工作负载标签'),
  references: tr('Rules mention', '规则中引用了'),
  runningOn: tr('Running on nodes', '运行所在节点'),
  pods: tr('Pods', 'Pod'),
  rules: tr('Rules', '规则'),
  managedBy: tr('Managed by', '管理方'),
  noRules: tr('No rules', '没有规则'),
  readyOf: (ready: number, wanted: number) => `${number(ready)} / ${number(wanted)}`,
  /** Pods without a node may be among those that are not ready, so the second count is given only if it is larger. */
  missing(unscheduled: number, unready: number) {
    const parts = [
      unready > unscheduled && tr(`${number(unready)} not ready`, `${number(unready)} 个未就绪`),
      unscheduled > 0 && tr(`${number(unscheduled)} without a node`, `${number(unscheduled)} 个没有节点`),
    ]
    return parts.filter(Boolean).join(tr(', ', '，')) + tr(' · Why?', ' · 原因')
  },
  empty: tr('No workloads here', '这里没有工作负载'),
  emptyHint: tr(
    'Deployments, StatefulSets and the like appear as they are created.',
    'Deployment、StatefulSet 等创建后会显示在这里。',
  ),
  noMatch: tr('Nothing matches these filters', '没有符合筛选条件的工作负载'),
  typeNamespace: tr(
    'If you have rights in one namespace, type its name above.',
    '如果你只在某个命名空间有权限，请在上方输入其名称。',
  ),
  findings: tr('Findings', '风险'),
  findingsOf: (n: number, worst: Severity) =>
    tr(
      `${counted(n, 'finding')}, at worst ${{ error: 'an error', warning: 'a warning', info: 'info' }[worst]}`,
      `${number(n)} 项风险，最严重的为${{ error: '错误', warning: '警告', info: '提示' }[worst]}`,
    ),
  tick: (name: string) => tr(`Select ${name}`, `选择 ${name}`),
  tickAll: tr('Select all on this page', '选择本页全部'),
  changeTicked: (n: number) => tr(`Change ${number(n)} selected…`, `修改所选的 ${number(n)} 项…`),
  changeMatching: tr('Change all matching…', '修改全部匹配项…'),
}

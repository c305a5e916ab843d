import { counted, number, tr } from '../i18n'
import { hostnameKey, zoneKey } from '../rules/conditions'

const nouns = new Map<string, string>([
  [zoneKey, tr('zone', '可用区')],
  [hostnameKey, tr('node', '节点')],
])

/** What one value of a label is called. */
const nounOf = (label: string): string => nouns.get(label) ?? tr(label, ` ${label} `)

export const t = {
  title: tr('What if', '假设分析'),
  hint: tr(
    'See what goes down, degrades or moves when nodes are lost or drained. Nothing is changed.',
    '查看节点失效或被排空时，哪些工作负载会中断、降级或迁移。不会做任何修改。',
  ),
  question: tr('Question', '问题'),
  action: tr('The nodes are', '节点将会'),
  actions: { lose: tr('Lost', '失效'), drain: tr('Drained', '被排空') },
  selector: tr('Nodes by label', '按标签选择节点'),
  nodes: tr('Nodes by name', '按名称选择节点'),
  nodesHint: tr('Type, or click the map', '输入名称，或点击节点图'),
  order: tr('Together or in turn', '同时或逐个'),
  together: tr('All at once', '同时'),
  each: (label: string) => tr(`Each ${nounOf(label)} in turn`, `逐个${nounOf(label)}`),
  addNodes: tr('Add nodes first', '先添加节点'),
  count: tr('Nodes to add', '添加数量'),
  like: tr('Like the node', '参照节点'),
  removeAddition: tr('Do not add these', '不添加这些节点'),
  startOver: tr('Start over', '重新开始'),

  answer: {
    lose: tr('If these nodes are lost', '如果这些节点失效'),
    drain: tr('If these nodes are drained', '如果排空这些节点'),
  },
  grid: { lose: tr('What can be lost', '哪些可以失效'), drain: tr('What can be drained', '哪些可以排空') },
  asOf: (time: string) => tr(`As of ${time}`, `截至 ${time}`),
  changed: tr('The cluster has changed since', '此后集群已有变化'),
  askAgain: tr('Ask again', '重新分析'),
  working: tr('Simulating…', '正在模拟…'),
  workingHint: tr('In a large cluster this can take several seconds.', '在大型集群中可能需要数秒。'),
  unanswered: tr('No answer', '没有结果'),
  unansweredHint: tr('Correct the field that is marked above.', '请修正上方标出的字段。'),
  outcomes: {
    down: tr('Down', '中断'),
    degraded: tr('Degraded', '降级'),
    blocked: tr('Blocked', '受阻'),
    depends: tr('Depends', '视情况而定'),
    outage: tr('Outage, then recovers', '先中断，后恢复'),
    returns: tr('Pods return', 'Pod 会返回'),
    recovers: tr('Recovers', '可恢复'),
  },
  safe: tr('Safe', '安全'),
  meanings: {
    down: tr('No pod is ready in the end', '最终没有就绪的 Pod'),
    degraded: tr('Fewer pods are ready in the end than now', '最终就绪的 Pod 少于当前'),
    blocked: tr('The drain cannot evict one of its pods', '排空时有 Pod 无法驱逐'),
    depends: tr('It depends on the scheduler’s choice, or on an autoscaler', '取决于调度器的选择或自动扩缩容'),
    outage: tr('All pods come back, but for a time none is ready', '所有 Pod 都会恢复，但期间没有就绪的 Pod'),
    returns: tr('New pods land on the drained nodes again', '新 Pod 会再次调度到被排空的节点'),
    recovers: tr('All pods come back', '所有 Pod 都会恢复'),
  },
  counts: tr('Counts by verdict', '各结论的数量'),
  groupCounts: (label: string) =>
    tr(
      `Each ${nounOf(label)} is counted under the verdict of its worst workload.`,
      `每个${nounOf(label)}按其受影响最严重的工作负载计数。`,
    ),
  extent: (nodes: number, displaced: number, pending: number) =>
    tr(
      `${counted(displaced, 'pod')} would leave ${counted(nodes, 'node')}${pending > 0 ? `, and up to ${number(pending)} cannot be placed again` : ''}.`,
      `${number(displaced)} 个 Pod 将离开 ${number(nodes)} 个节点${pending > 0 ? `，其中最多 ${number(pending)} 个无法重新调度` : ''}。`,
    ),
  rows: tr('Workloads that lose a pod', '失去 Pod 的工作负载'),
  verdict: tr('Verdict', '结论'),
  ready: tr('Ready now', '当前就绪'),
  survivors: tr('At worst', '最少'),
  recovered: tr('In the end', '最终'),
  movesTo: tr('Likely to move to', '预计迁移到'),
  hidden: (n: number) =>
    tr(
      `${counted(n, 'workload')} that you may not list ${n === 1 ? 'is' : 'are'} counted, and not named.`,
      `有 ${number(n)} 个你无权列出的工作负载，已计入数量，但不显示名称。`,
    ),
  assumptions: tr('Assumptions', '前提假设'),
  command: tr('The command that was simulated', '所模拟的命令'),
  workloadsThat: {
    down: (n: number) => tr(`${number(n)} down`, `${number(n)} 个中断`),
    degraded: (n: number) => tr(`${number(n)} degraded`, `${number(n)} 个降级`),
    blocked: (n: number) => tr(`${number(n)} blocked`, `${number(n)} 个受阻`),
    depends: (n: number) => tr(`${number(n)} uncertain`, `${number(n)} 个视情况而定`),
    outage: (n: number) => tr(`${number(n)} with an outage`, `${number(n)} 个短暂中断`),
    returns: (n: number) => tr(counted(n, 'returns', 'return'), `${number(n)} 个会返回`),
    recovers: (n: number) => tr(counted(n, 'recovers', 'recover'), `${number(n)} 个可恢复`),
  },
  // A line does not break between a number and its words.
  workloads: (parts: string[]) =>
    tr('Workloads: ', '工作负载：') + parts.map((part) => part.replaceAll(' ', '\u00a0')).join(tr(', ', '，')),
  noWorkloads: tr('No workload is touched', '不影响任何工作负载'),
  search: tr('Search by name', '按名称搜索'),
  notFound: tr('Nothing in this answer has that name', '此结果中没有匹配的名称'),

  map: tr('Nodes', '节点'),
  mapHint: tr('Click a node or a group to pick it', '点击节点或分组即可选择'),
  untouched: tr('Untouched', '不受影响'),
  notPicked: tr('Not picked', '未选择'),
  getsPods: tr('Gets pods', '接收 Pod'),
  arriving: (n: number) => tr(`${counted(n, 'pod')} likely to move here`, `预计迁入 ${number(n)} 个 Pod`),
  picked: (n: number, total: number) => tr(`${number(n)} of ${number(total)} picked`, `已选 ${number(n)} / ${number(total)}`),
  groupGets: (n: number) => tr(`gets ${counted(n, 'pod')}`, `接收 ${number(n)} 个 Pod`),
  onAdded: tr('On the added nodes', '迁移到新增节点'),
  bySelector: (node: string) =>
    tr(
      `The label selector picks ${node}. Narrow it to leave the node out.`,
      `${node} 由标签选择器选中。如需排除，请缩小选择器的范围。`,
    ),
}

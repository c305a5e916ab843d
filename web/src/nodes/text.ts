import { tr } from '../i18n'

export const t = {
  title: tr('Nodes', '节点'),
  hint: tr(
    'Their taints, labels and free room. Open one to change it, or tick several.',
    '节点的污点、标签和剩余资源。打开节点即可修改，也可勾选多个。',
  ),
  search: tr('Search by name', '按名称搜索'),
  selector: tr('Filter by label, such as pool=gpu', '按标签筛选，例如 pool=gpu'),
  zone: tr('Zone', '可用区'),
  taints: tr('Taints', '污点'),
  labels: tr('Labels', '标签'),
  cpu: tr('CPU free', '剩余 CPU'),
  memory: tr('Memory free', '剩余内存'),
  pods: tr('Pods', 'Pod'),
  cordoned: tr('Cordoned', '已封锁'),
  empty: tr('No nodes match', '没有符合条件的节点'),
  impact: tr('What this does to pods', '对 Pod 的影响'),
  impactHint: tr('Shown here before anything is written', '写入之前即可在此查看'),
  idle: tr('No edits yet', '尚未修改'),
  idleHint: tr(
    'Cordon it, or change a taint or a label, to see what becomes of its pods.',
    '封锁节点或修改污点、标签后，可在此查看对 Pod 的影响。',
  ),
  harmless: tr('No pod is evicted, and no workload is left without a node.', '没有 Pod 会被驱逐，也没有工作负载会失去全部节点。'),
  runningHere: tr('Workloads running here', '在此节点运行的工作负载'),
  whatIfDrained: tr('What if it is drained?', '如果排空此节点？'),
  whatIfTicked: tr('What if they are drained?', '如果排空这些节点？'),
  cordon: tr('Cordon', '封锁'),
  uncordon: tr('Uncordon', '解除封锁'),
  cordonTicked: tr('Cordon…', '封锁…'),
  uncordonTicked: tr('Uncordon…', '解除封锁…'),
}

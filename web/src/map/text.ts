import { counted, number, tr } from '../i18n'

export const t = {
  title: tr('Where its pods can run', 'Pod 可以运行在哪里'),
  asStored: tr('With the rules as they are', '按当前规则'),
  withDraft: tr('With your edits', '按你的修改'),
  groupBy: tr('Group nodes by', '节点分组依据'),
  nodesFit: tr('Nodes that fit', '可用节点'),
  podsPlaced: tr('Pods that find a node', '能找到节点的 Pod'),
  of: (n: number) => tr(`of ${number(n)}`, `/ ${number(n)}`),
  becomes: tr('becomes', '变为'),
  fates: { kept: tr('Fits', '可用'), gained: tr('Gained', '新增'), lost: tr('Lost', '失去'), rejected: tr('Rejected', '不可用') },
  unlabelled: tr('Without this label', '没有此标签'),
  otherGroups: (n: number) => tr(counted(n, 'other group'), `其余 ${number(n)} 组`),
  groupSummary: (fit: number, total: number) =>
    tr(`${number(fit)} of ${number(total)} fit`, `${number(fit)} / ${number(total)} 可用`),
  runsHere: (n: number) => tr(`${counted(n, 'pod')} here now`, `当前有 ${number(n)} 个 Pod`),
  favoured: tr('Favoured by its preferences', '符合其偏好'),
  findNode: tr('Look up a node', '查找节点'),
  fits: tr('It passes every filter that was checked.', '该节点通过了所有已检查的过滤条件。'),
  fitsOnceFree: tr('It fits once the present pods are gone. Right now:', '现有 Pod 退出后即可使用。目前：'),
  openNode: tr('Open the node', '打开节点'),
  whyRejected: tr('Why one more pod would not fit', '为何无法再放入一个 Pod'),
  showAll: (n: number) => tr(`Show all ${number(n)} reasons`, `显示全部 ${number(n)} 条原因`),
  pools: tr('Pools that could add a node', '可扩容的节点池'),
  unnamedPools: (n: number) => tr(`${counted(n, 'pool')} that you may not list`, `${number(n)} 个你无权列出的节点池`),
  nodesHidden: tr(
    'You may not list nodes, so they are counted here and not named. Nor are labels and taints that your rules do not have.',
    '你无权列出节点，因此这里只给出数量，不显示节点名称，也不显示你的规则中没有的标签和污点。',
  ),
  unchecked: tr('Not checked', '未检查的因素'),
  unknown: tr('Placement unknown', '调度位置未知'),
  noNodes: tr('This cluster has no nodes', '此集群没有节点'),
}

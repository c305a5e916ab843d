import type { Refusal } from '../api/refusal'
import { counted, number, tr } from '../i18n'

export const t = {
  close: tr('Close', '关闭'),
  cancel: tr('Cancel', '取消'),
  retry: tr('Try again', '重试'),
  loading: tr('Loading', '加载中'),
  copy: tr('Copy', '复制'),
  copied: tr('Copied', '已复制'),
  name: tr('Name', '名称'),
  namespace: tr('Namespace', '命名空间'),
  kind: tr('Kind', '类型'),
  cluster: tr('Cluster', '集群'),
  status: tr('Status', '状态'),
  none: tr('None', '无'),
  unknown: tr('Unknown', '未知'),
  ready: tr('Ready', '就绪'),
  notReady: tr('Not ready', '未就绪'),
  clearFilters: tr('Clear filters', '清除筛选'),
  example: (text: string) => tr(`e.g. ${text}`, `例如 ${text}`),
  pages: tr('Pages', '分页'),
  page: (n: number) => tr(`Page ${n}`, `第 ${n} 页`),
  previous: tr('Previous page', '上一页'),
  next: tr('Next page', '下一页'),
  range: (from: number, to: number, of: number) =>
    tr(`${number(from)}–${number(to)} of ${number(of)}`, `第 ${number(from)}–${number(to)} 项，共 ${number(of)} 项`),
  nodes: (n: number) => tr(counted(n, 'node'), `${number(n)} 个节点`),
  pods: (n: number) => tr(counted(n, 'pod'), `${number(n)} 个 Pod`),
  workloads: (n: number) => tr(counted(n, 'workload'), `${number(n)} 个工作负载`),
  more: (n: number) => tr(`and ${number(n)} more`, `另有 ${number(n)} 个`),
  noAccessTo: (kinds: string[]) => tr(`No access to ${kinds.join(', ')}.`, `无权访问：${kinds.join('、')}。`),
  someNamespaces: tr(
    'You have no access to some namespaces, so their workloads are not listed.',
    '你无权访问部分命名空间，其中的工作负载未列出。',
  ),
  stale: tr('What you see is from the last read that worked.', '当前显示的是上一次成功读取的内容。'),
  unreachableHint: tr('Check that it is running, and your connection to it.', '请检查 Berth 是否在运行，以及网络连接是否正常。'),
}

const notFound = tr('Not found', '未找到')
const invalid = tr('This is not valid', '输入无效')

export const refusalTitles: Record<Refusal['reason'], string> = {
  Unreachable: tr('Berth does not answer', 'Berth 没有响应'),
  BadRequest: invalid,
  Invalid: invalid,
  Unauthorized: tr('Not signed in', '未能登录'),
  Forbidden: tr('No access', '无权访问'),
  ClusterNotFound: tr('No such cluster', '集群不存在'),
  KindNotFound: tr('The cluster has no such kind', '集群中没有该类型'),
  NotFound: notFound,
  RuleNotFound: tr('That rule is no longer there', '该规则已不存在'),
  Conflict: tr('It has changed in the meantime', '内容已发生变化'),
  Ambiguous: tr('More than one matches', '匹配到多项'),
  NeedsConfirmation: tr('This needs your confirmation', '需要你确认'),
  TooLarge: tr('Too much at once', '超出单次上限'),
  TooManyRequests: tr('Too many attempts', '请求过于频繁'),
  Immutable: tr('This cannot be changed', '不可修改'),
  Unsupported: tr('Not supported', '不支持'),
  NotStored: tr('The cluster would not keep this', '集群不会保存该字段'),
  ClusterUnavailable: tr('The cluster does not answer', '集群没有响应'),
  KindNotReady: tr('This kind is not ready', '该类型尚未就绪'),
  StoreUnavailable: tr('The batch’s record is out of reach', '无法读写批次记录'),
  TimedOut: tr('This took too long', '耗时过长'),
  Internal: tr('Something went wrong', '出错了'),
}

import type { Tone } from '../common/Tag'
import { counted, number, tr } from '../i18n'

export const t = {
  summary: tr('Summary', '概要'),
  fixes: tr('Fixes, best first', '修复方案（最佳在前）'),
  whyRejected: tr('Why nodes are ruled out', '节点被排除的原因'),
  rollout: tr('Ready pods through the rollout', '更新过程中的就绪 Pod'),
  nextRollout: tr('If it were restarted now', '如果现在重启'),
  outcomes: { finishes: tr('Finishes', '可以完成'), stalls: tr('Stalls', '会停滞'), depends: tr('Depends', '视情况而定') },
  dependsOn: tr('It depends on:', '取决于：'),
  now: tr('Now', '当前'),
  lowest: tr('Lowest', '最低'),
  final: tr('In the end', '最终'),
  oldPods: tr('Old pods', '旧 Pod'),
  newPods: tr('New pods', '新 Pod'),
  chart: (ready: number, lowest: number, final: number, updated: number) =>
    tr(
      `Ready pods: ${number(ready)} now, ${number(lowest)} at the lowest, and ${number(final)} in the end, ${number(updated)} of them new.`,
      `就绪 Pod：当前 ${number(ready)} 个，最低 ${number(lowest)} 个，最终 ${number(final)} 个，其中新 Pod ${number(updated)} 个。`,
    ),
  step: (old: number, updated: number) =>
    tr(`${number(old)} old, ${number(updated)} new`, `旧 ${number(old)} 个，新 ${number(updated)} 个`),
  landing: tr('New pods are likely to land on', '新 Pod 预计调度到'),
  evicted: (n: number) => tr(`${counted(n, 'pod')} will be evicted`, `${number(n)} 个 Pod 将被驱逐`),
  ignoresBudgets: tr('Rollout and disruption budgets do not hold this back.', '此操作不受更新限额或中断预算的约束。'),
  when: (seconds: number) => (seconds > 0 ? tr(`after ${number(seconds)} s`, `${number(seconds)} 秒后`) : tr('at once', '立即')),
  preempted: (n: number) => tr(`Preemption of ${counted(n, 'pod')}`, `抢占 ${number(n)} 个 Pod`),
  stranded: (n: number) =>
    tr(`${counted(n, 'workload')} will have pods with no node`, `${number(n)} 个工作负载将有 Pod 没有可用节点`),
  blocked: (n: number) =>
    tr(`${counted(n, 'DaemonSet')} could no longer start a pod here`, `${number(n)} 个 DaemonSet 将无法在此启动 Pod`),
  disrupted: tr('Ready pods of the workloads that it disrupts', '受影响工作负载的就绪 Pod'),
  workload: tr('Workload', '工作负载'),
}

const danger = (english: string, chinese: string) => ({ tone: 'danger' as const, title: tr(english, chinese) })
const warn = (english: string, chinese: string) => ({ tone: 'warn' as const, title: tr(english, chinese) })
const info = (english: string, chinese: string) => ({ tone: 'info' as const, title: tr(english, chinese) })

/** A warning whose code is not here is shown with no title. */
export const warningLooks: Partial<Record<string, { tone: Tone; title: string }>> = {
  AllowedNotRequired: info('Allowed there, not required', '只是允许，并非必须'),
  BudgetsUnknown: warn('Budgets unknown', '中断预算未知'),
  DaemonSetsBlocked: warn('DaemonSets are kept off', 'DaemonSet 无法启动'),
  DryRunSkipped: warn('No dry run', '未试运行'),
  ExceedsDisruptionBudget: warn('Beyond its disruption budget', '超出中断预算'),
  FullOutage: danger('Every pod is down at once', '所有 Pod 同时不可用'),
  NeedsScaleUp: warn('It needs new nodes', '需要扩容节点'),
  NoNodeFits: danger('No node fits', '没有可用节点'),
  NotAllReplicasFit: warn('Not every pod finds a node', '部分 Pod 找不到节点'),
  PlacedByMembers: info('Member clusters place its pods', 'Pod 由成员集群调度'),
  PlacementUnknown: warn('Placement unknown', '调度位置未知'),
  PodMustBeDeleted: warn('A stuck pod must be deleted', '需要删除卡住的 Pod'),
  PodRejected: danger('The cluster refuses its pods', '集群拒绝创建其 Pod'),
  PodsEvicted: danger('Pods are evicted', 'Pod 会被驱逐'),
  PodsPreempted: danger('Preemption', '抢占'),
  ReadyPodsLost: danger('Fewer pods stay ready', '就绪 Pod 持续减少'),
  RolloutMayStall: warn('The rollout may stall', '更新可能停滞'),
  RolloutStalls: danger('The rollout stalls', '更新会停滞'),
  SchedulingSuspended: warn('Karmada’s scheduling is suspended', 'Karmada 调度已暂停'),
  UnevenSpread: warn('Uneven spread', '分布不均'),
  WorkloadsStranded: danger('Workloads are left without a node', '工作负载将没有可用节点'),
}

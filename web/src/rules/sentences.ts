// Each rule as a sentence. They only describe a row: what it does on a cluster is for the server's preview to say.
import type { Edit, Rule, SectionName } from '../api/types'
import { tr } from '../i18n'
import { condition, domain, labelText, pods, podScope, say, taintText, valueOf } from './conditions'
import { joined, literal, type Phrase, phrase } from './phrase'
import { lookOf } from './sections'
import { t } from './text'
import { cordonStates, effects, rolloutKeys, settings, wordFor } from './words'

function noted(main: Phrase, notes: (Phrase | false)[]): Phrase {
  const given = joined(
    notes.filter((note) => note !== false),
    tr('; ', '；'),
  )
  return given.length > 0 ? say(phrase`${main} (${given})`, phrase`${main}（${given}）`) : main
}

const weightNote = ({ weight }: Rule) => !!weight && [tr(`weight ${weight}`, `权重 ${weight}`)]

function stay({ effect, tolerationSeconds: seconds }: Rule, partial: boolean): Phrase | false {
  if (typeof seconds !== 'number') return !partial && effect === 'NoExecute' && [tr('stays for ever', '永不驱逐')]
  return [seconds > 0 ? tr(`evicted after ${seconds} s`, `${seconds} 秒后驱逐`) : tr('evicted at once', '立即驱逐')]
}

function toleratedValue(rule: Rule, partial: boolean): Phrase | false {
  const value = valueOf(rule)
  if (rule.operator === 'Exists' || (partial && !value)) return [tr('any value', '任意值')]
  if (rule.operator === 'Gt') return [tr(`any value above ${value}`, `大于 ${value} 的任意值`)]
  if (rule.operator === 'Lt') return [tr(`any value below ${value}`, `小于 ${value} 的任意值`)]
  return !value && [tr('only with no value', '仅限没有值的污点')]
}

function toleration(rule: Rule, partial: boolean): Phrase {
  if (!rule.key) {
    const effect = rule.effect ? phrase` ${literal(rule.effect)} ` : [tr(' ', '')]
    return noted(say(phrase`Tolerates every${effect}taint`, phrase`容忍所有${effect}污点`), [stay(rule, partial)])
  }
  const taint = literal(taintText(rule.operator && rule.operator !== 'Equal' ? { ...rule, value: undefined } : rule))
  return noted(say(phrase`Tolerates the taint ${taint}`, phrase`容忍污点 ${taint}`), [
    toleratedValue(rule, partial),
    !rule.effect && [tr('any effect', '任意效果')],
    stay(rule, partial),
  ])
}

function nodeAffinity(rule: Rule): Phrase {
  const where = condition(rule)
  if (!rule.weight) return say(phrase`Must run on nodes where ${where}`, phrase`必须运行在 ${where} 的节点上`)
  return noted(say(phrase`Prefers nodes where ${where}`, phrase`优先选择 ${where} 的节点`), [weightNote(rule)])
}

function nodeSelector(rule: Rule, partial: boolean): Phrase {
  const [key, value] = [literal(rule.key), valueOf(rule)]
  if (value) return nodeAffinity({ key: rule.key, operator: 'In', values: [value] })
  return partial
    ? say(phrase`The node selector for ${key}, whatever its value`, phrase`${key} 的节点选择器（无论取值）`)
    : say(phrase`Must run on nodes where ${key} is set and empty`, phrase`必须运行在 ${key} 存在且值为空的节点上`)
}

/** A stored rule with no selector is about no pods at all. */
function aboutPods(words: (rule: Rule) => Phrase) {
  return (rule: Rule, partial: boolean): Phrase => {
    if (partial || rule.self || rule.labelSelector) return words(rule)
    const place = domain(rule.topologyKey)
    return noted(say(phrase`A rule by ${place} that selects no pods`, phrase`按${place}划分、但未选择任何 Pod 的规则`), [
      weightNote(rule),
    ])
  }
}

function podAffinity(rule: Rule): Phrase {
  const [place, others] = [domain(rule.topologyKey), pods(rule)]
  const main = rule.weight
    ? say(phrase`Prefers to share a ${place} with ${others}`, phrase`尽量与${others} 位于同一${place}`)
    : say(phrase`Must share a ${place} with ${others}`, phrase`必须与${others} 位于同一${place}`)
  return noted(main, [...podScope(rule), weightNote(rule)])
}

function podAntiAffinity(rule: Rule): Phrase {
  const [place, others] = [domain(rule.topologyKey), pods(rule)]
  const main = rule.weight
    ? say(phrase`Prefers not to share a ${place} with ${others}`, phrase`尽量不与${others} 位于同一${place}`)
    : say(phrase`Must not share a ${place} with ${others}`, phrase`不得与${others} 位于同一${place}`)
  return noted(main, [...podScope(rule), weightNote(rule)])
}

function spread(rule: Rule): Phrase {
  const [place, others, { maxSkew: skew }] = [domain(rule.topologyKey), pods(rule), rule]
  const apart = typeof skew === 'number' ? tr(`, at most ${skew} apart`, `，数量最多相差 ${skew}`) : ''
  const byStrength: Partial<Record<string, Phrase>> = {
    ScheduleAnyway: say(phrase`Tries to spread ${others} by ${place}${apart}`, phrase`尽量按${place}分散${others}${apart}`),
    DoNotSchedule: say(phrase`Must spread ${others} by ${place}${apart}`, phrase`必须按${place}分散${others}${apart}`),
  }
  const main =
    byStrength[rule.whenUnsatisfiable ?? ''] ??
    say(phrase`Spreads ${others} by ${place}${apart}`, phrase`按${place}分散${others}${apart}`)
  return noted(main, [
    ...podScope(rule),
    !!rule.minDomains && [tr(`over at least ${rule.minDomains}`, `至少 ${rule.minDomains} 个域`)],
    rule.nodeAffinityPolicy === 'Ignore' && [tr('counts nodes that its affinity rules out', '计入不满足节点亲和性的节点')],
    rule.nodeTaintsPolicy === 'Honor' && [tr('skips nodes whose taints it does not tolerate', '不计入污点未被容忍的节点')],
  ])
}

function setting(names: Record<string, string>) {
  return (rule: Rule): Phrase => {
    const [name, value] = [wordFor(names, rule.key), literal(valueOf(rule))]
    if (rule.value === undefined) return [name]
    const step = typeof rule.step === 'number' && [tr(`step ${rule.step + 1}`, `第 ${rule.step + 1} 步`)]
    return noted(say(phrase`${name}: ${value}`, phrase`${name}：${value}`), [step])
  }
}

function clusterAffinity(rule: Rule): Phrase {
  if (!rule.cluster) return say(phrase`Only on members where ${condition(rule)}`, phrase`只分发到 ${condition(rule)} 的成员集群`)
  const name = literal(rule.cluster)
  return rule.exclude
    ? say(phrase`Never on the member ${name}`, phrase`不分发到成员集群 ${name}`)
    : say(phrase`May be placed on the member ${name}`, phrase`可以分发到成员集群 ${name}`)
}

function clusterWeight(rule: Rule): Phrase {
  const [name, { weight }] = [rule.cluster ? literal(rule.cluster) : [tr('A group of members', '一组成员集群')], rule]
  if (typeof weight !== 'number') return say(phrase`The weight of ${name}`, phrase`${name} 的权重`)
  return say(phrase`${name} takes replicas with the weight ${weight}`, phrase`${name} 按权重 ${weight} 分配副本`)
}

const sentences: Record<SectionName, (rule: Rule, partial: boolean) => Phrase> = {
  tolerations: toleration,
  node_affinity: nodeAffinity,
  pod_affinity: aboutPods(podAffinity),
  pod_anti_affinity: aboutPods(podAntiAffinity),
  topology_spread: aboutPods(spread),
  node_selector: nodeSelector,
  pod_settings: setting(settings),
  rollout: setting(rolloutKeys),
  node_settings: ({ value }, partial) => [
    partial || value === true || value === 'true' ? cordonStates.cordoned : cordonStates.open,
  ],
  taints: (rule) => phrase`${literal(taintText(rule))} ${wordFor(effects, rule.effect)}`,
  labels: (rule) => literal(labelText(rule.key, valueOf(rule))),
  cluster_tolerations: toleration,
  cluster_affinity: (rule) =>
    noted(clusterAffinity(rule), [
      !!rule.group && say(phrase`group ${literal(rule.group)}`, phrase`分组 ${literal(rule.group)}`),
    ]),
  cluster_weights: clusterWeight,
}

/** A partial rule picks rows, as a removal's does. A field that it leaves out may hold anything; in a row, it is empty. */
export const sentence = (section: string, rule: Rule, partial = false) => sentences[section as SectionName](rule, partial)

export function editWords({ verb, section, rule, all, termId }: Edit): Phrase {
  const { title } = lookOf(section)
  if (rule.key ?? rule.topologyKey ?? rule.cluster ?? rule.operator) return sentence(section, rule, verb === 'delete')
  if (!rule.id && (termId ?? typeof rule.term === 'number')) return noted([t.aTerm(title)], [weightNote(rule)])
  return [all && Object.keys(rule).length === 0 ? t.everyRule(title) : t.aRule(title)]
}

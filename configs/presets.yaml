# Built-in presets. The config file's "presets" takes the same form: see docs/configuration.md.

- name: spread-zones-soft
  title: {en: Spread across zones (soft), zh-CN: 跨可用区分散（尽量）}
  description:
    en: Prefers the zone with the fewest replicas. Pods still start when a zone is full or down.
    zh-CN: 优先选择副本最少的可用区。某个可用区已满或故障时，Pod 仍可启动。
  edits:
    - verb: add
      section: topology_spread
      rule: {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, self: true}

- name: spread-zones-hard
  title: {en: Spread across zones (hard), zh-CN: 跨可用区分散（强制）}
  description:
    en: Keeps zones within one replica of each other. A pod stays pending rather than break the balance.
    zh-CN: 各可用区的副本数最多相差一个。无法保持均衡时，Pod 将一直等待调度。
  edits:
    - verb: add
      section: topology_spread
      rule: {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, self: true}

- name: one-per-node
  title: {en: One per node, zh-CN: 每个节点最多一个}
  description:
    en: Never puts two replicas on one node. Each replica needs a node, and so does a rollout's extra pod.
    zh-CN: 同一节点上不会有两个副本。每个副本都需要一个节点，滚动更新时多出的 Pod 也一样。
  edits:
    - {verb: add, section: pod_anti_affinity, rule: {topologyKey: kubernetes.io/hostname, self: true}}

- name: run-on-pool
  title: {en: Run on a pool, zh-CN: 在指定节点池运行}
  description:
    en: Requires the pool's label and tolerates its taint, so that pods both may and must run there. Rules that keep them off it give way.
    zh-CN: 要求节点带有该节点池的标签，并容忍其污点，使 Pod 可以且只能在该节点池运行。与之冲突的规则会被解除。
  parameters:
    - {name: label, type: label, title: {en: The pool's label, zh-CN: 节点池的标签}}
    - {name: taint, type: taint, optional: true, title: {en: The pool's taint, zh-CN: 节点池的污点}}
  edits:
    - {verb: add, section: node_selector, override: true, rule: {key: "${label.key}", value: "${label.value}"}}
    - verb: add
      section: tolerations
      rule: {key: "${taint.key}", operator: "${taint.operator}", value: "${taint.value}", effect: "${taint.effect}"}

- name: move-pool
  title: {en: Move from one pool to another, zh-CN: 从一个节点池迁移到另一个}
  description:
    en: Removes the rules that ask for the old pool or tolerate its taint, and requires the new one. Rules that keep pods off the new pool give way.
    zh-CN: 删除要求原节点池或容忍其污点的规则，改为要求新节点池。与新节点池冲突的规则会被解除。
  parameters:
    - {name: fromLabel, type: label, title: {en: The old pool's label, zh-CN: 原节点池的标签}}
    - {name: fromTaint, type: taint, optional: true, title: {en: The old pool's taint, zh-CN: 原节点池的污点}}
    - {name: toLabel, type: label, title: {en: The new pool's label, zh-CN: 新节点池的标签}}
    - {name: toTaint, type: taint, optional: true, title: {en: The new pool's taint, zh-CN: 新节点池的污点}}
  edits:
    - {verb: delete, section: node_selector, ifPresent: true, rule: {key: "${fromLabel.key}", value: "${fromLabel.value}"}}
    - {verb: delete, section: node_affinity, admitting: true, rule: {key: "${fromLabel.key}", operator: In, values: ["${fromLabel.value}"]}}
    - verb: delete
      section: tolerations
      admitting: true
      rule: {key: "${fromTaint.key}", value: "${fromTaint.value}", effect: "${fromTaint.effect}"}
    - {verb: add, section: node_selector, override: true, rule: {key: "${toLabel.key}", value: "${toLabel.value}"}}
    - verb: add
      section: tolerations
      rule: {key: "${toTaint.key}", operator: "${toTaint.operator}", value: "${toTaint.value}", effect: "${toTaint.effect}"}

- name: keep-off-pool
  title: {en: Keep off a pool, zh-CN: 避开某个节点池}
  description:
    en: Rules out the nodes that have the pool's label. A rule that allows only that pool gives way.
    zh-CN: 排除带有该节点池标签的节点。只允许该节点池的规则会被解除。
  parameters:
    - {name: label, type: label, title: {en: The pool's label, zh-CN: 节点池的标签}}
  edits:
    - {verb: add, section: node_affinity, override: true, rule: {key: "${label.key}", operator: NotIn, values: ["${label.value}"]}}

- name: no-downtime-rollout
  title: {en: No-downtime rollout, zh-CN: 不停机滚动更新}
  description:
    en: Stops an old pod only once its replacement is ready. The cluster needs room for the extra pods.
    zh-CN: 新 Pod 就绪后才停止旧 Pod。集群需要有空间容纳多出的 Pod。
  parameters:
    - {name: surge, type: text, default: 25%, title: {en: Extra pods (count or percentage), zh-CN: 额外 Pod（数量或百分比）}}
  edits:
    - {verb: update, section: rollout, ifPresent: true, rule: {key: type, value: RollingUpdate}}
    - {verb: add, section: rollout, rule: {key: maxSurge, value: "${surge}"}}
    - {verb: add, section: rollout, rule: {key: maxUnavailable, value: 0}}

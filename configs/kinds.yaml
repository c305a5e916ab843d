# Where each kind keeps its scheduling fields, and how its controller treats them.
# docs/kinds.md explains every key. The `kinds` list of the config file takes the same rows.

- group: apps
  kind: Deployment
  builtIn: true
  templates: [{path: spec.template.spec}]
  hashLabel: pod-template-hash
  updates:
    - {when: [spec.paused=true], style: paused}
    - {when: [spec.strategy.type=Recreate], style: recreate}
    - {style: rolling}
  rollout:
    root: spec.strategy
    filled: true
    pair: notBothZero
    onlyWhenRolling: rollingUpdate
    keys:
      - {key: type, path: type, default: RollingUpdate, choices: [RollingUpdate, Recreate]}
      - {key: maxUnavailable, path: rollingUpdate.maxUnavailable, default: 25%, round: down}
      - {key: maxSurge, path: rollingUpdate.maxSurge, default: 25%, round: up, over100: true}

- group: apps
  kind: StatefulSet
  builtIn: true
  templates: [{path: spec.template.spec}]
  pods: ordinal
  hashLabel: controller-revision-hash
  updates: &onDeleteOrRolling
    - {when: [spec.updateStrategy.type=OnDelete], style: onDelete}
    - {style: rolling}
  rollout:
    root: spec
    onlyWhenRolling: updateStrategy.rollingUpdate
    keys:
      - &rollingOrOnDelete {key: type, path: updateStrategy.type, default: RollingUpdate, choices: [RollingUpdate, OnDelete]}
      - {key: maxUnavailable, path: updateStrategy.rollingUpdate.maxUnavailable, default: 1, round: downAtLeastOne, nonZero: true, gate: MaxUnavailableStatefulSet}
      - &ordinalPartition {key: partition, path: updateStrategy.rollingUpdate.partition, default: 0}

- group: apps
  kind: DaemonSet
  builtIn: true
  templates: [{path: spec.template.spec}]
  pods: perNode
  hashLabel: controller-revision-hash
  replicas: status.desiredNumberScheduled
  status: &daemonStatus
    current: status.currentNumberScheduled
    updated: status.updatedNumberScheduled
    ready: status.numberReady
    available: status.numberAvailable
  updates: *onDeleteOrRolling
  rollout:
    root: spec
    filled: true
    pair: exactlyOne
    keys:
      - *rollingOrOnDelete
      - &daemonUnavailable {key: maxUnavailable, path: updateStrategy.rollingUpdate.maxUnavailable, default: 1, round: up}
      - {key: maxSurge, path: updateStrategy.rollingUpdate.maxSurge, default: 0, round: up}

- group: apps
  kind: ReplicaSet
  builtIn: true
  templates: [{path: spec.template.spec}]
  updates: &laterPodsOnly [{style: never}]

- kind: ReplicationController
  builtIn: true
  templates: [{path: spec.template.spec}]
  updates: *laterPodsOnly

- kind: PodTemplate
  builtIn: true
  templates: [{path: template.spec}]
  pods: onDemand
  updates: *laterPodsOnly

- group: batch
  kind: Job
  builtIn: true
  templates: [{path: spec.template.spec}]
  pods: onDemand
  replicas: spec.parallelism
  status: {current: status.active, ready: status.ready, available: status.ready}
  updates: *laterPodsOnly
  locks:
    - when: [spec.suspend!=true, status.startTime]
      msg: A Job's pod template is fixed once it may start; edit its CronJob or manifest and run it again.
    - except: [tolerations, nodeSelector, nodeAffinity]
      msg: Only tolerations, the node selector and node affinity of a suspended Job can change; edit its CronJob or manifest for the rest.

- group: batch
  kind: CronJob
  builtIn: true
  templates: [{path: spec.jobTemplate.spec.template.spec}]
  pods: onDemand
  replicas: spec.jobTemplate.spec.parallelism
  updates: *laterPodsOnly

- kind: Pod
  builtIn: true
  class: pod
  templates: [{path: spec}]
  updates: *laterPodsOnly
  locks:
    - when: [spec.schedulingGates]
      except: [tolerations, nodeSelector, nodeAffinity]
      msg: A gated Pod can only gain tolerations, node selector entries and node affinity; edit the workload that made it for the rest.
    - except: [tolerations]
      msg: A Pod can only gain tolerations or change their seconds; edit the workload that made it for the rest.

- kind: Node
  builtIn: true
  class: node
  fields: {taints: spec.taints, labels: metadata.labels}

- group: apps.tkestack.io
  kind: TApp
  templates:
    - {path: spec.template.spec}
    - {path: spec.templatePool.*.spec}
  pods: instances
  updates: [{style: rolling}]
  status: {available: status.readyReplicas}
  cautions:
    topologySpreadConstraints: The TApp controller predates topology spread and may erase it when it next writes this object.
  rollout:
    root: spec
    keys:
      - {key: maxUnavailable, path: updateStrategy.maxUnavailable, default: 1, round: up, nonZero: true}
      - {key: forceUpdate.maxUnavailable, path: updateStrategy.forceUpdate.maxUnavailable, default: 100%, round: up, nonZero: true}

- group: apps.kruise.io
  kind: CloneSet
  versions: [v1alpha1]
  templates: [{path: spec.template.spec}]
  hashLabel: controller-revision-hash
  updates:
    - {when: [spec.updateStrategy.paused=true], style: paused}
    - {when: [spec.updateStrategy.type=OnDelete], style: onDelete}
    - {style: rolling}
  locks:
    - when: [spec.updateStrategy.type=InPlaceOnly]
      msg: &inPlaceOnly Under InPlaceOnly, OpenKruise refuses scheduling changes; switch the update policy to InPlaceIfPossible first.
  rollout:
    root: spec
    pair: notBothZero
    keys:
      - {key: type, path: updateStrategy.type, default: ReCreate, choices: [ReCreate, InPlaceIfPossible, InPlaceOnly, OnDelete]}
      - {key: maxUnavailable, path: updateStrategy.maxUnavailable, default: 20%, round: downIfSurge}
      - key: maxSurge
        path: updateStrategy.maxSurge
        default: 0
        round: up
        over100: true
        onlyDefault: {when: [spec.updateStrategy.type=InPlaceOnly], msg: &noSurgeInPlace must be 0 while pods are updated in place}
      - {key: partition, path: updateStrategy.partition, default: 0, round: upLeavingOne}

- group: apps.kruise.io
  kind: CloneSet
  templates: [{path: spec.template.spec}]
  hashLabel: controller-revision-hash
  updates: &kruiseUpdates
    - {when: [spec.updateStrategy.type=OnDelete], style: onDelete}
    - {when: [spec.updateStrategy.rollingUpdate.paused=true], style: paused}
    - {style: rolling}
  locks: &kruiseLocks
    - {when: [spec.updateStrategy.rollingUpdate.podUpdatePolicy=InPlaceOnly], msg: *inPlaceOnly}
  rollout:
    root: spec
    pair: notBothZero
    keys:
      - *rollingOrOnDelete
      - {key: maxUnavailable, path: updateStrategy.rollingUpdate.maxUnavailable, default: 20%, round: downIfSurge}
      - key: maxSurge
        path: updateStrategy.rollingUpdate.maxSurge
        default: 0
        round: up
        over100: true
        onlyDefault: {when: [spec.updateStrategy.rollingUpdate.podUpdatePolicy=InPlaceOnly], msg: *noSurgeInPlace}
      - {key: partition, path: updateStrategy.rollingUpdate.partition, default: 0, round: upLeavingOne}

- group: apps.kruise.io
  kind: StatefulSet
  templates: [{path: spec.template.spec}]
  pods: ordinal
  hashLabel: controller-revision-hash
  updates: *kruiseUpdates
  locks: *kruiseLocks
  rollout:
    root: spec
    onlyWhenRolling: updateStrategy.rollingUpdate
    keys:
      - *rollingOrOnDelete
      - key: maxUnavailable
        path: updateStrategy.rollingUpdate.maxUnavailable
        default: 1
        round: downAtLeastOne
        nonZero: true
        onlyDefault: {when: [spec.podManagementPolicy!=Parallel], msg: must be 1 unless podManagementPolicy is Parallel}
      - *ordinalPartition

- group: apps.kruise.io
  kind: DaemonSet
  templates: [{path: spec.template.spec}]
  pods: perNode
  hashLabel: controller-revision-hash
  replicas: status.desiredNumberScheduled
  status: *daemonStatus
  updates: *kruiseUpdates
  rollout:
    root: spec
    pair: exactlyOne
    keys:
      - *rollingOrOnDelete
      - *daemonUnavailable
      - key: maxSurge
        path: updateStrategy.rollingUpdate.maxSurge
        default: 0
        round: up
        onlyDefault: {when: [spec.updateStrategy.rollingUpdate.rollingUpdateType=InPlaceIfPossible], msg: *noSurgeInPlace}
      - {key: partition, path: updateStrategy.rollingUpdate.partition, default: 0, round: down}

- group: argoproj.io
  kind: Rollout
  templates: [{path: spec.template.spec}]
  hashLabel: rollouts-pod-template-hash
  updates:
    - {when: [spec.paused=true], style: paused}
    - {when: [spec.strategy.blueGreen], style: blueGreen}
    - {style: rolling}
  locks:
    - when: [spec.workloadRef]
      msg: This Rollout takes its pod template from %s %s; edit that instead.
      args: [spec.workloadRef.kind, spec.workloadRef.name]
  rollout:
    root: spec.strategy.canary
    pair: notBothZero
    steps: steps
    keys:
      - {key: maxUnavailable, path: maxUnavailable, default: 25%, round: down}
      - {key: maxSurge, path: maxSurge, default: 25%, round: up, over100: true}

- group: batch.volcano.sh
  kind: Job
  templates:
    - path: spec.tasks.*.template.spec
      fields: {priorityClassName: $.spec.priorityClassName, schedulerName: $.spec.schedulerName}
      podLabels: {volcano.sh/job-name: "{name}", volcano.sh/task-spec: "{template}"}
  pods: onDemand
  updates: *laterPodsOnly
  locks:
    - except: [priorityClassName]
      msg: A Volcano Job's task templates are fixed, and only its priority class can change; edit its manifest and submit it again.

- group: ray.io
  kind: RayCluster
  templates:
    - path: spec.headGroupSpec.template.spec
      name: head
      podLabels: {ray.io/cluster: "{name}", ray.io/node-type: head}
    - path: spec.workerGroupSpecs.*.template.spec
      podLabels: {ray.io/cluster: "{name}", ray.io/group: "{template}"}
  updates:
    - {when: [spec.upgradeStrategy.type=Recreate], style: recreate}
    - {style: never}

- group: monitoring.coreos.com
  kind: Prometheus
  templates:
    - path: spec
      flat: true
      omit: [runtimeClassName, nodeName, priority]
      podLabels: {app.kubernetes.io/name: prometheus, operator.prometheus.io/name: "{name}"}
  pods: ordinal
  status: {ready: status.availableReplicas}
  updates:
    - {when: [spec.paused=true], style: paused}
    - {when: [spec.updateStrategy.type=OnDelete], style: onDelete}
    - {style: rolling}

- group: postgresql.cnpg.io
  kind: Cluster
  templates:
    - path: spec
      flat: true
      omit: [runtimeClassName, nodeName, priority]
      fields:
        tolerations: affinity.tolerations
        nodeSelector: affinity.nodeSelector
        podAffinity: affinity.additionalPodAffinity
        podAntiAffinity: affinity.additionalPodAntiAffinity
      podLabels: {cnpg.io/cluster: "{name}", cnpg.io/podRole: instance}
      ownAntiAffinity: affinity
  replicas: spec.instances
  status: {current: status.instances, ready: status.readyInstances, available: status.readyInstances}
  updates: [{style: rolling}]
  quiet: [priorityClassName]

- group: serving.knative.dev
  kind: Service
  templates:
    - path: spec.template.spec
      omit: [nodeName, priority]
      podLabels: {serving.knative.dev/service: "{name}"}
  pods: onDemand
  updates: [{style: blueGreen}]
  hint: Knative accepts a scheduling field only when its kubernetes.podspec-* flag is enabled in the config-features ConfigMap.

- group: policy.karmada.io
  kind: PropagationPolicy
  class: policy
  fields: &karmadaPlacement
    clusterTolerations: spec.placement.clusterTolerations
    clusterAffinity: spec.placement.clusterAffinity
    clusterAffinities: spec.placement.clusterAffinities
    replicaScheduling: spec.placement.replicaScheduling

- group: policy.karmada.io
  kind: ClusterPropagationPolicy
  class: policy
  fields: *karmadaPlacement

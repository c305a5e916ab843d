{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: data}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: ml}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: games}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: monitoring}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: business-critical}, value: 100000}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: batch-low}, value: -10, preemptionPolicy: Never}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: shop-developer, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: shop-developer}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  replicas: 6
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      topologySpreadConstraints:
      - {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
      containers:
      - {name: web, image: "registry.example.com/shop/web:4.12.0", resources: {requests: {cpu: 500m, memory: 512Mi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  namespace: shop
  labels: {app.kubernetes.io/managed-by: Helm}
  annotations: {meta.helm.sh/release-name: checkout, meta.helm.sh/release-namespace: shop}
spec:
  replicas: 3
  strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  selector: {matchLabels: {app: checkout}}
  template:
    metadata: {labels: {app: checkout}}
    spec:
      priorityClassName: business-critical
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: checkout}}}
      containers:
      - {name: checkout, image: "registry.example.com/shop/checkout:2.8.1", resources: {requests: {cpu: 1, memory: 1Gi}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: checkout, namespace: shop}
spec: {minAvailable: 2, selector: {matchLabels: {app: checkout}}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
  namespace: shop
  annotations: {argocd.argoproj.io/tracking-id: "search:apps/Deployment:shop/search"}
spec:
  replicas: 2
  selector: {matchLabels: {app: search}}
  template:
    metadata: {labels: {app: search}}
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions: [{key: disk, operator: In, values: [nvme]}]
            - matchExpressions:
              - {key: pool, operator: In, values: [general]}
              - {key: topology.kubernetes.io/zone, operator: In, values: [eu-west-1a, eu-west-1b]}
            - matchExpressions: [{key: node.kubernetes.io/instance-type, operator: In, values: [r6i.2xlarge]}]
      containers:
      - {name: search, image: "registry.example.com/shop/search:1.19.3", resources: {requests: {cpu: 500m, memory: 2Gi}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cart-cache
  namespace: shop
spec:
  replicas: 3
  selector: {matchLabels: {app: cart-cache}}
  template:
    metadata: {labels: {app: cart-cache}}
    spec:
      affinity:
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 50
            podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}
      containers:
      - {name: cart-cache, image: "redis:7.4", resources: {requests: {cpu: 250m, memory: 1Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: thumbnailer
  namespace: shop
spec:
  replicas: 4
  selector: {matchLabels: {app: thumbnailer}}
  template:
    metadata: {labels: {app: thumbnailer}}
    spec:
      tolerations: [{key: spot, operator: Equal, value: "true", effect: NoSchedule}]
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 80, preference: {matchExpressions: [{key: pool, operator: In, values: [spot]}]}}
      containers:
      - {name: thumbnailer, image: "registry.example.com/shop/thumbnailer:0.9.4", resources: {requests: {cpu: 1, memory: 512Mi}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
  namespace: data
spec:
  replicas: 3
  selector: {matchLabels: {app: postgres}}
  template:
    metadata: {labels: {app: postgres}}
    spec:
      priorityClassName: business-critical
      nodeSelector: {pool: storage}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: postgres}}}
      containers:
      - {name: postgres, image: "postgres:17", resources: {requests: {cpu: 2, memory: 16Gi}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly-report, namespace: data}
spec:
  schedule: 0 2 * * *
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          priorityClassName: batch-low
          nodeSelector: {pool: spot}
          tolerations: [{key: spot, operator: Exists, effect: NoSchedule}]
          containers:
          - {name: report, image: "registry.example.com/data/report:3.1.0", resources: {requests: {cpu: 2, memory: 4Gi}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: reindex, namespace: data}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - {name: reindex, image: "registry.example.com/data/reindex:1.2.0", resources: {requests: {cpu: 500m, memory: 1Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: inference
  namespace: ml
spec:
  replicas: 2
  selector: {matchLabels: {app: inference}}
  template:
    metadata: {labels: {app: inference}}
    spec:
      nodeSelector: {pool: gpu}
      tolerations: [{key: gpu, operator: Equal, value: "true", effect: NoSchedule}]
      containers:
      - {name: inference, image: "registry.example.com/ml/inference:5.0.2", resources: {requests: {cpu: 4, memory: 16Gi}, limits: {nvidia.com/gpu: 1}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: node-exporter
  namespace: monitoring
spec:
  updateStrategy: {rollingUpdate: {maxUnavailable: 25%}}
  selector: {matchLabels: {app: node-exporter}}
  template:
    metadata: {labels: {app: node-exporter}}
    spec:
      nodeSelector: {kubernetes.io/os: linux}
      tolerations: [{operator: Exists, effect: NoSchedule}]
      containers:
      - {name: node-exporter, image: "quay.io/prometheus/node-exporter:v1.9.1", resources: {requests: {cpu: 100m, memory: 128Mi}}}
---
# No TApp controller runs in the sandbox, so this one has no pods and its status is written here.
apiVersion: apps.tkestack.io/v1
kind: TApp
metadata: {name: arena, namespace: games}
spec:
  replicas: 10
  selector: {matchLabels: {app: arena}}
  updateStrategy: {maxUnavailable: 20%}
  template:
    metadata: {labels: {app: arena}}
    spec:
      nodeSelector: {pool: general}
      containers:
      - {name: arena, image: "registry.example.com/games/arena:7.3", resources: {requests: {cpu: 250m, memory: 512Mi}}}
  templatePool:
    canary:
      metadata: {labels: {app: arena}}
      spec:
        containers:
        - {name: arena, image: "registry.example.com/games/arena:7.4", resources: {requests: {cpu: 250m, memory: 512Mi}}}
  templates: {"9": canary}
status: {appStatus: Running, observedGeneration: 1, replicas: 10, readyReplicas: 10}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: payments
  namespace: shop
  labels: {kustomize.toolkit.fluxcd.io/name: payments, kustomize.toolkit.fluxcd.io/namespace: flux-system}
spec:
  replicas: 3
  selector: {matchLabels: {app: payments}}
  template:
    metadata: {labels: {app: payments}}
    spec:
      priorityClassName: business-critical
      nodeSelector: {pool: general}
      containers:
      - {name: payments, image: "registry.example.com/shop/payments:6.2.0", resources: {requests: {cpu: 500m, memory: 1Gi}}}
---
# It takes the GPUs that ml/inference leaves. A restart of that one stalls, and at a higher priority it preempts.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: embeddings
  namespace: ml
spec:
  replicas: 6
  selector: {matchLabels: {app: embeddings}}
  template:
    metadata: {labels: {app: embeddings}}
    spec:
      nodeSelector: {pool: gpu}
      tolerations: [{key: gpu, operator: Equal, value: "true", effect: NoSchedule}]
      containers:
      - {name: embeddings, image: "registry.example.com/ml/embeddings:1.4.0", resources: {requests: {cpu: 2, memory: 8Gi}, limits: {nvidia.com/gpu: 1}}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: disk}
provisioner: disk.csi.sandbox
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: grafana, namespace: monitoring}
spec: {storageClassName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
---
# Moved to another pool, its new pod waits for the volume, and the old pod that holds it waits for the new one.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: grafana
  namespace: monitoring
spec:
  replicas: 1
  selector: {matchLabels: {app: grafana}}
  template:
    metadata: {labels: {app: grafana}}
    spec:
      nodeSelector: {pool: general}
      volumes: [{name: data, persistentVolumeClaim: {claimName: grafana}}]
      containers:
      - {name: grafana, image: "grafana/grafana:12.0.2", volumeMounts: [{name: data, mountPath: /var/lib/grafana}], resources: {requests: {cpu: 100m, memory: 256Mi}}}
---
# It is wholly in one zone, and goes down with it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: recommendations
  namespace: shop
spec:
  replicas: 3
  selector: {matchLabels: {app: recommendations}}
  template:
    metadata: {labels: {app: recommendations}}
    spec:
      nodeSelector: {topology.kubernetes.io/zone: eu-west-1b}
      topologySpreadConstraints:
      - {topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor, labelSelector: {matchLabels: {app: recommendations}}}
      containers:
      - {name: recommendations, image: "registry.example.com/shop/recommendations:3.5.1", resources: {requests: {cpu: 250m, memory: 1Gi}}}
---
# Its budget wants every pod up, so neither storage-a nor storage-b can be drained.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: rabbitmq
  namespace: data
spec:
  replicas: 2
  selector: {matchLabels: {app: rabbitmq}}
  template:
    metadata: {labels: {app: rabbitmq}}
    spec:
      nodeSelector: {pool: storage}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [eu-west-1a, eu-west-1b]}]
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: rabbitmq}}}
      containers:
      - {name: rabbitmq, image: "rabbitmq:4.1", resources: {requests: {cpu: 250m, memory: 1Gi}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: rabbitmq, namespace: data}
spec: {minAvailable: 2, selector: {matchLabels: {app: rabbitmq}}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: disk-1c}
provisioner: disk.csi.sandbox
allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [eu-west-1c]}]}]
---
# No rule names a zone, but its volume holds it to one.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: prometheus
  namespace: monitoring
spec:
  replicas: 1
  selector: {matchLabels: {app: prometheus}}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {storageClassName: disk-1c, accessModes: [ReadWriteOnce], resources: {requests: {storage: 200Gi}}}
  template:
    metadata: {labels: {app: prometheus}}
    spec:
      containers:
      - {name: prometheus, image: "quay.io/prometheus/prometheus:v3.4.1", volumeMounts: [{name: data, mountPath: /prometheus}], resources: {requests: {cpu: 500m, memory: 4Gi}}}
---
# Its preference says disc for disk, and so does nothing.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: feed-importer
  namespace: data
spec:
  replicas: 1
  selector: {matchLabels: {app: feed-importer}}
  template:
    metadata: {labels: {app: feed-importer}}
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 100, preference: {matchExpressions: [{key: disc, operator: In, values: [nvme]}]}}
      containers:
      - {name: feed-importer, image: "registry.example.com/data/feed-importer:0.8.0", resources: {requests: {cpu: 250m, memory: 512Mi}}}
---
# Its pool has no room for its autoscaler's maximum.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: catalog
  namespace: shop
spec:
  replicas: 3
  selector: {matchLabels: {app: catalog}}
  template:
    metadata: {labels: {app: catalog}}
    spec:
      nodeSelector: {pool: general}
      topologySpreadConstraints:
      - {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: catalog}}}
      containers:
      - {name: catalog, image: "registry.example.com/shop/catalog:5.1.4", resources: {requests: {cpu: 500m, memory: 1Gi}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: catalog, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: catalog}
  minReplicas: 3
  maxReplicas: 40
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]

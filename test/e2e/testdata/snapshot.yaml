# A cluster to take a snapshot of. "hunter2" marks everything that must stay out of it.
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {team: shop}, annotations: {contact: hunter2}}
---
{apiVersion: v1, kind: Secret, metadata: {name: hunter2-secret, namespace: shop}, stringData: {password: hunter2}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: hunter2-account, namespace: shop}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: hunter2-settings, namespace: shop}, data: {password: hunter2}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: cluster-autoscaler-status, namespace: kube-system, annotations: {at: hunter2}}, data: {status: hunter2}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 1000, description: hunter2}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandboxed}, handler: hunter2, overhead: {podFixed: {cpu: 500m}}, scheduling: {nodeSelector: {zone: b}}}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: defaults, namespace: shop}, spec: {limits: [{type: Container, defaultRequest: {cpu: 100m}}]}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.csi.sandbox, parameters: {key: hunter2}, mountOptions: [hunter2]}
---
{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.csi.sandbox}, spec: {attachRequired: false, tokenRequests: [{audience: hunter2}]}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: data, annotations: {key: hunter2}}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  mountOptions: [password=hunter2]
  csi: {driver: disk.csi.sandbox, volumeHandle: data, volumeAttributes: {key: hunter2}, nodeStageSecretRef: {name: hunter2-secret, namespace: shop}}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: share}
spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteMany], azureFile: {secretName: hunter2-secret, shareName: share}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: shop}
spec:
  selector: {matchLabels: {app: db}}
  volumeClaimTemplates: [{metadata: {name: data, annotations: {key: hunter2}}, spec: {storageClassName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
  template:
    metadata: {labels: {app: db}, annotations: {karpenter.sh/do-not-disrupt: "true"}}
    spec: {containers: [{name: main, image: db, args: [hunter2]}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations:
    meta.helm.sh/release-name: web
    meta.helm.sh/release-namespace: shop
    kubernetes.io/change-cause: hunter2
    kubectl.kubernetes.io/last-applied-configuration: '{"spec": {"template": {"spec": {"containers": [{"name": "main", "image": "hunter2"}]}}}}'
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {checksum/secret: hunter2}}
    spec:
      serviceAccountName: hunter2-account
      imagePullSecrets: [{name: hunter2-secret}]
      hostAliases: [{ip: 192.0.2.1, hostnames: [hunter2]}]
      dnsConfig: {searches: [hunter2]}
      initContainers: [{name: init, image: web, command: [hunter2]}]
      containers:
      - name: main
        image: web
        command: [hunter2]
        workingDir: /hunter2
        env: [{name: hunter2, value: hunter2}, {name: B, valueFrom: {secretKeyRef: {name: hunter2-secret, key: password}}}]
        envFrom: [{configMapRef: {name: hunter2-settings}}]
        ports: [{name: hunter2, containerPort: 80, hostPort: 8080}]
        readinessProbe: {httpGet: {port: 80, path: /hunter2, httpHeaders: [{name: Authorization, value: hunter2}]}}
        livenessProbe: {exec: {command: [hunter2]}}
        lifecycle: {preStop: {exec: {command: [hunter2]}}}
        resources: {requests: {cpu: 3}}
        volumeMounts: [{name: hunter2-volume, mountPath: /hunter2}]
      volumes:
      - {name: hunter2-volume, secret: {secretName: hunter2-secret}}
      - {name: host, hostPath: {path: /hunter2}}
      - {name: inline, csi: {driver: other.example.com, volumeAttributes: {key: hunter2}}}
      - {name: scratch, emptyDir: {}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web, namespace: shop}, spec: {maxUnavailable: 0, selector: {matchLabels: {app: web}}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 9
  metrics: [{type: External, external: {metric: {name: hunter2}, target: {type: Value, value: 1}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cart, namespace: shop}
spec:
  selector: {matchLabels: {app: cart}}
  template: {metadata: {labels: {app: cart}}, spec: {containers: [{name: main, image: cart, env: [{name: A, value: hunter2}]}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: mail, namespace: shop}
spec:
  selector: {matchLabels: {app: mail}}
  template: {metadata: {labels: {app: mail}}, spec: {containers: [{name: main, image: mail, env: [{name: A, value: hunter2}]}]}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: shop}
spec:
  selector: {matchLabels: {app: agent}}
  template: {metadata: {labels: {app: agent}}, spec: {containers: [{name: main, image: agent, args: [hunter2]}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report, namespace: shop}
spec:
  schedule: "0 0 30 2 *"
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, nodeSelector: {zone: c}, containers: [{name: main, image: report, args: [hunter2]}]}}}}
---
apiVersion: elasticsearch.k8s.elastic.co/v1
kind: Elasticsearch
metadata: {name: search, namespace: shop}
spec:
  version: 8.15.0
  secureSettings: [{secretName: hunter2-secret}]
  nodeSets:
  - {name: masters, count: 3, config: {name: hunter2}}
  - {name: data, count: 2, podTemplate: {spec: {nodeSelector: {zone: b}, containers: [{name: elasticsearch, env: [{name: A, value: hunter2}]}]}}}
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: canary, namespace: shop}
spec:
  replicas: 4
  selector: {matchLabels: {app: canary}}
  template: {metadata: {labels: {app: canary}}, spec: {containers: [{name: main, image: canary}]}}
  strategy: {canary: {steps: [{setWeight: 20}, {analysis: {args: [{name: token, value: hunter2}]}}]}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: capped}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: pods, namespace: capped}, spec: {hard: {pods: 1}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker, namespace: capped}
spec:
  replicas: 2
  selector: {matchLabels: {app: worker}}
  template: {metadata: {labels: {app: worker}}, spec: {containers: [{name: main, image: worker}]}}
---
apiVersion: v1
kind: Event
metadata: {name: mount, namespace: shop}
involvedObject: {kind: Pod, namespace: shop, name: db-0}
reason: FailedMount
message: secret "hunter2-secret" not found

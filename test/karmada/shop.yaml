{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterPropagationPolicy
metadata: {name: widget-definition}
spec:
  resourceSelectors: [{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, name: widgets.example.com}]
  placement: {clusterAffinity: {clusterNames: [amber, birch]}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: local-registry, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
  overrideRules:
  - targetCluster: {clusterNames: [amber]}
    overriders: {imageOverrider: [{component: Registry, operator: replace, value: mirror.example.com}]}
---
# Divided by fixed weights, with its ConfigMap as a dependency.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: web, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
  propagateDeps: true
  placement:
    clusterAffinity: {clusterNames: [amber, birch]}
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference:
        staticWeightList:
        - {targetCluster: {clusterNames: [amber]}, weight: 2}
        - {targetCluster: {clusterNames: [birch]}, weight: 1}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: web-settings, namespace: shop}, data: {theme: light}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 6
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - {name: web, image: "registry.example.com/shop/web:1.0", resources: {requests: {cpu: 100m}}}
      volumes: [{name: settings, configMap: {name: web-settings}}]
---
# Divided by free room.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: worker, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: worker}]
  placement:
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference: {dynamicWeight: AvailableReplicas}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker, namespace: shop}
spec:
  replicas: 5
  selector: {matchLabels: {app: worker}}
  template:
    metadata: {labels: {app: worker}}
    spec:
      containers:
      - {name: worker, image: "registry.example.com/shop/worker:1.0", resources: {requests: {cpu: 100m}}}
---
# Chosen by a label, and left in place if it is withdrawn.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: checkout, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: checkout}]
  preserveResourcesOnDeletion: true
  placement: {clusterAffinity: {labelSelector: {matchLabels: {tier: gold}}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: checkout, namespace: shop}
spec:
  replicas: 2
  selector: {matchLabels: {app: checkout}}
  template:
    metadata: {labels: {app: checkout}}
    spec:
      containers:
      - {name: checkout, image: "registry.example.com/shop/checkout:1.0", resources: {requests: {cpu: 100m}}}
---
# Anywhere but on one member.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: reports, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: reports}]
  placement: {clusterAffinity: {exclude: [amber]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: reports, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: reports}}
  template:
    metadata: {labels: {app: reports}}
    spec:
      containers:
      - {name: reports, image: "registry.example.com/shop/reports:1.0", resources: {requests: {cpu: 100m}}}
---
# A first choice and a fallback; an edit waits for the next change to the template.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: search, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: search}]
  activationPreference: Lazy
  placement:
    clusterAffinities:
    - {affinityName: primary, clusterNames: [amber]}
    - {affinityName: fallback, clusterNames: [birch]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: search, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: search}}
  template:
    metadata: {labels: {app: search}}
    spec:
      containers:
      - {name: search, image: "registry.example.com/shop/search:1.0", resources: {requests: {cpu: 100m}}}
---
# Kinds without replicas.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: content, namespace: shop}
spec:
  resourceSelectors:
  - {apiVersion: v1, kind: ConfigMap, name: prices}
  - {apiVersion: example.com/v1, kind: Widget}
  placement: {clusterAffinity: {clusterNames: [amber]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: prices, namespace: shop}, data: {tea: "3"}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: FederatedResourceQuota
metadata: {name: budget, namespace: shop}
spec:
  overall: {cpu: 10}
  staticAssignments:
  - {clusterName: amber, hard: {cpu: 6}}
  - {clusterName: birch, hard: {cpu: 4}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: shop-proxy}
rules: [{apiGroups: [cluster.karmada.io], resources: [clusters/proxy], resourceNames: [amber], verbs: ["*"]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: shop-proxy}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: shop-proxy}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: shop-developer}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: shop-developer, namespace: shop}
rules: [{apiGroups: [apps, policy.karmada.io], resources: ["*"], verbs: [get, list, watch, patch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: shop-developer, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: shop-developer}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: shop-developer}]

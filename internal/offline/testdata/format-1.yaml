---
apiVersion: scheduling.berth/v1
cluster: production
forbidden:
- group: policy
  kind: PodDisruptionBudget
  name: poddisruptionbudgets
  namespaced: true
  version: v1
format: 1
kind: SnapshotHeader
listed:
- kind: Node
  name: nodes
  version: v1
- kind: Pod
  name: pods
  namespaced: true
  version: v1
- kind: ResourceQuota
  name: resourcequotas
  namespaced: true
  version: v1
- group: argoproj.io
  kind: Rollout
  name: rollouts
  namespaced: true
  shortNames:
  - ro
  version: v1alpha1
namespace: shop
pools:
- allocatable:
    cpu: "4"
  labels:
    pool: spot
  limits:
    nodes: "2"
  name: spot
time: "2020-01-01T00:05:00Z"
version: v1.37.0
---
apiVersion: v1
kind: Node
metadata:
  name: a
status:
  allocatable:
    cpu: "4"
    pods: "110"
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: web
  namespace: shop
spec:
  containers:
  - image: web
    name: main
  nodeName: a
status:
  phase: Pending
---
apiVersion: scheduling.berth/v1
kind: SnapshotEnd

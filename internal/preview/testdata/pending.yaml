# It asks for the GPU pool and does not tolerate its taint.
apiVersion: apps/v1
kind: Deployment
metadata: {name: train}
spec:
  replicas: 1
  selector: {matchLabels: {app: train}}
  template:
    metadata: {labels: {app: train}}
    spec:
      containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]
      nodeSelector: {pool: gpu}
status: {replicas: 1, updatedReplicas: 1}
---
apiVersion: v1
kind: Pod
metadata:
  name: train-1
  labels: {app: train, pod-template-hash: v1}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: train-v1, controller: true}]
spec:
  containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]
  nodeSelector: {pool: gpu}
status: {phase: Pending}
---
apiVersion: v1
kind: Event
metadata: {name: train-1.1}
involvedObject: {kind: Pod, name: train-1}
reason: FailedScheduling
message: 0/3 nodes are available

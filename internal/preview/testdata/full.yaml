# Its two pods leave no room for a third.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: app, resources: {requests: {cpu: 3}}}]
status: {replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-1
  labels: {app: web, pod-template-hash: v1}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-v1, controller: true}]
spec:
  nodeName: a
  containers: [{name: main, image: app, resources: {requests: {cpu: 3}}}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-2
  labels: {app: web, pod-template-hash: v1}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-v1, controller: true}]
spec:
  nodeName: b
  containers: [{name: main, image: app, resources: {requests: {cpu: 3}}}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}

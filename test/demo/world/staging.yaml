# Pending: it lacks a toleration for the GPU nodes' taint, gpu=true:NoSchedule.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: trainer
  namespace: ml
spec:
  replicas: 2
  selector: {matchLabels: {app: trainer}}
  template:
    metadata: {labels: {app: trainer}}
    spec:
      nodeSelector: {pool: gpu}
      containers:
      - {name: trainer, image: "registry.example.com/ml/trainer:0.14.0", resources: {requests: {cpu: 8, memory: 32Gi}, limits: {nvidia.com/gpu: 1}}}

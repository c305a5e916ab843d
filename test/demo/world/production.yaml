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

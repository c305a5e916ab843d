# These start while general-a is the only worker. No rule spreads them, so they are still all there.
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: notifications
  namespace: shop
spec:
  replicas: 2
  selector: {matchLabels: {app: notifications}}
  template:
    metadata: {labels: {app: notifications}}
    spec:
      containers:
      - {name: notifications, image: "registry.example.com/shop/notifications:1.7.2", resources: {requests: {cpu: 100m, memory: 256Mi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reviews
  namespace: shop
spec:
  replicas: 3
  selector: {matchLabels: {app: reviews}}
  template:
    metadata: {labels: {app: reviews}}
    spec:
      containers:
      - {name: reviews, image: "registry.example.com/shop/reviews:2.3.0", resources: {requests: {cpu: 100m, memory: 256Mi}}}

apiVersion: v1
kind: NodeList
items:
  - metadata:
      name: a
      labels: {kubernetes.io/hostname: a, zone: east, disk: ssd}
    status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
  - metadata:
      name: b
      labels: {kubernetes.io/hostname: b, zone: west}
    status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
  - metadata:
      name: gpu
      labels: {kubernetes.io/hostname: gpu, zone: west, pool: gpu}
    spec: {taints: [{key: gpu, effect: NoSchedule}]}
    status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
      annotations: {checksum/config: "1"}
    spec:
      serviceAccountName: default
      nodeSelector:
        pool: {{ .Values.pool }}
      containers:
      - name: web
        image: web:{{ .Values.tag }}
        ports: [{name: http, containerPort: 8080}]
        env:
        - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
        - {name: CPUS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
        resources:
          requests: {cpu: 0.1, memory: 0.5Gi}
        readinessProbe: {httpGet: {port: http}}
        livenessProbe: {grpc: {port: 8080}}
        volumeMounts: [{name: config, mountPath: /etc/web}]
      volumes:
      - {name: config, configMap: {name: web}}
      - {name: logs, hostPath: {path: /var/log}}
      - {name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: {app: web}
  ports: [{port: 80, targetPort: http}]

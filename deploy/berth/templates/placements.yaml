{{- /* Bound in a namespace, it shows verdicts, counts and fixes there to users who may not list nodes. The chart binds it to nobody. */}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "berth.clusterName" . }}-placements
  labels: {{- include "berth.labels" . | nindent 4 }}
rules:
  - {apiGroups: [scheduling.berth], resources: [placements], verbs: [get]}

{{- /* The records of batches and sign-outs are ConfigMaps, and a running job holds a Lease. Berth's account writes nothing else. */}}
{{- if not (or .Values.config.stateDir .Values.config.stateCluster) }}
{{- $namespace := .Values.config.stateNamespace | default .Release.Namespace }}
{{- $writes := ternary list (list "create" "update" "delete") (or .Values.readOnly (.Values.config.readOnly | default false)) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "berth.name" . }}-records
  namespace: {{ quote $namespace }}
  labels: {{- include "berth.labels" . | nindent 4 }}
rules:
  # People sign out of a read-only Berth too.
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, create, update, delete]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: {{ concat (list "get") $writes | toJson }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "berth.name" . }}-records
  namespace: {{ quote $namespace }}
  labels: {{- include "berth.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "berth.name" . }}-records}
subjects:
  - {kind: ServiceAccount, name: {{ include "berth.name" . }}, namespace: {{ .Release.Namespace | quote }}}
{{- end }}

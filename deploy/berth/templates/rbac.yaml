{{- /* Berth's own account only reads, to fill its caches. Every write is made as the caller. */}}
{{- $workloads := dict
  "" (list "podtemplates" "replicationcontrollers")
  "apps" (list "daemonsets" "deployments" "replicasets" "statefulsets")
  "batch" (list "cronjobs" "jobs")
  "apps.kruise.io" (list "clonesets" "daemonsets" "statefulsets")
  "apps.tkestack.io" (list "tapps")
  "argoproj.io" (list "rollouts")
  "batch.volcano.sh" (list "jobs")
  "elasticsearch.k8s.elastic.co" (list "elasticsearches")
  "jobset.x-k8s.io" (list "jobsets")
  "kafka.strimzi.io" (list "kafkanodepools" "kafkas")
  "keda.sh" (list "scaledjobs")
  "kubevirt.io" (list "virtualmachines")
  "leaderworkerset.x-k8s.io" (list "leaderworkersets")
  "monitoring.coreos.com" (list "alertmanagers" "prometheuses")
  "postgresql.cnpg.io" (list "clusters")
  "rabbitmq.com" (list "rabbitmqclusters")
  "ray.io" (list "rayclusters")
  "serving.knative.dev" (list "services")
  "sparkoperator.k8s.io" (list "sparkapplications")
}}
{{- $placement := dict
  "" (list "limitranges" "namespaces" "nodes" "persistentvolumeclaims" "persistentvolumes" "pods" "resourcequotas")
  "autoscaling" (list "horizontalpodautoscalers")
  "eks.amazonaws.com" (list "nodeclasses")
  "karpenter.k8s.aws" (list "ec2nodeclasses")
  "karpenter.sh" (list "nodepools")
  "node.k8s.io" (list "runtimeclasses")
  "policy" (list "poddisruptionbudgets")
  "resource.k8s.io" (list "deviceclasses" "devicetaintrules" "resourceclaims" "resourceclaimtemplates" "resourceslices")
  "scheduling.k8s.io" (list "priorityclasses")
  "storage.k8s.io" (list "csidrivers" "csinodes" "csistoragecapacities" "storageclasses" "volumeattachments")
}}
{{- $users := .Values.impersonation.users | default list }}
{{- $groups := .Values.impersonation.groups | default list }}
{{- range .Values.config.users }}
{{- $users = append $users (.name | toString | trim) }}
{{- range .groups }}{{ $groups = append $groups (toString . | trim) }}{{ end }}
{{- end }}
{{- $oidc := .Values.config.oidc | default dict }}
{{- $actAs := $oidc.actAs | default "" | toString | trim }}
{{- with $actAs }}{{ $users = append $users (include "berth.unreserved" .) }}{{ end }}
{{- $prefix := ternary "oidc:" (toString $oidc.prefix) (kindIs "invalid" $oidc.prefix) }}
{{- range $oidc.allowedGroups }}
{{- $group := toString . | trim }}
{{- if eq $prefix "oidc:" }}{{ $group = trimPrefix $prefix $group | trim }}{{ end }}
{{- $groups = append $groups (include "berth.unreserved" (print $prefix $group)) }}
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "berth.metadata" . | nindent 2 }}
  annotations: {{ toJson (.Values.serviceAccount).annotations }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "berth.clusterName" . }}
  labels: {{- include "berth.labels" . | nindent 4 }}
rules:
  {{- range list $workloads .Values.extraWorkloads }}
  {{- range $group, $resources := . }}
  - {apiGroups: [{{ quote $group }}], resources: {{ toJson $resources }}, verbs: [get, list, watch]}
  {{- end }}
  {{- end }}
  {{- range $group, $resources := $placement }}
  - {apiGroups: [{{ quote $group }}], resources: {{ toJson $resources }}, verbs: [list, watch]}
  {{- end }}
  # The UID of this namespace identifies the cluster.
  - {apiGroups: [""], resources: [namespaces], resourceNames: [kube-system], verbs: [get]}
  {{- if .Values.impersonation.unlimited }}
  - {apiGroups: [""], resources: [users, groups, serviceaccounts], verbs: [impersonate]}
  {{- else }}
  {{- /* An empty list of names would mean every name. */}}
  {{- with $users }}
  - {apiGroups: [""], resources: [users], resourceNames: {{ uniq . | toJson }}, verbs: [impersonate]}
  {{- end }}
  {{- with $groups }}
  - {apiGroups: [""], resources: [groups], resourceNames: {{ uniq . | toJson }}, verbs: [impersonate]}
  {{- end }}
  {{- end }}
  {{- if $actAs }}
  # The name of the person behind the shared user. RBAC grants nothing by it.
  - {apiGroups: [authentication.k8s.io], resources: [userextras/scheduling.berth/user], verbs: [impersonate]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "berth.clusterName" . }}
  labels: {{- include "berth.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ include "berth.clusterName" . | quote }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "berth.name" . }}, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "berth.clusterName" . }}
  namespace: kube-system
  labels: {{- include "berth.labels" . | nindent 4 }}
rules:
  # It shows whether the Cluster Autoscaler runs.
  - {apiGroups: [""], resources: [configmaps], resourceNames: [cluster-autoscaler-status], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "berth.clusterName" . }}
  namespace: kube-system
  labels: {{- include "berth.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "berth.clusterName" . | quote }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "berth.name" . }}, namespace: {{ .Release.Namespace | quote }}}

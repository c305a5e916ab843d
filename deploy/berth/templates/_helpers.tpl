{{- define "berth.name" -}}
{{ ternary .Release.Name (printf "%s-berth" .Release.Name) (contains "berth" .Release.Name) }}
{{- end }}

{{/* Objects outside the release's namespace carry it in their name, so that two releases never share one. */}}
{{- define "berth.clusterName" -}}
{{ .Release.Namespace }}:{{ include "berth.name" . }}
{{- end }}

{{- define "berth.selector" -}}
app.kubernetes.io/name: berth
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "berth.labels" -}}
{{ include "berth.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "berth.metadata" -}}
name: {{ include "berth.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "berth.labels" . | nindent 2 }}
{{- end }}

{{- define "berth.config" -}}
{{- $defaults := dict "shutdownDelay" "5s" }}
{{- if not .Values.config.stateDir }}{{ $_ := set $defaults "stateNamespace" .Release.Namespace }}{{ end -}}
{{ merge (deepCopy .Values.config) $defaults | toYaml }}
{{- end }}

{{/* The path that Berth serves under, ending in a slash. */}}
{{- define "berth.home" -}}
{{ printf "/%s/" (.Values.config.basePath | default "" | trim | trimAll "/") | replace "//" "/" }}
{{- end }}

{{/* The key in base64: the stored one, else a new one, the same for every template that asks. */}}
{{- define "berth.signingKey" -}}
{{- if not .Values.signingKey }}
{{- $stored := lookup "v1" "Secret" .Release.Namespace (include "berth.name" .) | default dict }}
{{- $_ := set .Values "signingKey" (dig "data" "signing-key" (randAlphaNum 48 | b64enc) $stored) }}
{{- end }}
{{- .Values.signingKey }}
{{- end }}

{{/* A name from config.oidc. Berth would refuse one of Kubernetes' own, but only after the chart had granted it. */}}
{{- define "berth.unreserved" -}}
{{- if hasPrefix "system:" . }}{{ fail (printf "config.oidc: Kubernetes reserves the name %s" .) }}{{ end }}
{{- . }}
{{- end }}

{{- define "berth.containerSecurityContext" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

apiVersion: v1
kind: Secret
metadata: {{- include "berth.metadata" . | nindent 2 }}
data:
  berth.yaml: {{ include "berth.config" . | b64enc }}
  {{- if not .Values.existingSecret }}
  signing-key: {{ include "berth.signingKey" . }}
  {{- end }}

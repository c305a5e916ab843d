apiVersion: v1
kind: Service
metadata: {{- include "berth.metadata" . | nindent 2 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "berth.selector" . | nindent 4 }}
  ports:
    - {name: web, port: {{ .Values.service.port }}, targetPort: web}
{{- with .Values.ingress }}
{{- if .host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {{- include "berth.metadata" $ | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - {hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecret }}}
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: {{ include "berth.home" $ }}
            pathType: Prefix
            backend:
              service: {name: {{ include "berth.name" $ }}, port: {name: web}}
{{- end }}
{{- end }}

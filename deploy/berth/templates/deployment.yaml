{{- $scheme := ternary "HTTP" "HTTPS" (empty .Values.config.tls) }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "berth.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{- include "berth.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "berth.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations:
        checksum/secret: {{ include (print .Template.BasePath "/secret.yaml") . | sha256sum }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ include "berth.name" . }}
      enableServiceLinks: false
      # The shutdown delay, and the minute that requests under way are given.
      terminationGracePeriodSeconds: 70
      securityContext: {{ toJson .Values.podSecurityContext }}
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "berth.selector" . | nindent 14 }}
      {{- with .Values.credentialPlugins }}
      initContainers:
        {{- range $i, $plugin := . }}
        - name: plugin-{{ $i }}
          image: {{ quote $plugin.image }}
          command: [cp, {{ quote $plugin.path }}, /plugins/]
          resources: {{ toJson $.Values.resources }}
          securityContext: {{- include "berth.containerSecurityContext" $ | nindent 12 }}
          volumeMounts:
            - {name: plugins, mountPath: /plugins}
        {{- end }}
      {{- end }}
      containers:
        - name: berth
          image: "{{ required "set image.repository to where you pushed the image that the Dockerfile builds" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --listen=:8080
            - --config=/etc/berth/berth.yaml
            {{- if .Values.readOnly }}
            - --read-only
            {{- end }}
          env:
            - name: BERTH_JWT_SECRET
              valueFrom:
                secretKeyRef: {name: {{ .Values.existingSecret | default (include "berth.name" .) | quote }}, key: signing-key}
            {{- if dig "limits" "memory" "" (.Values.resources | default dict) }}
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory}
            {{- end }}
            {{- if .Values.credentialPlugins }}
            - {name: PATH, value: "/usr/local/bin:/plugins"}
            # Plugins cache their tokens there.
            - {name: HOME, value: /home/berth}
            {{- end }}
            {{- with .Values.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - {name: web, containerPort: 8080}
          livenessProbe:
            httpGet: {path: {{ include "berth.home" . }}healthz, port: web, scheme: {{ $scheme }}}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: {{ include "berth.home" . }}readyz, port: web, scheme: {{ $scheme }}}
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext: {{- include "berth.containerSecurityContext" . | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /etc/berth, readOnly: true}
            {{- if .Values.credentialPlugins }}
            - {name: plugins, mountPath: /plugins, readOnly: true}
            - {name: plugin-home, mountPath: /home/berth}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: config
          secret:
            secretName: {{ include "berth.name" . }}
            items: [{key: berth.yaml, path: berth.yaml}]
        {{- if .Values.credentialPlugins }}
        - {name: plugins, emptyDir: {}}
        - {name: plugin-home, emptyDir: {medium: Memory, sizeLimit: 16Mi}}
        {{- end }}
        {{- with .Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "berth.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "berth.selector" . | nindent 6 }}
{{- end }}

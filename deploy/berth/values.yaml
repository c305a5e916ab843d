# docs/deployment.md explains each of these.

image:
  # Required: build the Dockerfile, and push the image to a registry of yours.
  repository: ""
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 2

# Refuse every write.
readOnly: false

# A Secret whose key "signing-key" holds at least 32 bytes. If empty, one is generated and kept across upgrades.
# Set it wherever the chart is rendered without a cluster (helm template, Argo CD): each rendering makes a new key.
existingSecret: ""

# Berth's config file: see docs/configuration.md. It is stored in a Secret.
config: {}

# Whom Berth may act as, beside config.oidc.actAs, config.oidc.allowedGroups, and the users and groups of config.users.
impersonation:
  users: []
  groups: []
  # Any user and any group. This equals cluster-admin.
  unlimited: false

# Resources that Berth may read for the kinds added in config.kinds, by API group: {example.com: [brokers]}
extraWorkloads: {}

# Programs that a kubeconfig runs to get a token. Each is copied from its image, which needs cp, onto Berth's PATH,
# and must be linked statically: [{image: IMAGE, path: /aws-iam-authenticator}]
credentialPlugins: []

serviceAccount:
  # For a cloud's workload identity, such as eks.amazonaws.com/role-arn.
  annotations: {}

service:
  type: ClusterIP
  port: 80
  annotations: {}

ingress:
  # No Ingress if empty.
  host: ""
  className: ""
  tlsSecret: ""
  annotations: {}

resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 1Gi}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

# For kubeconfigs, certificates and an OIDC client secret.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

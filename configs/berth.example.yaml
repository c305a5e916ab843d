# berth serve --config berth.yaml
# Every key is optional. Relative paths start from this file's folder. See docs/configuration.md.
format: 1

listen: 127.0.0.1:8080
readOnly: false
sessionTTL: 12h
requestTimeout: 30s
shutdownDelay: 0s

# Each context in these files is a cluster. Default: $KUBECONFIG, else ~/.kube/config, else the pod's service account.
#kubeconfigs: [clusters/east.yaml, clusters/west.yaml]

# Where the records of batches and sign-outs are kept. Default: berth in your state folder.
# With stateNamespace instead, they are ConfigMaps there.
#stateDir: state

# Behind an ingress: the path that Berth is served under, and whose X-Forwarded-For to believe.
#basePath: /berth
#trustedProxies: [10.0.0.0/8]

#tls:
#  certFile: tls/tls.crt
#  keyFile: tls/tls.key

# Password users are impersonated under these names and groups; the cluster's RBAC decides what they may do.
# Changes take effect at once. Make a hash with: berth hash-password
#users:
#  - name: alice
#    passwordHash: PASTE-THE-HASH-HERE
#    groups: [platform]

# Members of allowedGroups sign in at your provider. The cluster sees the user actAs, in the groups oidc:platform
# and oidc:shop: bind roles to those groups. See docs/providers.md.
#oidc:
#  name: Company sign-in
#  issuer: https://id.example.com
#  clientID: berth
#  clientSecret: PASTE-THE-SECRET-HERE
#  redirectURL: https://ops.example.com/berth/auth/oidc/callback
#  scopes: [email, profile, groups]
#  usernameClaim: email
#  groupsClaim: groups
#  prefix: "oidc:"
#  allowedGroups: [platform, shop]
#  actAs: berth-user

# Presets of your own. Changes take effect at once.
#presets:
#  - name: batch-pool
#    title: {en: Run on the batch pool, zh-CN: 在批处理节点池运行}
#    edits:
#      - {verb: add, section: node_selector, rule: {key: pool, value: batch}}
#      - {verb: add, section: tolerations, rule: {key: batch, operator: Exists, effect: NoSchedule}}

# Node groups that an autoscaler can grow, so that a preview says NeedsScaleUp where it would say that
# no node fits. Karpenter's NodePools are read from the cluster.
#pools:
#  - name: gpu
#    clusters: [production]
#    labels: {pool: gpu}
#    taints: [{key: gpu, value: "true", effect: NoSchedule}]
#    allocatable: {cpu: 16, memory: 60Gi, nvidia.com/gpu: 1}

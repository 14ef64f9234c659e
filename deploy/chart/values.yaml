---
image:
  repository: localhost/rolecall
  tag: ""  # default: the chart's appVersion. A digest, as in sha256:..., works too. Keep the quotes: YAML reads 1.0 as 1

# Pull the operator's image, and every default image of its kinds, from here, as in registry.example.com/mirror.
# `rolecall images --registry` lists what to copy there.
registry: ""

# Secrets to pull with, as in [{name: mirror}]. Create them in the release's namespace, and in each namespace with resources.
imagePullSecrets: []

# Watch only these namespaces, and get permissions only there. They must exist. Default: all.
watchNamespaces: []

# The cluster's DNS domain. Default: the one that the operator finds.
clusterDomain: ""

# More variables for the operator, as in [{name: HTTPS_PROXY, value: "http://proxy.example.com:3128"}].
extraEnv: []

# These apply to the operator's own pods, and not to those of its resources.
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
# Start of what `python -m scripts.crds` generates.
replicas: 2
resources:
  requests: {cpu: 100m, memory: 384Mi}
  limits: {memory: 1Gi}
# End of what it generates.

# The kinds to operate. The CRDs and the RBAC rules follow. A store brings its backup and restore kinds.
# Start of what `python -m scripts.crds` generates.
kinds: [App, RedisCluster, Redis, EtcdCluster, MySQLCluster, Prometheus, ChartRelease, Stack]
# End of what it generates.

collections: [kubernetes.core]

---
# The operator for all namespaces. docs/operate/deploying.md says how to set the image.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [crds, operator, cluster.yaml, users.yaml]

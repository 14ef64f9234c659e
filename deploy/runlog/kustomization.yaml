---
# One CRD for every operator in the cluster, whatever its kinds.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [crd.yaml]

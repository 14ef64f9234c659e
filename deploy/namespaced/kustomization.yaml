---
# The operator for one namespace, in which it also runs. Install the CRDs first: kubectl apply -k deploy/crds
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: default  # put your namespace here, and at the end of the two names below
resources: [../operator]
patches:
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: WATCH_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
  - target: {kind: ClusterRoleBinding, name: rolecall-operator}
    options: {allowKindChange: true}
    patch: |
      - {op: replace, path: /kind, value: RoleBinding}
  - target: {kind: ClusterRoleBinding, name: rolecall-nodes}
    options: {allowNameChange: true}
    patch: |
      - {op: replace, path: /metadata/name, value: rolecall-nodes-default}
  - target: {kind: ClusterRoleBinding, name: rolecall-metrics-auth}
    options: {allowNameChange: true}
    patch: |
      - {op: replace, path: /metadata/name, value: rolecall-metrics-auth-default}

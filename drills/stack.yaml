---
resource:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: shop}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: shop}
    rules: [{apiGroups: [rolecall.dev], resources: [apps], verbs: [get, create, patch, delete]}]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: shop}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: shop}
    subjects: [{kind: ServiceAccount, name: shop}]
  - apiVersion: rolecall.dev/v1alpha1
    kind: Stack
    metadata: {name: shop}
    spec:
      serviceAccountName: shop
      components:
        - {name: cache, version: 7.4.7, resource: &cache {kind: App, spec: {image: redis, port: 6379}}}
        - &web {name: web, version: 1.30.0, dependsOn: [cache], resource: {kind: App, spec: {image: nginx, port: 80}}}
edits:
  - name: update
    spec: {components: [{name: cache, version: 8.8.0, resource: *cache}, *web]}
  - name: remove a component
    spec: {components: [{name: cache, version: 8.8.0, resource: *cache}]}
bad:
  - name: a version that does not exist
    spec: {timeout: 10s, components: [{name: cache, version: 0.0.1, resource: *cache}, *web]}
    hold: 1m
  - name: an unknown dependency
    spec: {components: [*web]}

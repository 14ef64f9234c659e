---
# Deleting a CRD deletes every resource of its kind, and deleting a namespace deletes all that is in it. This policy keeps
# `kubectl delete -k` from doing either. All rolecall operators in a cluster share it.
#
# Admission control cannot protect a policy, so a finalizer does. A deleted policy and its binding remain, and still apply.
# `rolecall uninstall` removes them with the last CRD that they protect.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: rolecall-keep-crds
  finalizers: [rolecall.dev/keep]
  annotations:  # otherwise these tools would wait forever for the finalizer
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [apiextensions.k8s.io], apiVersions: ["*"], operations: [DELETE], resources: [customresourcedefinitions]}
      - {apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [namespaces]}
  matchConditions:
    - name: ours
      expression: >-
        (has(oldObject.metadata.labels) && 'rolecall.dev/keep' in oldObject.metadata.labels)
        || (request.resource.resource != 'namespaces' && oldObject.spec.group == 'rolecall.dev')
  variables:
    - name: allowed
      expression: >-
        has(oldObject.metadata.deletionTimestamp)
        || (has(oldObject.metadata.annotations) && 'rolecall.dev/delete' in oldObject.metadata.annotations
        && oldObject.metadata.annotations['rolecall.dev/delete'] == 'true')
  validations:
    - expression: variables.allowed || request.resource.resource == 'namespaces'
      message: this would delete every resource of the kind, so the CRD stays. To remove it, run `rolecall uninstall`
    - expression: variables.allowed || request.resource.resource != 'namespaces'
      message: >-
        this would delete any store in it, so the namespace stays. To remove it, annotate it with rolecall.dev/delete=true first
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: rolecall-keep-crds
  finalizers: [rolecall.dev/keep]
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  policyName: rolecall-keep-crds
  validationActions: [Deny]

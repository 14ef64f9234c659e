---
apiVersion: v1
kind: Namespace
metadata:
  name: rolecall-system
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
# Deleting a CRD deletes every store of its kind. This keeps `kubectl delete -k deploy` from doing so.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: rolecall-keep-crds}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [apiextensions.k8s.io], apiVersions: ["*"], operations: [DELETE], resources: [customresourcedefinitions]}
  matchConditions:
    - {name: ours, expression: oldObject.spec.group == 'rolecall.dev'}
  validations:
    - expression: has(oldObject.metadata.annotations) && 'rolecall.dev/delete' in oldObject.metadata.annotations
      message: this would stop every store of the kind, so the CRD stays. To remove it, run `rolecall uninstall`
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: rolecall-keep-crds}
spec:
  policyName: rolecall-keep-crds
  validationActions: [Deny]

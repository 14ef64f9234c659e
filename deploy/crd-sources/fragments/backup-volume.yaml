---
# What every kind of backup volume has.
$use: resource
description: >-
  Keeps a node drain from leaving the backup PVC of ${a} ${store} behind, also after the cluster is deleted. The operator
  creates it with the name of the PVC, and deletes it when the PVC is gone.
required: [spec]
x-kubernetes-validations:
  - rule: self.metadata.name == self.spec.cluster + '-${driver}-backups'
    message: metadata.name must be the name of the backup PVC, which is spec.cluster and then -${driver}-backups
properties:
  spec:
    description: The cluster whose backups the PVC holds, and how the pods for that PVC run.
    required: [cluster]
    properties:
      cluster: {description: "The name of the ${store}, in the same namespace.", type: string, maxLength: 40, pattern: "^[a-z][a-z0-9-]*$"}
      clusterSpec:
        description: >-
          A copy of those fields of the cluster's spec that decide how its backup Jobs run. The cluster keeps it up to date, so
          edit it only once the cluster is deleted.
        type: object
        default: {}
        properties:
          resources:
            description: The servers' `limits`. A Job gets a limit only where they have one.
            type: object
            x-kubernetes-preserve-unknown-fields: true
          podTemplate:
            $use: copied-pod-template
            description: Where the servers' pods may run, and their pull secrets.
          backup:
            description: The cluster's backup settings.
            type: object
            properties:
              podTemplate:
                $use: copied-pod-template
                description: Overrides that are merged into the pod of every Job.
      inheritedMetadata: {$use: inherited-metadata}

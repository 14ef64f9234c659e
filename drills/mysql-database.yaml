---
resource: ../molecule/mysql_database/resource.yaml
edits:
  - name: collate
    spec: {collation: utf8mb4_bin}
  - name: rotate
    spec: {auth: {secretName: chosen, overlapSeconds: 0}, deletionPolicy: Delete}
    apply: {apiVersion: v1, kind: Secret, metadata: {name: chosen}, stringData: {password: "it's 100% new"}}
bad:
  - name: a collation that does not exist
    spec: {collation: guess}
  - name: a Secret that does not exist
    spec: {auth: {secretName: absent}}
verify: ../molecule/mysql_database/verify.yml
timeout: 5m
ignore:  # These are the cluster's, which has a drill of its own.
  - MySQLCluster:status.pods
  - MySQLCluster:status.slowStatements
  - MySQLCluster:metadata.annotations[rolecall.dev/record]
  - PersistentVolumeClaim:metadata.annotations[rolecall.dev/record]

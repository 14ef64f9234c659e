---
# Generated from deploy/crd-sources/kinds/mysqlcluster.yaml by `python -m scripts.crds`. Edit that file, not this one.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: mysqlclusters.rolecall.dev
  labels: {servicebinding.io/provisioned-service: "true"}
  annotations: {rolecall.dev/abilities: "scale, backup, restore, upgrade, tls, shell, restart, failover"}
spec:
  group: rolecall.dev
  scope: Namespaced
  names:
    kind: MySQLCluster
    listKind: MySQLClusterList
    plural: mysqlclusters
    singular: mysqlcluster
    categories: [rolecall]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.instances, statusReplicasPath: .status.instances}
      additionalPrinterColumns:
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Available, type: string, jsonPath: '.status.conditions[?(@.type=="Available")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Instances, type: integer, jsonPath: .spec.instances}
        - {name: Primary, type: string, jsonPath: .status.primary}
        - {name: Version, type: string, jsonPath: .status.version}
        - {name: Last-Backup, type: date, priority: 1, jsonPath: .status.backup.lastGoodTime}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
      schema:
        openAPIV3Schema:
          description: >-
            A MySQL primary with semi-synchronous replicas. Clients connect to the Service of the same name, on port
            3306, and may read from the Service NAME-replicas.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 40
              message: shorten metadata.name to 40 characters, because the names and labels of pods are made from it
            - rule: self.metadata.name.matches('^[a-z][a-z0-9-]*$')
              message: start metadata.name with a letter and use no dots, because it becomes the name of a Service
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: The desired state of the cluster.
              type: object
              required: [version]
              x-kubernetes-validations:
                - rule: "!has(self.restoreFrom) || has(oldSelf.restoreFrom)"
                  fieldPath: .restoreFrom
                  message: cannot be added to an existing cluster; create a MySQLRestore, or a new MySQLCluster with it
                - rule: "!has(self.importFrom) || has(oldSelf.importFrom)"
                  fieldPath: .importFrom
                  message: >-
                    cannot be added to an existing MySQLCluster, whose data it would replace; create a new MySQLCluster
                    with it
                - rule: "!(has(self.importFrom) && has(self.restoreFrom))"
                  fieldPath: .importFrom
                  message: set either importFrom or restoreFrom, not both
              properties:
                instances:
                  description: >-
                    The number of servers: 1, 3 or 5. A commit waits until a majority of them have it. With 1, clients
                    are not served while its pod restarts.
                  type: integer
                  default: 3
                  x-kubernetes-validations:
                    - rule: self in [1, 3, 5]
                      message: write 1, 3 or 5, because a commit needs a majority
                version:
                  description: >-
                    The version of MySQL, such as "8.4.2". Changing it upgrades the replicas first, after a backup.
                  type: string
                  maxLength: 16
                  x-kubernetes-validations:
                    - rule: self.matches('^(8[.]0[.](3[3-9]|[4-9][0-9])|(8[.][1-4]|(9|[1-9][0-9])[.][0-9]+)[.][0-9]+)$')
                      message: >-
                        set a full version from 8.0.33 on, such as "8.4.2"; for any other image tag, set spec.image as
                        well
                image:
                  description: >-
                    The server's image, in place of mysql:VERSION. It needs bash, coreutils, mysqld, mysql and mysqldump
                    on its PATH, and the clone and semi-sync plugins.
                  type: string
                  maxLength: 512
                  x-kubernetes-validations:
                    - rule: self.matches('^[A-Za-z0-9][A-Za-z0-9._:/@-]*$')
                      message: write an image reference, such as mysql:8.4.2, or remove the field
                importFrom:
                  description: >-
                    A MySQL server of the same version, which a new cluster clones and then follows, with TLS. Clients
                    can only read until this field is removed, which cuts over.
                  type: object
                  required: [host, secretName]
                  properties:
                    host:
                      description: Its DNS name or IPv4 address, as the pods see it.
                      type: string
                      maxLength: 253
                      x-kubernetes-validations:
                        - rule: self.matches('^[A-Za-z0-9][A-Za-z0-9._-]*$')
                          message: >-
                            write only a name or an IPv4 address, such as old-mysql, and give the port in its own field
                        - rule: self != 'localhost' && !self.startsWith('127.')
                          message: this is the pod itself; write the name of the source's Service
                    port: {description: Its port., type: integer, default: 3306, minimum: 1, maximum: 65535}
                    secretName:
                      description: >-
                        The Secret with its `password`, or `mysql-root-password`. It may have a `username`, by default
                        root, and a `ca.crt` to verify the source with.
                      type: string
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                upgrade:
                  description: How a change of spec.version or spec.image is carried out.
                  type: object
                  default: {}
                  properties:
                    backup: {description: Whether a MySQLBackup is taken and proved before the first instance is upgraded., type: boolean, default: true}
                storage:
                  description: The data volume of each pod.
                  type: object
                  default: {}
                  x-kubernetes-validations:
                    - rule: >-
                        has(self.storageClassName) ? has(oldSelf.storageClassName) && self.storageClassName ==
                        oldSelf.storageClassName : !has(oldSelf.storageClassName)
                      fieldPath: .storageClassName
                      message: cannot change; undo the change
                    - rule: >-
                        !has(self.maxSize) || type(self.maxSize) != string || type(self.size) != string ||
                        !isQuantity(self.maxSize) || !isQuantity(self.size) ||
                        !quantity(self.maxSize).isLessThan(quantity(self.size))
                      fieldPath: .maxSize
                      message: is below spec.storage.size; raise it, or remove it
                  properties:
                    size:
                      description: >-
                        The size of each volume, such as 10Gi. Raising it expands the volumes if their StorageClass
                        allows that. They never shrink.
                      default: 10Gi
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: >-
                            type(self) == string && self.matches('^[0-9]+([.][0-9]+)?[MGTP]i?$') &&
                            self.matches('[1-9]')
                          message: write a size above zero with its unit, such as 512Mi or 10Gi
                    maxSize:
                      description: >-
                        With this, the operator expands the volumes before they fill, up to this size each. It does not
                        edit the spec. The StorageClass must allow expansion.
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: >-
                            type(self) == string && self.matches('^[0-9]+([.][0-9]+)?[MGTP]i?$') &&
                            self.matches('[1-9]')
                          message: write a size above zero with its unit, such as 100Gi
                    storageClassName:
                      description: >-
                        The StorageClass of the volumes. By default, the default StorageClass. It cannot change.
                      type: string
                      maxLength: 253
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                resources:
                  description: The requests and limits of the server container.
                  type: object
                  default:
                    requests: {cpu: 250m, memory: 512Mi}
                  properties:
                    requests:
                      description: The resources that the server container is guaranteed, such as cpu and memory.
                      type: object
                      additionalProperties: {x-kubernetes-int-or-string: true, pattern: '^[0-9]+(\.[0-9]+)?(m|k|[MGTPE]|[KMGTPE]i)?$'}
                    limits:
                      description: The most that the server container may use. The buffer pool follows the memory limit.
                      type: object
                      additionalProperties: {x-kubernetes-int-or-string: true, pattern: '^[0-9]+(\.[0-9]+)?(m|k|[MGTPE]|[KMGTPE]i)?$'}
                config:
                  description: >-
                    Server settings, by their names in my.cnf. A value is a string, a number or a boolean. Changes are
                    checked first, and apply without a restart where the server allows that. Settings that the operator
                    relies on are refused.
                  type: object
                  additionalProperties: {x-kubernetes-preserve-unknown-fields: true}
                tls:
                  description: TLS for clients and replication.
                  type: object
                  default: {}
                  properties:
                    enabled:
                      description: >-
                        Whether the servers have a certificate that clients can verify, and require TLS. It cannot
                        change.
                      type: boolean
                      default: true
                      x-kubernetes-validations:
                        - rule: self == oldSelf
                          message: cannot change on a running cluster; undo the change, or create another MySQLCluster
                    secretName:
                      description: >-
                        A Secret with ca.crt, tls.crt and tls.key, valid for both Services. By default, the operator
                        issues and renews a certificate in Secret NAME-tls.
                      type: string
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    duration:
                      description: >-
                        The lifetime of a certificate that the operator issues. It is renewed after two thirds of that
                        time.
                      type: string
                      default: 2160h
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]+[hms])+$') && duration(self) >= duration('60s')
                          message: write a minute or more with its unit, such as 2160h
                auth:
                  description: How root logs in. Give applications a MySQLDatabase instead.
                  type: object
                  default: {}
                  properties:
                    enabled:
                      description: Root always has a password.
                      type: boolean
                      default: true
                      x-kubernetes-validations:
                        - rule: self
                          message: root always has a password; remove the field
                    secretName:
                      description: >-
                        The Secret with root's password, under the key `password`. By default NAME-auth, which is
                        generated if it does not exist. To rotate the password, edit the Secret.
                      type: string
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    overlapSeconds:
                      description: For how many seconds the old password keeps working after a rotation.
                      type: integer
                      default: 600
                      minimum: 0
                monitoring:
                  description: Metrics, alerts and slow statements.
                  type: object
                  default: {}
                  x-kubernetes-validations:
                    - rule: "!has(self.prometheusOperator) || !self.prometheusOperator || self.enabled"
                      fieldPath: .prometheusOperator
                      message: set spec.monitoring.enabled too
                  properties:
                    enabled: {description: "Whether to add a mysqld_exporter sidecar to each pod, on port 9104.", type: boolean, default: false}
                    slowStatements:
                      description: >-
                        How many statements status.slowStatements lists. With 0, the operator does not read them.
                      type: integer
                      default: 5
                      minimum: 0
                      maximum: 20
                    image: {description: "The exporter's image, in place of the default.", type: string, pattern: ^\S+$}
                    prometheusOperator:
                      description: >-
                        Whether to create a PodMonitor and a PrometheusRule with alerts. This needs the Prometheus
                        Operator's CRDs.
                      type: boolean
                      default: false
                    labels:
                      description: >-
                        Labels to add to the PodMonitor and the PrometheusRule, so that your Prometheus selects them.
                      type: object
                      additionalProperties: {type: string}
                healing:
                  description: When the operator replaces a primary or an instance.
                  type: object
                  default: {}
                  properties:
                    failoverSeconds:
                      description: >-
                        For how many seconds the replicas must have heard nothing from a primary before it is replaced.
                        A primary that is known to have stopped is replaced at once.
                      type: integer
                      default: 6
                      minimum: 5
                      maximum: 3600
                    maxLagSeconds:
                      description: >-
                        A replica that is more than this many seconds behind leaves the Service NAME-replicas.
                      type: integer
                      default: 30
                      minimum: 1
                    nodeGraceSeconds:
                      description: >-
                        For how many seconds a Kubernetes node may be not ready before its instances are replaced on
                        other nodes. An instance is replaced only if another is the primary.
                      type: integer
                      default: 300
                      minimum: 0
                    keepVolumeSeconds:
                      description: >-
                        For how many seconds the volume of a diverged, damaged or lost instance is kept after it was
                        replaced.
                      type: integer
                      default: 86400
                      minimum: 0
                      maximum: 315360000
                inheritedMetadata:
                  description: >-
                    Labels and annotations for every object of this resource, pods and PVCs included. A change reaches
                    existing objects too. Where an object already has a key, its own value stays.
                  type: object
                  properties:
                    labels:
                      description: The labels to add.
                      type: object
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: >-
                            self.all(k,
                            k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                            && !k.matches('^[^/]{254}'))
                          message: write each key as NAME or DOMAIN/NAME, such as team or example.com/cost-center
                          messageExpression: >-
                            'the key "%s" is not valid: write NAME or DOMAIN/NAME, where NAME has at most 63 letters,
                            digits, hyphens, underscores and dots, and starts and ends with a letter or
                            digit'.format([self.filter(k,
                            !k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                            || k.matches('^[^/]{254}'))[0]])
                        - rule: >-
                            !self.exists(k, k.startsWith('rolecall.dev/') ||
                            k.matches('^app[.]kubernetes[.]io/(name|instance|component|managed-by)$') ||
                            k.matches('^(batch|apps|statefulset)[.]kubernetes[.]io/') || k in
                            ['controller-revision-hash', 'pod-template-hash', 'controller-uid', 'job-name'])
                          message: >-
                            remove the labels by which the operator and Kubernetes select objects, such as
                            app.kubernetes.io/instance
                          messageExpression: >-
                            'remove %s, because the operator or Kubernetes selects objects by it'.format([self.filter(k,
                            k.startsWith('rolecall.dev/') ||
                            k.matches('^app[.]kubernetes[.]io/(name|instance|component|managed-by)$') ||
                            k.matches('^(batch|apps|statefulset)[.]kubernetes[.]io/') || k in
                            ['controller-revision-hash', 'pod-template-hash', 'controller-uid', 'job-name'])[0]])
                      additionalProperties:
                        type: string
                        maxLength: 63
                        x-kubernetes-validations:
                          - rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                            message: >-
                              use only letters, digits, hyphens, underscores and dots, with a letter or digit at each
                              end, or make it an annotation
                            messageExpression: >-
                              '"%s" cannot be a label: use only letters, digits, hyphens, underscores and dots, with a
                              letter or digit at each end, or make it an annotation'.format([self])
                    annotations:
                      description: The annotations to add.
                      type: object
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: >-
                            self.all(k,
                            k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                            && !k.matches('^[^/]{254}'))
                          message: write each key as NAME or DOMAIN/NAME, such as team or example.com/cost-center
                          messageExpression: >-
                            'the key "%s" is not valid: write NAME or DOMAIN/NAME, where NAME has at most 63 letters,
                            digits, hyphens, underscores and dots, and starts and ends with a letter or
                            digit'.format([self.filter(k,
                            !k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                            || k.matches('^[^/]{254}'))[0]])
                        - rule: >-
                            !self.exists(k, k.matches('^(rolecall[.]dev|operator-sdk|helm[.]sh|meta[.]helm[.]sh)/') ||
                            k.matches('^(deployment|pv|volume|volume[.]beta)[.]kubernetes[.]io/') || k in
                            ['kubectl.kubernetes.io/last-applied-configuration', 'kubectl.kubernetes.io/restartedAt'])
                          message: >-
                            remove the annotations that control the operator, Helm or Kubernetes, such as
                            rolecall.dev/paused
                          messageExpression: >-
                            'remove %s, because it controls what the operator, Helm or Kubernetes does with an
                            object'.format([self.filter(k,
                            k.matches('^(rolecall[.]dev|operator-sdk|helm[.]sh|meta[.]helm[.]sh)/') ||
                            k.matches('^(deployment|pv|volume|volume[.]beta)[.]kubernetes[.]io/') || k in
                            ['kubectl.kubernetes.io/last-applied-configuration',
                            'kubectl.kubernetes.io/restartedAt'])[0]])
                      additionalProperties: {type: string, maxLength: 16384}
                podTemplate:
                  description: >-
                    Overrides that are merged into the pod template. Containers, env and volumes merge by name, mounts
                    by path and ports by number. Lists that Kubernetes does not merge are replaced. The server's
                    container is named `server`.
                  type: object
                  properties:
                    metadata:
                      description: Labels and annotations to add to each pod.
                      type: object
                      properties:
                        labels:
                          description: Labels to add to each pod.
                          type: object
                          additionalProperties: {type: string}
                        annotations:
                          description: Annotations to add to each pod.
                          type: object
                          additionalProperties: {type: string}
                    spec: {description: Any fields of a Kubernetes PodSpec., type: object, x-kubernetes-preserve-unknown-fields: true}
                backup:
                  description: >-
                    Where backups are stored, and when they are taken. Without interval or schedule, a backup is taken
                    only when you create a MySQLBackup.
                  type: object
                  x-kubernetes-validations:
                    - rule: "!(has(self.interval) && has(self.schedule))"
                      message: set either interval or schedule, not both
                    - rule: "!(has(self.pvc) && has(self.s3))"
                      message: set either pvc or s3, not both
                  properties:
                    interval:
                      description: The time from one backup to the next, such as 300s or 6h.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]+[hms])+$') && duration(self) >= duration('5s')
                          message: write 5s or more with its unit, such as 300s or 24h
                    schedule:
                      description: When to take backups, in cron format, such as "30 2 * * *" or "@daily".
                      type: string
                      maxLength: 128
                      x-kubernetes-validations:
                        - rule: self.matches('^(@(hourly|daily|weekly|monthly)|[^ ]+( +[^ ]+){4})$')
                          message: >-
                            write the five fields of cron, such as "30 2 * * *", or @hourly, @daily, @weekly or @monthly
                    timeZone: {description: "The time zone of the schedule, such as Europe/Paris. By default UTC.", type: string, maxLength: 64}
                    keep: {description: How many scheduled backups to keep., type: integer, default: 7, minimum: 1, maximum: 1000}
                    pvc:
                      description: >-
                        Store backups on a PVC. The PVC remains after the cluster is deleted, whatever its
                        deletionPolicy.
                      type: object
                      x-kubernetes-validations:
                        - rule: "!has(self.claimName) || !(has(self.size) || has(self.storageClassName))"
                          message: set either claimName, to use your own PVC, or size and storageClassName
                      properties:
                        size:
                          description: >-
                            The size of the PVC that the operator creates. By default, it is derived from the cluster's
                            spec.storage.size and spec.backup.keep.
                          type: string
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: self.matches('^[0-9]+([.][0-9]+)?[MGTP]i?$') && self.matches('[1-9]')
                              message: write a size above zero with its unit, such as 512Mi or 10Gi
                        storageClassName:
                          description: >-
                            The StorageClass of the PVC that the operator creates. It is used only when the PVC is
                            created.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        claimName:
                          description: The name of an existing PVC to use instead.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    s3:
                      description: A bucket in Amazon S3 or an S3-compatible service.
                      type: object
                      required: [bucket]
                      properties:
                        bucket:
                          description: The name of the bucket. It must already exist.
                          type: string
                          maxLength: 255
                          x-kubernetes-validations:
                            - rule: self.matches('^[A-Za-z0-9._-]+$')
                              message: write the name alone, without s3://, and put folders in prefix
                        prefix:
                          description: A folder in the bucket, such as backups/shop.
                          type: string
                          maxLength: 512
                          x-kubernetes-validations:
                            - rule: "!self.matches('(^|/)[.][.]?(/|$)|//|://')"
                              message: write folders with single slashes, and without . or ..
                        endpoint:
                          description: The URL of the S3 service. By default, Amazon S3.
                          type: string
                          maxLength: 512
                          x-kubernetes-validations:
                            - rule: self.matches('^https?://[^/@?# ]+(/[^?# ]*)?$')
                              message: write a URL such as https://s3.example.com, and put credentials in a Secret
                        region: {description: The bucket's region., type: string, maxLength: 64, pattern: "^[A-Za-z0-9-]+$"}
                        addressing:
                          description: Whether the bucket's name goes in the URL's path or in its host name.
                          type: string
                          enum: [path, virtual]
                        secretName:
                          description: >-
                            A Secret with the keys AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and, optionally,
                            AWS_SESSION_TOKEN.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        serviceAccountName:
                          description: >-
                            The ServiceAccount that the Job runs as. Without secretName, the Job uses that account's
                            cloud identity.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        caSecretName:
                          description: A Secret with the CA certificate of the S3 service, under the key ca.crt.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    encryption:
                      description: Encryption of the backup's files, in the age format.
                      type: object
                      required: [secretName]
                      properties:
                        secretName:
                          description: >-
                            A Secret with the output of age-keygen under the key `key`. Its first identity encrypts, and
                            any of its identities can decrypt.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    prove: {description: Whether to test each backup on a scratch server before it is published., type: boolean, default: false}
                    timeoutSeconds: {description: A backup that takes longer than this many seconds fails., type: integer, default: 3600, minimum: 1}
                    podTemplate:
                      description: >-
                        Overrides that are merged into the pod of every backup and restore Job. The main container is
                        named `job`.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                restoreFrom:
                  description: >-
                    The backup that a new cluster is restored from. It cannot be added later, and is refused if the
                    cluster's PVCs already hold other data.
                  type: object
                  x-kubernetes-validations:
                    - rule: "[has(self.backup), has(self.pvc), has(self.s3)].exists_one(given, given)"
                      message: set exactly one of backup, pvc and s3
                    - rule: "!(has(self.backup) && has(self.path))"
                      message: remove path, because a MySQLBackup already has its location
                    - rule: "!(has(self.backup) && has(self.database))"
                      message: remove database, because a MySQLBackup is restored whole
                  properties:
                    backup:
                      description: The name of a MySQLBackup in the same namespace.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    pvc:
                      description: The PVC that holds the backup.
                      type: object
                      required: [claimName]
                      properties:
                        claimName: {description: The name of the PVC., type: string, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"}
                    s3:
                      description: A bucket in Amazon S3 or an S3-compatible service.
                      type: object
                      required: [bucket]
                      properties:
                        bucket:
                          description: The name of the bucket. It must already exist.
                          type: string
                          maxLength: 255
                          x-kubernetes-validations:
                            - rule: self.matches('^[A-Za-z0-9._-]+$')
                              message: write the name alone, without s3://, and put folders in prefix
                        prefix:
                          description: A folder in the bucket, such as backups/shop.
                          type: string
                          maxLength: 512
                          x-kubernetes-validations:
                            - rule: "!self.matches('(^|/)[.][.]?(/|$)|//|://')"
                              message: write folders with single slashes, and without . or ..
                        endpoint:
                          description: The URL of the S3 service. By default, Amazon S3.
                          type: string
                          maxLength: 512
                          x-kubernetes-validations:
                            - rule: self.matches('^https?://[^/@?# ]+(/[^?# ]*)?$')
                              message: write a URL such as https://s3.example.com, and put credentials in a Secret
                        region: {description: The bucket's region., type: string, maxLength: 64, pattern: "^[A-Za-z0-9-]+$"}
                        addressing:
                          description: Whether the bucket's name goes in the URL's path or in its host name.
                          type: string
                          enum: [path, virtual]
                        secretName:
                          description: >-
                            A Secret with the keys AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and, optionally,
                            AWS_SESSION_TOKEN.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        serviceAccountName:
                          description: >-
                            The ServiceAccount that the Job runs as. Without secretName, the Job uses that account's
                            cloud identity.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        caSecretName:
                          description: A Secret with the CA certificate of the S3 service, under the key ca.crt.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    path:
                      description: >-
                        A path below the S3 prefix or on the PVC. It can be the folder of one backup, a folder of
                        backups from which the latest is used, or plain mysqldump files.
                      type: string
                      maxLength: 512
                      x-kubernetes-validations:
                        - rule: "!self.matches('(^|/)[.][.]?(/|$)|//|://')"
                          message: >-
                            write a path below the prefix or on the volume, with single slashes and without . or ..
                    encryption:
                      description: Encryption of the backup's files, in the age format.
                      type: object
                      required: [secretName]
                      properties:
                        secretName:
                          description: >-
                            A Secret with the output of age-keygen under the key `key`. Its first identity encrypts, and
                            any of its identities can decrypt.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    database:
                      description: >-
                        The database to load a mysqldump file into, if the file has no USE statement. By default, the
                        one that the file's header names.
                      type: string
                      minLength: 1
                      maxLength: 64
                      x-kubernetes-validations:
                        - rule: >-
                            !(self.lowerAscii() in ['mysql', 'sys', 'information_schema', 'performance_schema']) &&
                            !self.endsWith(' ')
                          message: name a database that is not one of MySQL's own, with no space at its end
                maintenanceWindow:
                  description: >-
                    When pods may be restarted for a planned change. By default, at any time. Healing never waits for
                    the window.
                  type: object
                  required: [schedule, duration]
                  properties:
                    schedule:
                      description: When the window opens, in cron format, such as "0 2 * * sat".
                      type: string
                      maxLength: 128
                      x-kubernetes-validations:
                        - rule: self.matches('^(@(hourly|daily|weekly|monthly)|[^ ]+( +[^ ]+){4})$')
                          message: write the five fields of cron, such as "0 2 * * sat"
                    duration:
                      description: How long the window stays open, such as 2h.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]+[hms])+$') && duration(self) >= duration('60s')
                          message: write a minute or more with its unit, such as 2h
                    timeZone: {description: "The time zone of the schedule, such as Europe/Paris. By default UTC.", type: string, maxLength: 64}
                deletionPolicy:
                  description: >-
                    What happens to the PVCs and Secrets when the MySQLCluster is deleted. Retain keeps them, and a new
                    MySQLCluster of the same name adopts them. Delete deletes them.
                  type: string
                  default: Retain
                  enum: [Retain, Delete]
            status:
              description: The state that the last run observed.
              type: object
              default: {observedGeneration: -1}
              properties:
                settled:
                  description: >-
                    The fields of the spec that trigger hooks, as they were when the cluster was last Ready. Hooks run
                    when the spec differs from this.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                hooksResume:
                  description: >-
                    The Unix time until which hooks are paused, because one of them ended a run early. 0 means until the
                    next run.
                  type: integer
                  format: int64
                stalledHook:
                  description: >-
                    With an after_stalled hook: when the cluster last became Stalled (`since`), and the calls of the
                    hook that have not passed yet (`due`).
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                lastSeen:
                  description: >-
                    The last known leaders and members, while the rest of the status lacks some. A later run compares
                    with this to find a failover, a replacement or a removal.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                begun:
                  description: >-
                    The operations in progress whose before hook has succeeded, each with the spec values that it is
                    heading for.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                binding:
                  description: Where clients find the address and the login, as the Service Binding specification asks.
                  type: object
                  properties:
                    name: {description: "The Secret NAME-connection, once it exists.", type: string}
                commands:
                  description: How `rolecall shell`, `restart`, `failover`, `backup` and `restore` work with this store.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                requests:
                  description: The answers to the annotations rolecall.dev/restart and rolecall.dev/failover.
                  type: object
                  properties:
                    restart:
                      description: The answer to rolecall.dev/restart.
                      type: object
                      properties:
                        request: {description: The value of the annotation that this answers., type: string}
                        phase: {description: "Running, Stalled, Completed, Refused or Failed. The last three are final.", type: string}
                        message: {description: "What is being done, or why not.", type: string}
                    failover:
                      description: The answer to rolecall.dev/failover.
                      type: object
                      properties:
                        request: {description: The value of the annotation that this answers., type: string}
                        phase: {description: "Running, Stalled, Completed, Refused or Failed. The last three are final.", type: string}
                        message: {description: "What is being done, or why not.", type: string}
                formed: {description: "Whether the cluster has ever taken writes. Once true, it never starts empty unasked.", type: boolean}
                version: {description: The versions that the running servers report., type: string}
                dataVersion: {description: The version that the primary runs., type: string}
                primary: {description: The pod that clients are sent to., type: string}
                instances: {description: The number of pods that exist., type: integer}
                readyInstances: {description: "The number of ready pods that are the primary, or in sync with it.", type: integer}
                acknowledgements: {description: For how many replicas a commit waits., type: integer}
                pods:
                  description: The cluster's pods.
                  type: array
                  items:
                    type: object
                    properties:
                      pod: {description: The name of the pod., type: string}
                      role: {description: "primary, replica, behind, diverged, cloning, or unknown if the server did not answer.", type: string}
                      id: {description: The server's UUID., type: string}
                      lagSeconds:
                        description: >-
                          How far a replica was behind at the last run. A lag that passes 5 s, or doubles, starts a run.
                        type: integer
                        format: int64
                      host: {description: The Kubernetes node that the pod runs on., type: string}
                      zone: {description: "The zone of that Kubernetes node, or its name if it has no zone.", type: string}
                slowStatements:
                  description: >-
                    The statements with the slowest executions on any server since it started, without their values.
                  type: array
                  items:
                    type: object
                    properties:
                      text: {description: "The first 300 characters, with a question mark for each value.", type: string}
                      milliseconds: {description: "How long its slowest execution took, rounded to one digit.", type: integer, format: int64}
                      database: {description: The default database of its connection., type: string}
                      digest: {description: Its DIGEST in the performance schema., type: string}
                upgrade:
                  description: The state of the latest upgrade.
                  type: object
                  properties:
                    phase: {description: "Blocked, BackingUp, Rolling, Failed, Completed or Undone.", type: string}
                    from: {description: The version that it started from., type: string}
                    to: {description: The version that it leads to., type: string}
                    backup: {description: The MySQLBackup that was taken before it., type: string}
                import:
                  description: The state of spec.importFrom.
                  type: object
                  properties:
                    source: {description: The host and port of the source., type: string}
                    phase: {description: "Copying, Following, Disconnected, or Completed after the cut-over.", type: string}
                    lagSeconds: {description: How far the primary was behind the source at the last run., type: integer, format: int64}
                keptVolumes:
                  description: The PVCs of replaced instances.
                  type: array
                  items:
                    type: object
                    properties:
                      name: {description: The name of the PVC., type: string}
                      until: {description: "When it is deleted. Without this, it stays.", type: string, format: date-time}
                      reason: {description: Why its instance was replaced., type: string}
                volumeSize: {description: "With spec.storage.maxSize, the size that the operator asks for each volume to have.", type: string}
                prometheusObjects: {description: Whether the operator has created a PodMonitor and a PrometheusRule., type: boolean}
                backup:
                  description: The state of the backup schedule, and the latest successful backup.
                  type: object
                  properties:
                    since: {description: When the schedule was first set., type: string, format: date-time}
                    lastDue: {description: When the last scheduled backup was due., type: string, format: date-time}
                    next: {description: When the next scheduled backup is due., type: string, format: date-time}
                    lastGood: {description: The name of the latest successful MySQLBackup., type: string}
                    lastGoodTime: {description: The time of the latest successful backup., type: string, format: date-time}
                restore:
                  description: The state of the latest restore.
                  type: object
                  properties:
                    id: {description: The ID of the restore request., type: string}
                    phase: {description: "Running, Growing, Completed or Failed.", type: string}
                    message: {description: "What the restore is doing, or why it failed.", type: string}
                    location: {description: The location of the restored backup., type: string}
                    keys: {description: The number of rows that were restored., type: integer, format: int64}
                    keepOldVolumes: {description: Whether the PVCs that the restore replaced are kept., type: boolean}
                observedGeneration: {description: The generation that this status describes., type: integer, format: int64}
                conditions:
                  description: The conditions Ready, Available, BackupHealthy, Reconciling and Stalled.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {description: The name of the condition., type: string}
                      status:
                        description: Whether the condition holds.
                        type: string
                        enum: ["True", "False", Unknown]
                      reason: {description: "Why, as one CamelCase word.", type: string}
                      message: {description: "The details, and what to do.", type: string}
                      lastTransitionTime: {description: When the condition's status last changed., type: string, format: date-time}
                      observedGeneration: {description: The generation that the condition describes., type: integer, format: int64}

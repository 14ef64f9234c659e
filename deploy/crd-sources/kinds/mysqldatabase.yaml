---
kind: MySQLDatabase
plural: mysqldatabases
category: resource
abilities: ""
columns:
  - Cluster
  - {name: Database, type: string, jsonPath: .status.database}
  - Ready
  - Reason
  - Age
  - Message
schema:
  description: A database in a MySQLCluster, a user with rights on only that database, and the Secret NAME-connection for an application.
  required: [spec]
  x-kubernetes-validations:
    - rule: size(self.metadata.name) <= 63
      message: metadata.name may have at most 63 characters, because it is used as a label
    - rule: self.metadata.name != self.spec.cluster
      message: >-
        metadata.name must differ from spec.cluster, because the cluster has the Secret NAME-connection. Choose another name, and put
        this one in spec.database
    - rule: has(self.spec.database) || !self.metadata.name.matches('^(mysql|sys|(information|performance)[-.]schema|all)$')
      message: metadata.name would give a database name that is reserved. Set spec.database
    - rule: has(self.spec.user) || !self.metadata.name.matches('^(root$|rolecall[-.])')
      message: metadata.name would give a user name that is reserved. Set spec.user
  properties:
    spec:
      description: The cluster, the names and the password.
      required: [cluster]
      x-kubernetes-validations:
        - rule: "has(self.database) ? has(oldSelf.database) && self.database == oldSelf.database : !has(oldSelf.database)"
          fieldPath: .database
          message: cannot change, because MySQL cannot rename a database; create another MySQLDatabase
        - rule: "has(self.user) ? has(oldSelf.user) && self.user == oldSelf.user : !has(oldSelf.user)"
          fieldPath: .user
          message: cannot change; delete this MySQLDatabase with the deletionPolicy Retain, and create it again
      properties:
        cluster:
          description: The name of the MySQLCluster, in the same namespace. It need not exist yet.
          type: string
          maxLength: 40
          pattern: ^[a-z][a-z0-9-]*$
          x-kubernetes-validations:
            - rule: self == oldSelf
              message: cannot change, because the data would stay behind; create another MySQLDatabase
        database:
          description: >-
            The name of the database. By default the resource's name, with an underscore for each hyphen and dot. If the database exists,
            it is adopted.
          type: string
          maxLength: 64
          x-kubernetes-validations:
            - rule: self.matches('^[A-Za-z0-9_$-]+$')
              message: use only letters, digits, underscores, hyphens and dollar signs
            - rule: "!(self.lowerAscii() in ['mysql', 'sys', 'information_schema', 'performance_schema', 'all'])"
              message: this name is reserved; choose another
            - rule: size(self.replace('_', '__')) <= 64
              message: may have at most 64 characters, and an underscore counts twice because a GRANT must escape it
        user:
          description: >-
            The name of the user. By default the resource's name, with an underscore for each hyphen and dot. A name of over 32 characters
            is shortened, and ends in a hash.
          type: string
          maxLength: 32
          x-kubernetes-validations:
            - rule: self.matches('^[A-Za-z0-9_.-]+$')
              message: use only letters, digits, underscores, hyphens and dots
            - rule: "!self.matches('^(root$|rolecall_|mysql[.])')"
              message: root and the names that start with rolecall_ or mysql. are reserved; choose another
        characterSet:
          description: The default character set of new tables, such as utf8mb4. Without this and collation, a new database gets the server's.
          type: string
          maxLength: 64
          pattern: ^[a-z0-9]+$
        collation:
          description: The default collation of new tables, such as utf8mb4_bin. By default that of the character set.
          type: string
          maxLength: 64
          pattern: ^[a-z0-9_]+$
        auth:
          description: The user's password.
          type: object
          default: {}
          properties:
            secretName:
              $use: object-name
              description: >-
                The Secret with the password, under the key `password`. By default NAME-password, which is generated if it does not exist.
                To rotate the password, edit the Secret.
            overlapSeconds: {description: For how many seconds the old password keeps working after a rotation., type: integer, default: 600, minimum: 0}
        deletionPolicy:
          description: >-
            What deleting this resource does. Retain locks the user, and keeps the data and the Secrets. Delete drops the database and the
            user, unless the database was adopted.
          type: string
          enum: [Retain, Delete]
          default: Retain
        inheritedMetadata: {$use: inherited-metadata}
    status:
      properties:
        database: {description: The name of the database., type: string}
        user: {description: The name of the user., type: string}
        origin: {description: "Created, or Adopted if the database was there first. An adopted database is never dropped.", type: string}
        binding:
          description: The Secret for applications, as the Service Binding specification names it.
          type: object
          properties:
            name: {description: The name of the Secret., type: string}

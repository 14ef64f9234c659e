---
# An S3 bucket, as the destination or the source of a backup.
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
  secretName: {$use: object-name, description: "A Secret with the keys AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and, optionally, AWS_SESSION_TOKEN."}
  serviceAccountName:
    $use: object-name
    description: >-
      The ServiceAccount that the Job runs as. Without secretName, the Job uses that account's cloud identity.
  caSecretName: {$use: object-name, description: "A Secret with the CA certificate of the S3 service, under the key ca.crt."}

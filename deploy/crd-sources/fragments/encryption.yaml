---
# The key that encrypts or decrypts a backup's files.
description: Encryption of the backup's files, in the age format.
type: object
required: [secretName]
properties:
  secretName:
    $use: object-name
    description: >-
      A Secret with the output of age-keygen under the key `key`. Its first identity encrypts, and any of its identities
      can decrypt.

---
- name: Verify
  hosts: localhost
  gather_facts: false
  vars:
    status: >-
      {{ lookup('kubernetes.core.k8s', api_version='rolecall.dev/v1alpha1', kind='RedisBackup',
                namespace=scenario_namespace, resource_name='first').status }}
    reader:
      spec:
        volumes: [{name: backups, persistentVolumeClaim: {claimName: cache-redis-backups}}]
        containers:
          - name: reader
            image: redis:8.8.0
            workingDir: /backups/{{ status.source.path }}
            command: [sh, -ec, "for file in *.rdb; do redis-check-rdb $file; done; sha256sum *.rdb | sha256sum"]
            volumeMounts: [{name: backups, mountPath: /backups}]
  tasks:
    - name: Check the backup's files with redis-check-rdb
      ansible.builtin.command:
        argv: [kubectl, "--namespace={{ scenario_namespace }}", run, reader, --image=redis:8.8.0, --restart=Never,
               --attach, --rm, "--overrides={{ reader | to_json }}"]
      register: __reader
      changed_when: false

    - name: Assert that the files are valid and match the reported checksum
      ansible.builtin.assert:
        that:
          - __reader.stdout.count('RDB looks OK') >= 3
          - status.checksum.removeprefix('sha256:') in __reader.stdout

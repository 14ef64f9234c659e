---
# The part of the OLM bundle's ClusterServiceVersion that is written by hand. `python -m scripts.release olm` adds the
# version, the CRDs, the permissions, the Deployment, the images and the examples, from the files that kustomize uses.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    capabilities: Full Lifecycle
    categories: Database,Application Runtime,Monitoring
    description: Operates Redis, Valkey, etcd, MySQL, Prometheus and applications, with runbooks that are Ansible roles
    operatorframework.io/suggested-namespace: rolecall-system
    operators.operatorframework.io/internal-objects: '["runlogs.rolecall.dev", "etcdbackupvolumes.rolecall.dev", "redisbackupvolumes.rolecall.dev"]'
  labels:
    operatorframework.io/arch.amd64: supported
    operatorframework.io/arch.arm64: supported
    operatorframework.io/os.linux: supported
spec:
  displayName: rolecall
  description: |
    rolecall creates, heals, scales, upgrades, backs up and restores Redis, Valkey, etcd and MySQL clusters. It also runs
    Prometheus servers, applications and Helm charts. Each of its runbooks is an Ansible role that you can read and change.

    A bundle cannot hold the admission policy that protects rolecall's CRDs, and so your stores, from deletion.
    Apply `deploy/crds/guard/policy.yaml` from rolecall's source once.
  keywords: [ansible, redis, valkey, etcd, prometheus, helm, backup]
  maturity: alpha
  minKubeVersion: 1.30.0  # for the preStop hook of etcd's pods
  provider: {name: The rolecall maintainers}
  installModes:
    - {type: OwnNamespace, supported: true}
    - {type: SingleNamespace, supported: true}
    - {type: MultiNamespace, supported: true}
    - {type: AllNamespaces, supported: true}

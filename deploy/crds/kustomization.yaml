---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  # Start of what `python -m scripts.crds` generates.
  - app.yaml
  - chartrelease.yaml
  - etcdbackup.yaml
  - etcdbackupvolume.yaml
  - etcdcluster.yaml
  - etcdrestore.yaml
  - mysqlbackup.yaml
  - mysqlbackupvolume.yaml
  - mysqlcluster.yaml
  - mysqldatabase.yaml
  - mysqlrestore.yaml
  - prometheus.yaml
  - redis.yaml
  - redisbackup.yaml
  - redisbackupvolume.yaml
  - rediscluster.yaml
  - redisrestore.yaml
  - stack.yaml
  # End of what it generates.
  - ../runlog
  - guard/policy.yaml

---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - app.yaml
  - chartrelease.yaml
  - etcdbackup.yaml
  - etcdcluster.yaml
  - etcdrestore.yaml
  - prometheus.yaml
  - redisbackup.yaml
  - rediscluster.yaml
  - stack.yaml
  - ../runlog
  - guard/policy.yaml

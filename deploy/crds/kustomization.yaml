---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [app.yaml, etcdbackup.yaml, etcdcluster.yaml, etcdrestore.yaml, redisbackup.yaml, rediscluster.yaml, ../runlog]

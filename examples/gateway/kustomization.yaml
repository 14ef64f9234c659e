---
# The project's files go into a ConfigMap, so that rolecall's own image can run them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deploy/crds/route.yaml, deploy/gateway.yaml]
configMapGenerator:
  - name: gateway-project
    files:
      - watches.yaml
      - filters.py=roles/gateway/filter_plugins/gateway.py
      - roles/gateway/tasks/certificates.yml
      - roles/gateway/tasks/main.yml
      - roles/gateway/tasks/reload.yml
      - roles/gateway/templates/nginx.conf.j2
      - vars.yml=roles/gateway/vars/main.yml

- group: example.com
  version: v1
  kind: Portal
  playbook: playbooks/portal.yml
  snakeCaseParameters: false
  watchDependentResources: false

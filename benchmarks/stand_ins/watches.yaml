---
- group: bench.rolecall.dev
  version: v1
  kind: StandIn
  profile: native
  confined: true
  specVariables: false
  blacklist: [{version: v1, kind: Event}]
  vars: {cr: "{{ _bench_rolecall_dev_standin_spec.store }}"}
  playbook: playbook.yml
  reconcilePeriod: 1m
  reconcilePeriodWithChecks: 4h

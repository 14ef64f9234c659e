---
# What `rolecall images` lists for a Redis. docs/internals/new-store.md explains the keys.
programs: {redis: {engine: redis}, valkey: {engine: valkey}}
example: {monitoring: {enabled: true}}
images:
  - default: "{{ redis_repositories[cr.spec.engine] }}:{{ cr.spec.version }}"
    replaced_by: "{{ cr.spec.image | default('') }}"
  - default: "{{ redis_exporter_image }}"
    replaced_by: "{{ cr.spec.monitoring.image | default('') }}"
    when: cr.spec.monitoring.enabled

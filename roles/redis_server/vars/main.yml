---
# What the kinds RedisCluster and Redis share. The role of each lists this one under `dependencies`, and sets:
#
#   redis_server_shape               how many groups of pods the spec asks for, and how many pods each has
#   redis_server_wanted_layout       the `pods` and the volume `size` of each StatefulSet, and in a cluster its `shard`
#   redis_server_sample_labels       the labels that a pod has besides store_labels
#   redis_server_needed_names        a line for each object that the store needs: its API version, kind and name
#   redis_server_more_spec_errors    the errors in the fields that only this kind has
#   redis_server_replication_users   the ACL users with which replicas log in
#   redis_server_service_names       the Services, and
#   redis_server_external_addresses  the addresses outside Kubernetes, that the certificate must name
#   redis_server_manifests           the ConfigMap, the Services and the disruption budget
#   redis_server_wants_policy        whether the store has a NetworkPolicy, and
#   redis_server_public_ports        the ports that it may open to other pods
#   redis_server_status_without_servers  the fields of its status that describe servers, as they are when there are none
#   redis_server_default_config, _repositories, _exporter_image, _exporter_limits, _domain, _memory_share and
#   _readiness_probe                 its defaults of these names
#
# A task file that must end the run sets redis_server_ends_run, because `meta: end_role` would end only this role.

# How the modules log in.
redis_server_login:
  namespace: "{{ cr.metadata.namespace }}"
  username: rolecall-operator
  password: "{{ store_system_secret_desired['operator-password'] }}"
  ca: "{{ __redis_server_ca_bundle if cr.spec.tls.enabled else omit }}"
__redis_server_ca_bundle: >-
  {{ store_system_secret_desired[store_system_secret_desired['tls-current'] ~ '-ca.crt'] ~ store_system_secret_desired['tls-previous-ca.crt'] }}
# A NetworkPolicy can admit the operator only if it runs in a pod. Otherwise use port-forward, which no policy blocks.
redis_server_network_env: >-
  {{ {'ROLECALL_POD_NETWORK': 'port-forward'} if redis_server_ingress_restricted and not lookup('ansible.builtin.env', 'KUBERNETES_SERVICE_HOST') else {} }}

# For the descriptor's `connection`.
redis_server_client_password: "{{ __redis_server_passwords.default | default('') }}"
# For `rolecall shell`. The password stays out of the command line, which the API server may log.
redis_server_client:
  - sh
  - -c
  - REDISCLI_AUTH=$(cat /run/rolecall/operator-password) exec "$ENGINE-cli" $CLI_OPTIONS --user rolecall-operator -e "$@"
  - sh

# For the disruption budget. A drain must not end with the only copy of some data on the node, which may be deleted next.
redis_server_max_unavailable: >-
  {{ 0 if 1 in store_statefulsets | map(attribute='spec.replicas')
          and (store_cordons.local if store_cordons is defined else 0 in store_pdbs | map(attribute='spec.maxUnavailable', default=1))
     else 1 }}

# How many databases the servers are to have. 0 if the setting is no number, which the servers then refuse.
redis_server_databases: >-
  {{ (__redis_server_config.databases | default(16) if cr.kind == 'Redis' else __redis_server_config['cluster-databases'] | default(1)) | int }}
__redis_server_config: "{{ redis_server_default_config | combine(cr.spec.config | default({})) }}"

redis_server_pod_domain: "{{ cr.metadata.name }}-redis-nodes.{{ cr.metadata.namespace }}.svc.{{ redis_server_domain }}"
__redis_server_certificate: >-
  {{ store_secrets[cr.spec.tls.secretName] | default({}) if 'secretName' in cr.spec.tls else certificates_issued[cr.metadata.name ~ '-tls'] }}

__redis_server_own_users:
  - {name: default, rules: "~* &* +@all"}  # without this entry, anyone could log in as default
  - {name: rolecall-operator, rules: "~* &* +@all"}
  - {name: rolecall-exporter, rules: "-@all +ping +info +client|setname +cluster|info +latency +slowlog"}

redis_server_software:
  engine: "{{ cr.spec.engine }}"
  version: "{{ cr.spec.version }}"
  image: "{{ cr.spec.image | default(redis_server_repositories[cr.spec.engine] ~ ':' ~ cr.spec.version) }}"
# Merged into the pod template of statefulsets.yml.j2. spec.podTemplate is merged after this.
__redis_server_pod_from_spec:
  spec:
    containers:
      - name: server
        image: "{{ redis_server_software.image }}"
        resources: "{{ cr.spec.resources }}"
# Only what comes before override_pod is in the template's checksum. A change in the rest restarts no pod.
redis_server_desired_statefulsets: >-
  {{ lookup('ansible.builtin.template', 'statefulsets.yml.j2') | rolecall.ops.from_manifests
     | map('rolecall.ops.override_pod', __redis_server_pod_from_spec, cr.spec.podTemplate | default({}))
     | map('rolecall.ops.redis_with_default_maxmemory', redis_server_memory_share)
     | map('rolecall.ops.replace_probe', 'server', redis_server_readiness_probe, cr.spec.podTemplate | default({}))
     | map('rolecall.ops.limit_sidecar', 'exporter', redis_server_exporter_limits)
     | map('rolecall.ops.fit_pod', rolecall_cluster | default({}),
           ([] if 'image' in cr.spec else [redis_server_software.image]) + ([] if 'image' in cr.spec.monitoring else [redis_server_exporter_image]),
           cr.spec.podTemplate | default({}), store_pods)
     | map('rolecall.ops.redis_on_volumes', redis_server_volume_name)
     | list }}

# The fact `restore` of the view.
redis_server_restore_stage: >-
  {{ 'none' if not redis_server_pending_restore
     else ('loaded' if store_record.restore.id | default('') == store_record.replacing.id else 'loading') if 'replacing' in store_record
     else 'loaded' if store_record.restore.phase | default('') == 'Completed'
     else 'loading' if 'restoreFrom' in cr.spec
     else 'abandoned' }}
# Whether the Services must select no pod, so that no client sees partial data.
redis_server_is_closed: "{{ 'replacing' in store_record or ('restoreFrom' in cr.spec and redis_server_pending_restore is truthy) }}"
# A RedisRestore creates the StatefulSets anew, so it needs a valid spec. It may go to a version that cannot load the old data.
redis_server_may_restore: >-
  {{ redis_restore.request is mapping and store_apply_failed is not defined and not cr.spec | rolecall.ops.redis_version_problems(none)
     and store_spec_errors == cr.spec | rolecall.ops.redis_version_problems(store_record.dataVersion | default(none)) }}
__redis_server_restore_objects:
  restores: "{{ __redis_server_restores }}"
  statefulsets: "{{ store_statefulsets }}"
  pods: "{{ store_pods }}"
  pvcs: "{{ store_all_pvcs }}"
  jobs: "{{ __redis_server_jobs[0] | default([]) }}"
  job_pods: "{{ __redis_server_jobs[1] | default([]) }}"

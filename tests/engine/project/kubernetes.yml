# kubernetes.core. Tasks named "Stock: ..." are expected to leave the fast path, and no others.
- hosts: localhost
  gather_facts: false
  collections: [kubernetes.core]
  module_defaults:
    group/kubernetes.core.k8s: {namespace: "{{ ns }}"}
  vars:
    numbers: [1]
    map: {apiVersion: v1, kind: ConfigMap, metadata: {name: plain}, data: {a: "1"}}
    deployment:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: d}
      spec:
        selector: {matchLabels: {a: b}}
        template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: "nginx:1.30.0"}]}}
    group: "{{ ns }}.example.com"
    crd:
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: "gadgets.{{ group }}"}
      spec:
        group: "{{ group }}"
        scope: Namespaced
        names: {kind: Gadget, plural: gadgets}
        versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
  tasks:
    - {name: Check mode, k8s: {definition: "{{ map }}"}, check_mode: true}
    - {name: Not created, k8s_info: {kind: ConfigMap, name: plain}}
    - {name: Create, kubernetes.core.k8s: {definition: "{{ map }}"}}
    - {name: Diff, k8s: {definition: "{{ map | combine({'data': {'a': '2'}}) }}", hidden_fields: [metadata.managedFields]}, diff: true}
    - {name: Apply, k8s: {definition: "{{ map }}", apply: true, server_side_apply: {field_manager: t, force_conflicts: true}}}
    - {name: Template, k8s: {template: map.yml.j2}}
    - {name: After the template, debug: {var: numbers}}
    - {name: Template lookup, k8s: {definition: "{{ lookup('template', 'map.yml.j2') | from_yaml }}"}}
    - {name: Lookup, debug: {msg: "{{ query('kubernetes.core.k8s', kind='ConfigMap', namespace=ns, resource_name='plain') }}"}}
    - {name: Version, debug: {msg: "{{ lookup('kubernetes.core.k8s', cluster_info='version').kubernetes.gitVersion }}"}}
    - {name: Cluster, k8s_cluster_info: {invalidate_cache: false}, register: info, no_log: true, module_defaults: {group/kubernetes.core.k8s: {}}}
    - {name: What it has, debug: {msg: ["{{ info.version }}", "{{ info.apis['apps/v1'] }}"]}}
    - {name: Hidden, k8s: {definition: {kind: Secret, metadata: {name: s}, stringData: {a: "{{ 'SEC' ~ 'RET' }}"}}}, no_log: true}
    - {name: Secret argument, k8s_info: {kind: ConfigMap, name: plain, api_key: "{{ 'SEC' ~ 'RET' }}"}, ignore_errors: true}
    - {name: Another cluster, k8s_info: {kind: ConfigMap, name: plain, host: "https://127.0.0.1:1", api_key: other-key}, register: other, failed_when: other.resources is defined, no_log: true}
    - {name: As someone else, k8s_info: {kind: ConfigMap, name: plain}, environment: {K8S_AUTH_IMPERSONATE_USER: nobody}, ignore_errors: true}
    - {name: Dot in a name, k8s_info: {kind: ConfigMap, name: ./plain}}
    - {name: Loop, k8s_info: {kind: ConfigMap, name: "{{ item }}"}, loop: [plain, missing]}
    - {name: Until, k8s_info: {kind: ConfigMap, name: missing}, register: found, until: found.resources | length > 0, retries: 1, delay: 0, ignore_errors: true}
    - {name: Refused, k8s: {definition: "{{ map | combine({'metadata': {'name': 'BAD_'}}) }}"}, ignore_errors: true}
    - {name: Patch, k8s_json_patch: {kind: ConfigMap, namespace: "{{ ns }}", name: plain, patch: [{op: add, path: /data/b, value: x}]}}
    - {name: Role, include_role: {name: inner}, vars: {inner_value: given}}
    - {name: "Stock: timeout", k8s_info: {kind: ConfigMap, name: plain}, timeout: 100}
    - {name: No such kind yet, k8s_info: {api_version: "{{ group }}/v1", kind: Gadget}}
    - {name: CRD, k8s: {definition: "{{ crd }}", wait: true, wait_sleep: 1, wait_condition: {type: Established}}, no_log: true}
    - {name: New kind, k8s: {definition: {apiVersion: "{{ group }}/v1", kind: Gadget, metadata: {name: g}}}}
    - {name: Remove the CRD, k8s: {definition: "{{ crd }}", state: absent}, no_log: true}
    - {name: Deployment, k8s: {definition: "{{ deployment }}"}, no_log: true}
    - {name: Scale, k8s_scale: {api_version: apps/v1, kind: Deployment, name: d, replicas: 0, wait: false}, no_log: true}
    - {name: Exec, k8s_exec: {pod: target, command: echo hello}}
    - {name: Log, k8s_log: {name: target}}
    - {name: Delete, k8s: {definition: "{{ map }}", state: absent}}

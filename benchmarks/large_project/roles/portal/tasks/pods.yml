- name: Merge the resources of the web container
  set_fact:
    merged_web_resources: "{{ default_resources.web | combine(web_resources, recursive=True) }}"

- name: Merge the resources of the worker container
  set_fact:
    merged_worker_resources: "{{ default_resources.worker | combine(worker_resources, recursive=True) }}"

- name: Merge the resources of the proxy container
  set_fact:
    merged_proxy_resources: "{{ default_resources.proxy | combine(proxy_resources, recursive=True) }}"

- name: Merge the resources of the cache container
  set_fact:
    merged_cache_resources: "{{ default_resources.cache | combine(cache_resources, recursive=True) }}"

- name: Merge the resources of the init container
  set_fact:
    merged_init_resources: "{{ default_resources.init | combine(init_resources, recursive=True) }}"

- name: Merge the security context
  set_fact:
    pod_security_context: "{{ default_security_context | combine(security_context, recursive=True) }}"

- name: Choose a user outside OpenShift
  set_fact:
    pod_security_context: "{{ {'runAsUser': 1000, 'fsGroup': 1000} | combine(pod_security_context) }}"
  when: not is_openshift | bool

- name: Merge the annotations
  set_fact:
    merged_pod_annotations: "{{ pod_annotations | combine(checksums) }}"

- name: Ask for metrics to be scraped
  set_fact:
    merged_pod_annotations: "{{ merged_pod_annotations | combine({'prometheus.io/port': ports.metrics | string}) }}"
  when: metrics | bool

- name: Build the environment
  set_fact:
    common_env: "{{ lookup('template', 'parts/env.yml.j2') | from_yaml + extra_env }}"

- name: Pass on the operator's proxy settings
  set_fact:
    common_env: "{{ common_env + [{'name': item, 'value': lookup('env', 'PORTAL_' ~ item)}] }}"
  loop:
    - HTTP_PROXY
    - HTTPS_PROXY
    - NO_PROXY
  when: lookup('env', 'PORTAL_' ~ item) | length > 0

- name: Place the web pods
  set_fact:
    web_placement:
      nodeSelector: "{{ web_node_selector | default(node_selector, true) | from_yaml or {} }}"
      tolerations: "{{ web_tolerations | default(tolerations, true) | from_yaml or [] }}"

- name: Place the worker pods
  set_fact:
    worker_placement:
      nodeSelector: "{{ worker_node_selector | default(node_selector, true) | from_yaml or {} }}"
      tolerations: "{{ worker_tolerations | default(tolerations, true) | from_yaml or [] }}"

- name: Spread the web pods over the nodes
  set_fact:
    web_placement: "{{ web_placement | combine({'topologySpreadConstraints': topology_spread or [spread]}) }}"
  vars:
    spread:
      maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      labelSelector: {matchLabels: "{{ selectors.web }}"}

- name: Add the affinity
  set_fact:
    web_placement: "{{ web_placement | combine({'affinity': affinity}) }}"
    worker_placement: "{{ worker_placement | combine({'affinity': affinity}) }}"
  when: affinity | length > 0

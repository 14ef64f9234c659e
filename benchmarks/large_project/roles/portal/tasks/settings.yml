- name: Work out the address
  set_fact:
    public_url: "{{ 'https' if ingress_tls_secret else 'http' }}://{{ hostname | default(app_name ~ '.' ~ app_namespace ~ '.svc', true) }}{{ url_prefix }}"

- name: List the allowed hosts
  set_fact:
    allowed_hosts: "{{ ([hostname, app_name, app_name ~ '.' ~ app_namespace ~ '.svc'] + ingress_extra_hosts) | select | unique | list }}"

- name: Merge the features
  set_fact:
    merged_features: "{{ default_features | combine(features) }}"

- name: Start from the default settings
  set_fact:
    settings: "{{ default_settings | combine({'public_url': public_url, 'allowed_hosts': allowed_hosts, 'log_level': log_level}) }}"

- name: Add the integrations
  set_fact:
    settings: "{{ settings | combine(ldap_settings | default({}), smtp_settings | default({})) }}"

- name: Allow cookies without TLS
  set_fact:
    settings: "{{ settings | combine({'secure_cookies': false}) }}"
  when: ingress_tls_secret | length == 0

- name: Add the search settings
  set_fact:
    settings: "{{ settings | combine({'search': {'backend': 'database', 'language': 'english'}}, recursive=True) }}"
  when: merged_features.search

- name: Add the extra settings
  set_fact:
    settings: "{{ settings | combine({item.name: item.value}) }}"
  loop: "{{ extra_settings }}"

- name: Fill in the queues
  set_fact:
    queues: "{{ queues | default([]) + [default_queue | combine(item)] }}"
  loop: "{{ worker_queues }}"

- name: Count the database connections
  set_fact:
    connections_needed: "{{ web_replicas | int * web_processes | int + worker_replicas | int * (queues | map(attribute='concurrency') | sum) }}"

- name: Warn of too few connections
  debug:
    msg: "The pods may open {{ connections_needed }} connections, which is more than the database allows."
  when:
    - database_is_managed | bool
    - connections_needed | int > merged_database_parameters.max_connections | int

- name: Note the checksums of the configuration
  set_fact:
    checksums: "{{ checksums | default({}) | combine({'checksum/' ~ item | basename: lookup('template', item ~ '.yml.j2') | hash('sha1')}) }}"
  loop:
    - config/settings
    - config/proxy
    - secrets/credentials
  no_log: "{{ no_log }}"

- name: Add the checksum of the certificates
  set_fact:
    checksums: "{{ checksums | combine({'checksum/ca-bundle': ca_bundle_checksum}) }}"
  when: ca_bundle_checksum is defined

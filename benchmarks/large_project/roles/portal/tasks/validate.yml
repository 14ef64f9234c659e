- name: Check the name
  assert:
    that:
      - app_name is match('^[a-z][-a-z0-9]*$')
      - app_name | length <= 40
    fail_msg: "The name must be a DNS label of at most 40 characters."
    quiet: true

- name: Check the kind of ingress
  assert:
    that:
      - ingress_type | lower in ['none', 'ingress', 'route']
    fail_msg: "ingress_type must be none, ingress or route."
    quiet: true

- name: Refuse a route outside OpenShift
  fail:
    msg: "A route needs OpenShift."
  when:
    - ingress_type | lower == 'route'
    - not is_openshift | bool

- name: Refuse an ingress without a host
  fail:
    msg: "An ingress needs a hostname."
  when:
    - ingress_type | lower == 'ingress'
    - hostname | length == 0

- name: Check the queues
  assert:
    that:
      - item.name is defined
      - item.concurrency | default(1) | int > 0
    fail_msg: "Each queue needs a name and a concurrency above 0."
    quiet: true
  loop: "{{ worker_queues }}"

- name: Check the features
  assert:
    that:
      - features.keys() | difference(default_features.keys()) | length == 0
    fail_msg: "The features are {{ default_features | join(', ') }}."
    quiet: true

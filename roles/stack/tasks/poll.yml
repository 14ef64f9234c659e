---
- name: poll | See whether the operator's admin allows the address
  ansible.builtin.set_fact:
    __stack_polled:
      problem: "{{ cr.spec.updates.url | rolecall.ops.address_problem(stack_allowed_urls, 'spec.updates.url') }}"

- name: poll | Fetch the release
  ansible.builtin.uri:
    url: "{{ cr.spec.updates.url }}"
    follow_redirects: none  # which could lead to an address that is not allowed
    use_netrc: false
    return_content: true
    timeout: 10
  when: __stack_polled.problem | length == 0
  register: __stack_fetched
  failed_when: false
  check_mode: false

- name: poll | Keep its text, or why there is none
  ansible.builtin.set_fact:
    __stack_polled: >-
      {{ {'text': __stack_fetched.content} if __stack_fetched.status | default(0) == 200
         else {'problem': 'spec.updates.url: ' ~ __stack_fetched.msg | default('no answer')} }}
  when: __stack_polled.problem | length == 0

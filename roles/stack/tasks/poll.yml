---
- name: poll | Check that the URL is allowed
  ansible.builtin.set_fact:
    __stack_polled:
      problem: "{{ cr.spec.updates.url | rolecall.ops.address_problem(stack_allowed_urls, 'spec.updates.url') }}"

- name: poll | Fetch the release
  ansible.builtin.uri:
    url: "{{ cr.spec.updates.url }}"
    follow_redirects: none  # a redirect could lead to a URL that is not allowed
    use_netrc: false
    return_content: true
    timeout: 10
  when: __stack_polled.problem | length == 0
  register: __stack_fetched
  failed_when: false
  check_mode: false

- name: poll | Keep the release's text, or the error
  ansible.builtin.set_fact:
    __stack_polled: >-
      {{ {'text': __stack_fetched.content} if __stack_fetched.status | default(0) == 200
         else {'problem': 'spec.updates.url: ' ~ __stack_fetched.msg | default('no answer')} }}
  when: __stack_polled.problem | length == 0

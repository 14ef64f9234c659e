---
stack_allowed_urls: "{{ lookup('ansible.builtin.env', 'ROLECALL_ALLOWED_URLS').split(',') }}"

---
# The default is the name under which the sandbox has it. No registry on the internet answers to that.
backup_image: "{{ lookup('ansible.builtin.env', 'ROLECALL_IMAGE') or 'localhost/rolecall:latest' }}"

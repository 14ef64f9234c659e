---
# Each file is named after its checksum, so the files of the running configuration are never overwritten.
- name: reload | Write the certificates
  ansible.builtin.copy:
    content: "{{ item.value }}"
    dest: "{{ __gateway_folder }}/{{ item.key }}"
    mode: "0640"
  loop: "{{ __gateway_plan.files | dict2items }}"
  no_log: true

- name: reload | Write the new configuration to a separate file
  ansible.builtin.template:
    src: nginx.conf.j2
    dest: "{{ __gateway_folder }}/next.conf"
    mode: "0640"

- name: reload | Check it with nginx
  kubernetes.core.k8s_exec:
    namespace: "{{ cr.metadata.namespace }}"
    pod: "{{ __gateway_pod }}"
    container: nginx
    command: nginx -e stderr -t -c {{ __gateway_folder }}/next.conf
  register: __gateway_checked
  changed_when: false
  failed_when: __gateway_checked.rc | default(1) != 0

- name: reload | Replace the configuration atomically
  ansible.builtin.command:
    argv: [mv, "{{ __gateway_folder }}/next.conf", "{{ __gateway_folder }}/nginx.conf"]
  changed_when: true

- name: reload | Reload nginx, which lets running requests finish
  kubernetes.core.k8s_exec:
    namespace: "{{ cr.metadata.namespace }}"
    pod: "{{ __gateway_pod }}"
    container: nginx
    command: nginx -e stderr -s reload -c {{ __gateway_folder }}/nginx.conf
  register: __gateway_reloaded
  failed_when: __gateway_reloaded.rc | default(1) != 0

- name: reload | Wait until nginx runs the new revision
  ansible.builtin.uri:
    url: "{{ __gateway_revision_url }}"
    return_content: true
    use_proxy: false
  register: __gateway_reloaded_revision
  until: __gateway_reloaded_revision.content | default('') == __gateway_revision
  retries: 10
  delay: 1

- name: reload | Delete the certificates that are no longer used
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: "{{ query('ansible.builtin.fileglob', __gateway_folder ~ '/*.pem') }}"
  when: item | basename not in __gateway_plan.files

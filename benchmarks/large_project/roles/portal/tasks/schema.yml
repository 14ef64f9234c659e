- name: Apply the pending migrations
  k8s_exec:
    namespace: "{{ app_namespace }}"
    pod: "{{ web_pod }}"
    container: web
    command: portal migrate
  register: migration
  changed_when: "'Applied' in migration.stdout"

- name: Create the first user
  k8s_exec:
    namespace: "{{ app_namespace }}"
    pod: "{{ web_pod }}"
    container: web
    command: portal ensure-admin {{ admin_user | quote }} {{ admin_email | quote }}
  when: not is_installed

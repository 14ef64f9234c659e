- name: Choose the version
  set_fact:
    wanted_version: "{{ image_version | default(lookup('env', 'DEFAULT_PORTAL_VERSION'), true) | default(default_version, true) }}"

- name: Refuse a downgrade
  fail:
    msg: "{{ installed_version }} cannot be downgraded to {{ wanted_version }}."
  when:
    - installed_version | length > 0
    - wanted_version is version(installed_version, '<')

- name: Refuse too large an upgrade
  fail:
    msg: "Upgrade to {{ oldest_upgradable_version }} first."
  when:
    - installed_version | length > 0
    - installed_version is version(oldest_upgradable_version, '<')

- name: Choose the server image
  set_fact:
    server_image_ref: "{{ lookup('env', 'RELATED_IMAGE_SERVER') | default(image ~ ':' ~ wanted_version, true) }}"

- name: Choose the proxy image
  set_fact:
    proxy_image_ref: "{{ lookup('env', 'RELATED_IMAGE_PROXY') | default(proxy_image ~ ':' ~ proxy_image_version, true) }}"

- name: Choose the cache image
  set_fact:
    cache_image_ref: "{{ lookup('env', 'RELATED_IMAGE_CACHE') | default(cache_image ~ ':' ~ cache_image_version, true) }}"

- name: Choose the database image
  set_fact:
    database_image_ref: "{{ lookup('env', 'RELATED_IMAGE_DATABASE') | default(database_image ~ ':' ~ database_image_version, true) }}"

- name: List the pull secrets
  set_fact:
    pull_secrets: "{{ pull_secrets | default([]) + [{'name': item}] }}"
  loop: "{{ image_pull_secrets }}"

# Each keyword is set in one place only, so that a task that does not inherit it from there gives another result.
- hosts: localhost
  gather_facts: false
  vars:
    numbers: [1, 2]
    nested: {a: {b: 1}}
    mixed: {1: one, none: null, flags: [true, -2], text: "it's {{ 'a' }} \\ é", nested: [[{}], []]}
    with_others: [1.5, "{{ (1, 2) }}", 2024-01-02]
    sets: {inner: !!set {1: null}}
  roles:
    - {role: outer, ignore_errors: true, environment: {FROM_ROLE: role}}
  tasks:
    - {name: Nothing inherited, import_tasks: tasks/keywords.yml}
    - {name: From an import, import_tasks: tasks/keywords.yml, check_mode: true}
    - {name: Not from an include, include_tasks: tasks/keywords.yml, no_log: true}
    - {name: From apply, include_tasks: {file: tasks/keywords.yml, apply: {check_mode: true, environment: {FROM_APPLY: apply}}}}
    - name: From the outer of two blocks
      no_log: true
      block:
        - environment: {FROM_BLOCK: block}
          block:
            - {name: Through an include, include_tasks: tasks/keywords.yml}
            - {name: The task's own value wins, shell: "env | grep ^FROM_", no_log: false}
    - {name: From a role's import, import_role: {name: outer}, ignore_errors: true}
    - {name: A template changes its variables, debug: {msg: "{{ lookup('template', 'mutating.j2', template_vars={'extra': 3}) }}"}}
    - {name: After the template, debug: {msg: ["{{ numbers }}", "{{ nested }}", "{{ extra | default(0) }}", "{{ template_path | default(0) }}"]}}
    - {name: Its set is unchanged too, debug: {msg: "{{ sets.inner | length }}"}}
    - {name: A template within a template, debug: {msg: "{{ lookup('template', 'nesting.j2') }}"}}
    - name: Lists and maps come back from a template with their types
      debug: {msg: ["{{ mixed }}", "{{ mixed.text | type_debug }}", "{{ with_others }}", "{{ {(1, 2): [numbers]} | list }}"]}
    - {name: A keyword is validated, debug: {}, delay: soon, ignore_errors: true}
    - {name: Filters of several files, debug: {msg: "{{ [[1], [1]] | ansible.builtin.flatten | ansible.builtin.unique | ansible.builtin.to_json }}"}}
    - {name: A filter with state, debug: {msg: "{{ 1 | local.mine.count }}"}}
    - {name: The same filter again, debug: {msg: "{{ 1 | local.mine.count }}"}}
    - {name: No such filter there, debug: {msg: "{{ 1 | ansible.builtin.nope }}"}, ignore_errors: true}
- hosts: localhost
  gather_facts: false
  check_mode: true
  tasks:
    - {name: From the play, import_tasks: tasks/keywords.yml}

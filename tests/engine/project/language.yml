# Ansible's own features. Tasks named "Stock: ..." are expected to leave the fast path, and no others.
- hosts: localhost
  gather_facts: false
  vars_files: [vars/inline.yml]
  vars:
    numbers: [1, 2]
    nested: {a: {b: 1}}
  handlers:
    - {name: Handler, debug: {msg: handled}, listen: topic}
  tasks:
    - {name: Nothing left from the last run, debug: {msg: "{{ leaked | default('clean') }}"}}
    - {name: Cacheable fact, set_fact: {leaked: dirty, cacheable: true}}
    - {name: Text stays text, debug: {msg: "{{ text }} {{ 'a\\b' }} {{ text | shout }} {{ '/a/b' | basename }}"}}
    - {name: Mutate, debug: {msg: "{{ numbers.append(3) }}{{ nested.a.update(c=2) }}{{ numbers }}"}}
    - {name: After mutating, debug: {msg: ["{{ numbers }}", "{{ nested }}"]}}
    - {name: Overrides, debug: {msg: "{{ lookup('template', 'brackets.j2') }}"}}
    - {name: Lookups, debug: {msg: "{{ lookup('env', 'NOT_SET') }}{{ lookup('pipe', 'cat; echo piped; echo noise >&2') }}"}}
    - {name: Undefined, debug: {msg: "{{ nope }}"}, ignore_errors: true}
    - {name: Bad template, debug: {msg: "{{ 1 + }}"}, ignore_errors: true}
    - {name: Unknown filter, debug: {msg: "{{ 1 | nope }}"}, ignore_errors: true}
    - {name: Not a boolean, debug: {msg: x}, when: text, ignore_errors: true}
    - {name: Templated keyword, fail: {msg: x}, ignore_errors: "{{ numbers | length > 0 }}"}
    - {name: Skipped, debug: {msg: x}, when: numbers | length > 5}
    - {name: Assert, assert: {that: [1 == 1, "numbers == [1]"], fail_msg: no}, ignore_errors: true}
    - {name: Loop, debug: {msg: "{{ item }} {{ ansible_loop.index }}"}, loop: [a, b, c], when: item != 'b', loop_control: {extended: true}}
    - {name: With, set_fact: {total: "{{ total | default(0) | int + item.value }}"}, with_dict: {a: 1, b: 2}}
    - {name: After the loop, debug: {msg: "{{ total }} {{ item | default('no item') }}"}}
    - {name: Empty loop, debug: {msg: x}, loop: []}
    - {name: Include tasks, include_tasks: tasks/included.yml, loop: [1, 2]}
    - {name: Include vars, include_vars: more.yml}
    - {name: Vaulted file, include_vars: vaulted.yml}
    - {name: Vault, debug: {msg: "{{ vaulted_file }}, {{ vaulted_string }}, {{ included_value }}"}}
    - {name: Write vars, copy: {dest: "{{ scratch }}/vars.yml", content: "written: 1", mode: "0600"}, diff: true}
    - {name: Read them, include_vars: "{{ scratch }}/vars.yml"}
    - {name: Rewrite vars, copy: {dest: "{{ scratch }}/vars.yml", content: "written: 2", mode: "0600"}, diff: true}
    - {name: Read them again, include_vars: "{{ scratch }}/vars.yml"}
    - {name: Template a file, template: {src: brackets.j2, dest: "{{ scratch }}/out"}, notify: topic}
    - {name: Would remove it, file: {path: "{{ scratch }}/out", state: absent}, check_mode: true, diff: true}
    - {name: Slurp, slurp: {src: "{{ scratch }}/out"}}
    - {name: Flush, meta: flush_handlers}
    - {name: Command, command: pwd, changed_when: false}
    - {name: Shell, shell: "echo $GIVEN; echo err >&2; cat; exit 3", args: {chdir: /}, environment: {GIVEN: "a 'b' $c", N: 1}, failed_when: false}
    - {name: No terminal to prompt on, shell: "read answer < /dev/tty", ignore_errors: true}
    - {name: A lookup in place of a built-in, debug: {msg: "{{ lookup('fileglob') }}"}}
    - {name: After the environment, shell: "echo x$GIVEN; pwd"}
    - {name: Until, shell: "echo >> {{ scratch }}/tries; wc -l < {{ scratch }}/tries", register: tries, until: tries.stdout == '3', retries: 5, delay: 0}
    - {name: Retries run out, command: "false", retries: 1, delay: 0, ignore_errors: true}
    - {name: Delegated, command: echo delegated, delegate_to: localhost, run_once: true}
    - {name: Hidden, command: "echo {{ 'SEC' ~ 'RET' }}", no_log: true}
    - {name: Hidden loop, fail: {msg: "{{ item ~ 'RET' }}"}, loop: [SEC], no_log: true, ignore_errors: true}
    - name: Rescue
      block:
        - {name: Fail, fail: {msg: boom}}
      rescue:
        - {name: Rescued, debug: {msg: "{{ ansible_failed_task.name }}: {{ ansible_failed_result.msg }}"}}
      always:
        - {name: Always, debug: {msg: always}}
    - name: Keywords of a block are templated for each task
      check_mode: "{{ dry_run | default(false) }}"
      block:
        - {name: For real, mine: {}}
        - {name: Switch, set_fact: {dry_run: true}}
        - {name: In check mode, mine: {}}
    - {name: Own module, mine: {do: "{{ item }}", secret: "{{ 'SEC' ~ 'RET' }}"}, loop: [change, leak_state, after, warn, print, spawn, fail, raise, exit, return], ignore_errors: true}
    - {name: No warning is left over, mine: {}}
    - {name: Bad argument, mine: {nonsense: 1}, ignore_errors: true}
    - {name: Report, rolecall.ops.report: {ready: false, status: {a: "{{ nested }}"}}}
    - {name: Stats, set_stats: {data: {a: 1}}}
    - {name: "Stock: unlisted", unlisted: {}}
    - {name: "Stock: action plugin", add_host: {name: other}}
    - {name: "Stock: async", command: echo later, async: 30, poll: 1}
    - {name: "Stock: timeout", command: sleep 20, timeout: 1, ignore_errors: true}
    - {name: "Stock: environment", mine: {}, environment: {PYTHONHASHSEED: 1}}
    - {name: "Stock: interpreter", mine: {}, vars: {ansible_python_interpreter: /no/python}, ignore_errors: true}
    - {name: "Stock: become", mine: {}, become: true, become_user: nobody, vars: {ansible_become_exe: /bin/false}, ignore_errors: true}
- hosts: localhost
  gather_facts: true
  gather_subset: [min]
  tasks:
    - {name: Facts, debug: {msg: "{{ ansible_facts.system }} {{ ansible_facts.python_version }} {{ ansible_facts.env.PWD }}"}}
    - {name: The end, fail: {msg: on purpose}}

"""Prevents Jinja template injection on ansible-core 2.18, the version that Operator SDK projects run on.

The problem. Anyone who can edit a resource can put `{{ lookup('pipe', 'COMMAND') }}` in its spec. If Ansible evaluated
that, the command would run with the operator's credentials. The same goes for any object that a role fetches. From 2.19
on, Ansible evaluates only strings that it trusts, so nothing here is needed. 2.18 evaluates every string that is not
marked unsafe, and marking the whole resource is not the answer:

- The mark spreads to the whole result of any template that reads a marked value. The role's own templates in that
  result are then not evaluated, which breaks roles that work under Operator SDK.
- The mark is lost when text is joined or filtered, and dict keys do not have it.
- Text without Jinja can become Jinja later, for example through `b64decode`.

The approach. Mark only strings that contain Jinja, with a mark that does not spread. Then check the result of every
template: Jinja that the role wrote is "trusted" and stays as it is, and all other Jinja is marked.

- variable_files.py runs in the operator. It writes the resource into `-e @FILE` files, with its Jinja marked.
- callbacks/ holds the guards, which patch Ansible when a run starts. They are callback plugins only because Ansible
  loads those early, on both engines. Ansible loads every file in that folder as a plugin, so put no helper there.
  - rolecall_text_guard.py marks untrusted Jinja in the result of each template. Start here.
  - rolecall_code_guard.py fails a task if untrusted text would become code in `when`, `assert` or `debug: var`.
  - rolecall_result_guard.py marks Jinja in error messages, paths and names.
  - rolecall_role_guard.py is not about injection. It stops bundled roles from running on 2.18.
- unsafe_mark.py is the mark that does not spread.
- render_tracker.py records which Jinja a template reads while it is rendered.
- jinja_text.py, jinja_ast.py and single_braces.py analyse text and templates, without Ansible.

This is security code. After any change, run tests/engine/test_sdk_text.py and test_sdk_profile.py.
docs/start/migrating.md describes what users see.
"""

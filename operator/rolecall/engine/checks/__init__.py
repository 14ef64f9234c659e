"""Repeats a role's module calls between its runs, with no playbook. See docs/write-roles/checks.md.

In the operator:
- processes.py keeps one process for each module, and asks it to make calls.

In those processes, and never in the operator:
- server.py reads requests. Start here. loading.py imports the module, and replies.py writes the replies.
- forks.py makes each call in a fork. threads.py makes it in a thread, for a module that has `check_answers`.

In both: check.py says what a check is, and how an answer is compared.
"""

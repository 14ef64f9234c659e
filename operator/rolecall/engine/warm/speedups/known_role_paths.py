"""Resolves the symbolic links in a role's path once per run.

Why: Ansible does that several times for each task, with a system call for each folder in the path.

Guard: the server resolves none, so each run starts afresh.
"""

import functools
import os

from ansible.playbook.role import Role


def install() -> None:
    resolved = functools.cache(os.path.realpath)
    Role.get_role_path = lambda role: resolved(role._role_path)

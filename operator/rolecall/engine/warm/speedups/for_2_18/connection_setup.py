"""Does once per run what Ansible repeats for the connection and the plugin names of each task.

Why: it reads the user database, runs two imports for each read of the keyword `connection`, and validates each plugin's
full name with regular expressions.

Guard: the answers cannot change within a run. The imports matter only to the connections `smart` and `persistent`.
"""

import functools
import getpass
import types
from typing import Any

from ansible.playbook import attribute
from ansible.plugins.connection import local
from ansible.utils.collection_loader import AnsibleCollectionRef

_read = attribute.ConnectionFieldAttribute.__get__


def install() -> None:
    local.getpass = types.SimpleNamespace(getuser=functools.cache(getpass.getuser))
    attribute.ConnectionFieldAttribute.__get__ = _read_connection
    AnsibleCollectionRef.is_valid_fqcr = staticmethod(functools.cache(AnsibleCollectionRef.is_valid_fqcr))


def _read_connection(keyword: Any, owner: Any, kind: Any = None) -> Any:
    value = attribute.FieldAttribute.__get__(keyword, owner, kind)
    return _read(keyword, owner, kind) if value in ("smart", "persistent") else value

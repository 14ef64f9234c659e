"""Gives the `template` lookup a shallow copy of the variables.

Why: it makes a deep copy of every variable of the play, such as all the pods that the role has read, for each template.

Guard: it sets only top-level variables, and Ansible gives a template its own copy of each list or dict that it reads.
plain_variables.py does the same for sets. This is not for 2.18, where a template can reach the originals in `vars`.
"""

import copy
from typing import Any

from ansible.plugins.lookup import template


def install() -> None:
    lookup: Any = template
    lookup.deepcopy = copy.copy

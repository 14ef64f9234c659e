"""The platforms and versions that the warm engine is tested on.

It patches Ansible's private API, so anywhere else runs use stock Ansible.
"""

import sys

from rolecall.config.ansible_core import Core

TESTED = ("2.18", "2.19", "2.21", "2.22")


def why_unsupported(core: Core) -> str | None:
    if sys.platform != "linux":
        return "it needs Linux"
    if core.name not in TESTED:
        return f"it was not tested with ansible-core {core.version}, only with {', '.join(TESTED)}"
    return None

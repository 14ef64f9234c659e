"""Where the warm engine has been tested. It replaces parts of Ansible's private API, so elsewhere it stands aside."""

import sys

from rolecall.config.ansible_core import Core

TESTED = ("2.18", "2.19", "2.21", "2.22")


def obstacle(core: Core) -> str | None:
    if sys.platform != "linux":
        return "it needs Linux"
    if core.name not in TESTED:
        return f"it was not tested with ansible-core {core.version}, only with {', '.join(TESTED)}"
    return None

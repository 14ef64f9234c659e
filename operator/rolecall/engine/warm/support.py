"""Where the warm engine has been tested. It replaces parts of Ansible's private API, so elsewhere it stands aside."""

import importlib.metadata
import sys

TESTED = ("2.19", "2.21", "2.22")


def obstacle() -> str | None:
    if sys.platform != "linux":
        return "it needs Linux"
    version = importlib.metadata.version("ansible-core")
    if ".".join(version.split(".")[:2]) not in TESTED:
        return f"it was not tested with ansible-core {version}, only with {', '.join(TESTED)}"
    return None

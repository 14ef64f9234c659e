"""`core` is one interface to the parts of Ansible's private API that differ between 2.18 and newer versions."""

import importlib
from typing import TYPE_CHECKING

from ansible import release

SERIES = "2_18" if release.__version__.startswith("2.18.") else "2_19"

if TYPE_CHECKING:
    from rolecall.engine.warm import api_2_19 as core
else:
    core = importlib.import_module(f"rolecall.engine.warm.api_{SERIES}")

__all__ = ["SERIES", "core"]

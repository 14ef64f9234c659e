"""Patches that make Ansible faster, one in each file. Every file has an `install()`, which is found automatically.

In each docstring, "Why" says what is slow, and "Guard" says why the patch does not change a run's results. The largest
savings come from inline_tasks.py and inline_modules.py.
"""

import importlib
import pkgutil

from rolecall.engine.warm import api


def install() -> None:
    for package in map(importlib.import_module, (__name__, f"{__name__}.for_{api.SERIES}")):
        for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            if not found.ispkg:
                importlib.import_module(found.name).install()

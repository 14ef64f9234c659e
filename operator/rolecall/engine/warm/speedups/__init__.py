"""One file for each speed-up. Each says why it is worth having, and what guards it, and has an `install()`."""

import importlib
import pkgutil

from rolecall.engine.warm import api


def install() -> None:
    for package in map(importlib.import_module, (__name__, f"{__name__}.for_{api.SERIES}")):
        for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            if not found.ispkg:
                importlib.import_module(found.name).install()

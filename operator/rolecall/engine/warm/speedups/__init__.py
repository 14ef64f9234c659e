"""One file for each speed-up. Each says why it is worth having, and what guards it, and has an `install()`."""

import importlib
import pkgutil


def install() -> None:
    for found in pkgutil.iter_modules(__path__, f"{__name__}."):
        importlib.import_module(found.name).install()

"""Reads the inventory of an Operator SDK resource as INI at once.

Why: its file has no extension, so Ansible first tries it as YAML, and formats a traceback when that fails.

Guard: only for a file that starts with the line that the operator writes, which is no inventory in YAML.
"""

from pathlib import Path
from typing import Any

from ansible.plugins import loader

_OUR_LINE = b"localhost ansible_connection=local "


def install() -> None:
    yaml = loader.inventory_loader.get("yaml", class_only=True)
    verify = yaml.verify_file

    def verify_file(plugin: Any, path: str) -> bool:
        return bool(verify(plugin, path)) and not Path(path).read_bytes().startswith(_OUR_LINE)

    yaml.verify_file = verify_file
    loader.inventory_loader.get("ini")._compile_patterns()  # `re` keeps them

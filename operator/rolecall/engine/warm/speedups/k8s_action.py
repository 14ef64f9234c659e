"""Avoids deep copies and slow YAML parsing in kubernetes.core's action plugin.

Why: it makes deep copies of the task's arguments and of every variable of the play, and parses a template's result
with PyYAML's Python parser.

Guard: it sets only top-level arguments, and a template cannot change the variables that it is given, so shallow copies
are as good. Whatever the C parser refuses goes to the Python one, for its usual result or error.
"""

import copy
import sys
import types
from typing import Any

import yaml


def install() -> None:
    for name, module in list(sys.modules.items()):
        if name.startswith("ansible_collections.kubernetes.core.plugins.action.") and hasattr(
            module, "_from_yaml_to_definition"
        ):
            module.copy = types.SimpleNamespace(copy=copy.copy, deepcopy=dict)  # type: ignore[attr-defined]
    if hasattr(yaml, "CSafeLoader"):
        yaml.safe_load_all = _load_all


def _load_all(stream: Any) -> Any:
    if isinstance(stream, str) and "\t" not in stream:  # the C parser allows tabs in more places
        try:
            return iter(list(yaml.load_all(str.__str__(stream), yaml.CSafeLoader)))
        except (yaml.YAMLError, ValueError):
            pass
    return yaml.load_all(stream, yaml.SafeLoader)

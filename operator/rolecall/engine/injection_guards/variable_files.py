"""Writes a resource's variables for ansible-core 2.18, with every string that contains Jinja marked unsafe.

Other strings stay unmarked, because Operator SDK's roles do not expect marked text. The guards in callbacks/ deal with
Jinja that appears later in the run.
"""

import json
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import yaml

from rolecall.engine.injection_guards import jinja_text

ENABLE_GUARDS = {"ROLECALL_GUARD_TEXT": "1"}  # environment variables for a run
TRUSTED_VARS_FILE = "vars.json"  # holds the variables whose templates may be evaluated
NON_SPREADING_VARS = "_rolecall_narrowly_marked"  # lists the variables for unsafe_mark.py
_JSON_MARK = "__ansible_unsafe"
_SPECIAL_JSON_KEYS = {_JSON_MARK, "__ansible_vault"}


class _Unsafe(str):
    pass


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(_Unsafe, lambda dumper, text: dumper.represent_scalar("!unsafe", text, style='"'))


def files(variables: Mapping[str, Any], wholly_unsafe: Collection[str]) -> dict[str, str]:
    """Returns the content of each variables file, by file name.

    Variables go in JSON with sorted keys, as under Operator SDK, because 2.18 gives strings from YAML a different type.
    Only a variable with a key that Ansible treats specially in JSON goes in YAML.
    """
    variables = {name: value for name, value in variables.items() if name != NON_SPREADING_VARS}
    in_json: dict[str, Any] = {NON_SPREADING_VARS: [*variables.keys() - wholly_unsafe]} if variables else {}
    in_yaml = {}
    for name, value in variables.items():
        may_have_one = "__ansible_" in json.dumps([name, value])  # much faster than listing the keys
        if not may_have_one or _SPECIAL_JSON_KEYS.isdisjoint([name, *_keys(value)]):
            in_json[name] = _marked(value, name in wholly_unsafe)
        else:
            in_yaml[_Unsafe(name)] = _wholly_marked(value)
    texts = {"text.json": json.dumps(in_json, sort_keys=True)}
    return texts | ({"text.yml": yaml.dump(in_yaml, Dumper=_Dumper, sort_keys=False)} if in_yaml else {})


def _marked(value: Any, all_text: bool) -> Any:
    if isinstance(value, dict):
        return {key: _marked(item, all_text) for key, item in value.items()}
    if isinstance(value, list):
        return [_marked(item, all_text) for item in value]
    if isinstance(value, str) and (all_text or jinja_text.OPENER.search(value)):
        return {_JSON_MARK: value}
    return value


def _wholly_marked(value: Any) -> Any:
    """Marks every string and every key, because the guards trust any unmarked string from YAML."""
    if isinstance(value, dict):
        return {_wholly_marked(key): _wholly_marked(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_wholly_marked(item) for item in value]
    return _Unsafe(value) if isinstance(value, str) else value


def _keys(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from value
    for item in value.values() if isinstance(value, Mapping) else value if isinstance(value, list) else ():
        yield from _keys(item)

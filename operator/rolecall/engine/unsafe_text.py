"""Keeps a resource's text from being evaluated on ansible-core 2.18, which evaluates all that is not marked unsafe.

Operator SDK's roles do not expect marked text, so only text that holds Jinja is marked. The guards in for_2_18/
see to the rest.
"""

import json
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import yaml

from rolecall.engine import jinja_text

GUARDS = {"ROLECALL_GUARD_TEXT": "1"}  # in a run's environment
ROLES_OWN_FILE = "vars.json"  # of the variables that may hold templates
NARROWLY_MARKED = "_rolecall_narrowly_marked"  # names the variables that get narrow_mark.py's mark
_JSON_MARK = "__ansible_unsafe"
_MISREAD_IN_JSON = {_JSON_MARK, "__ansible_vault"}


class _Unsafe(str):
    pass


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(_Unsafe, lambda dumper, text: dumper.represent_scalar("!unsafe", text, style='"'))


def files(variables: Mapping[str, Any], wholly_unsafe: Collection[str]) -> dict[str, str]:
    """The text of each file of variables, by its name.

    JSON with sorted keys where it can be, as from Operator SDK, since 2.18 gives strings from YAML another type.
    """
    variables = {name: value for name, value in variables.items() if name != NARROWLY_MARKED}
    in_json: dict[str, Any] = {NARROWLY_MARKED: [*variables.keys() - wholly_unsafe]} if variables else {}
    in_yaml = {}
    for name, value in variables.items():
        if _MISREAD_IN_JSON.isdisjoint([name, *_keys(value)]):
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
    """Its keys too, since the guards take any other string from YAML for the role's own."""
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

"""Writes a module's result as JSON without copying it first.

Why: Ansible rebuilds the whole result in Python to remove secrets from it, and again to decode bytes. There are
seldom any of either. It then walks the result once more to see that it is valid UTF-8.

Guard: a result with bytes, or with anything else that JSON cannot represent, is left to Ansible. So is any
result of a module that has a secret to remove.
"""

import json
from typing import Any

from ansible.module_utils import basic
from ansible.plugins import action

from rolecall.engine.warm import plain_data

_jsonify, _remove_values = basic.jsonify, basic.remove_values


def install() -> None:
    basic.jsonify, basic.remove_values = _as_json, _scrubbed
    action._validate_utf8_json = lambda result: json.dumps(result, ensure_ascii=False).encode()


def _scrubbed(value: Any, secrets: Any) -> Any:
    copied = plain_data.NOT_PLAIN if secrets else plain_data.copy(value)
    return _remove_values(value, secrets) if copied is plain_data.NOT_PLAIN else copied


def _as_json(data: Any, **options: Any) -> Any:
    try:
        return json.dumps(data, **options)
    except (TypeError, ValueError):
        return _jsonify(data, **options)

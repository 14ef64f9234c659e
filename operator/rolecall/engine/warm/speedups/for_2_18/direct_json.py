"""Writes a module's result as JSON without copying it first.

Why: Ansible rebuilds the whole result in Python to remove secrets from it, and again to decode bytes. There are
seldom any of either. It then walks the result once more to see that it is valid UTF-8.

Guard: Ansible still rebuilds a result that has a secret to remove or a value of no built-in type, and still encodes one
with bytes or with anything else that JSON cannot represent.
"""

import json
import marshal
from typing import Any

from ansible.module_utils import basic
from ansible.plugins import action

from rolecall.engine.warm import plain_data

_jsonify, _remove_values = basic.jsonify, basic.remove_values


def install() -> None:
    basic.jsonify, basic.remove_values = _as_json, _scrubbed
    action._validate_utf8_json = lambda result: json.dumps(result, ensure_ascii=False).encode()


def _scrubbed(value: Any, secrets: Any) -> Any:
    text = None if secrets else plain_data.marshalled(value)
    return marshal.loads(text) if text else _remove_values(value, secrets)


def _as_json(data: Any, **options: Any) -> Any:
    try:
        return json.dumps(data, **options)
    except (TypeError, ValueError):
        return _jsonify(data, **options)

"""Writes a module's result as JSON without copying it first.

Why: Ansible rebuilds the whole result in Python to decode any bytes in it, and there are seldom any.

Guard: a result with bytes, or with anything else that JSON cannot represent, is left to Ansible.
"""

import json
from typing import Any

from ansible.module_utils import basic

_jsonify = basic.jsonify


def install() -> None:
    basic.jsonify = _as_json


def _as_json(data: Any, **options: Any) -> Any:
    try:
        return json.dumps(data, **options)
    except (TypeError, ValueError):
        return _jsonify(data, **options)

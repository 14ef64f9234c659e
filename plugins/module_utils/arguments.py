"""Validates a module's arguments without an AnsibleModule, for the function `check_answers` of a module."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator


def validated(options: Mapping[str, Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Returns what `module.params` would be. Raises ValueError for arguments that the module refuses."""
    result = ArgumentSpecValidator(options).validate(arguments)
    if result.error_messages:
        raise ValueError(result.error_messages[0])
    return dict(result.validated_parameters)

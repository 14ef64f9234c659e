"""Validation that the `report` and `event` actions share."""

from __future__ import annotations

import re

from ansible.errors import AnsibleActionFail


def check_reason(label: str, reason: str) -> None:
    """Fails unless the reason is one word, as Kubernetes requires so that programs can match on it."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,127}", reason):
        raise AnsibleActionFail(f"{label} must be one CamelCase word, such as WaitingForPods, not {reason!r}")

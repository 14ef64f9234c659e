"""Checks that `report` and `event` share."""

from __future__ import annotations

import re

from ansible.errors import AnsibleActionFail


def check_reason(label: str, reason: str) -> None:
    """Programs match on a reason, so Kubernetes wants one word."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,127}", reason):
        raise AnsibleActionFail(f"{label} must be one CamelCase word, such as WaitingForPods, not {reason!r}")

"""Facts about failures: whether the API server only had a bad moment, and whether the last run failed."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object, condition

# A module quotes the reply with its code; Helm has only the message.
_PASSING = re.compile(
    r"""\bcode\\*["']: ?(409|429|5\d\d)\b|Operation cannot be fulfilled|Too many requests|Internal error occurred"""
    r"|currently unable to handle|Timeout: request did not complete|No answer from the API server|etcdserver: "
)
_FAILED = ("TaskFailed", "RunCrashed")
_UNKNOWN_FIELD = "failed to create typed patch object"  # a refusal that comes as a 500


def passing_fault(result: Object) -> str:
    """The message of a failed task or of one of its items, if trying again may well help. Otherwise nothing."""
    said = [str(each.get(key) or "") for each in (*result.get("results", []), result) for key in ("stderr", "msg")]
    return next((text for text in said if _PASSING.search(text) and _UNKNOWN_FIELD not in text), "")


def may_be_failing(cr: Object) -> bool:
    """Whether status shows that the last run failed. The reason of Stalled may hide a failure, so that counts."""
    return condition(cr, "Stalled").get("status") == "True" or condition(cr, "Ready").get("reason") in _FAILED


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"may_be_failing": may_be_failing, "passing_fault": passing_fault}

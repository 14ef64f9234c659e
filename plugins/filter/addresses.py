"""Checks a URL from a resource against the URLs that the operator's admin allows (ROLECALL_ALLOWED_URLS)."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

# No user name, query or escapes, because HTTP clients disagree on how to parse those.
_PLAIN = re.compile(r"(https?|oci)://[a-z0-9.-]+(:\d+)?(/[\w.~+-]*)*", re.ASCII)


def address_problem(url: str, allowed: Sequence[str], field: str) -> str:
    """Returns why the operator may not fetch from a URL, or "" if it may.

    Args:
        url: The URL, from a resource's spec.
        allowed: The URLs in ROLECALL_ALLOWED_URLS. Each also allows every path below it.
        field: The name of the spec field, with which the message starts.
    """
    if not _PLAIN.fullmatch(url) or {".", ".."} & set(url.split("/")):
        return f"{field}: write a plain address, with no user, query or escapes, such as https://example.com/releases."
    if any(f"{url}/".startswith(f"{each.strip().rstrip('/')}/") for each in allowed if _PLAIN.fullmatch(each.strip())):
        return ""
    return f"{field}: the operator may not fetch from {url}. Its admin can add that to ROLECALL_ALLOWED_URLS."


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"address_problem": address_problem}

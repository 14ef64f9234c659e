"""Parses and validates the variables of the certificates role."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rolecall.config import durations

from .x509 import Names

MIN_SECONDS, MAX_SECONDS = 30, 100 * 8760 * 3600
_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_DOMAIN = rf"{_LABEL}(\.{_LABEL})*"


class Refusal(ValueError):
    """The input cannot be used. The message says what to change, and never quotes a Secret's data."""


@dataclass(frozen=True)
class Request:
    namespace: str
    ca_secret: str
    labels: dict[str, str]
    retain: bool
    leaves: dict[str, Names]
    duration: int
    ca_duration: int
    overlap: int
    hold: bool = False

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Request:
        names = [given["authority"], *(leaf["secret"] for leaf in given["leaves"])]
        for index, name in enumerate(names):
            field = f"certificates_leaves[{index - 1}].secret" if index else "certificates_authority"
            if not (isinstance(name, str) and len(name) <= 253 and re.fullmatch(_DOMAIN, name)):
                raise Refusal(f"{field}: {name!r} cannot name a Secret; use lower-case letters, digits, - and .")
            if name in names[:index]:
                raise Refusal(f"{field}: {name} is used twice; give each certificate a Secret of its own")
        return cls(
            namespace=given["namespace"],
            ca_secret=given["authority"],
            labels={key: str(value) for key, value in given["labels"].items()},
            retain=given["retain"],
            leaves={leaf["secret"]: _names(leaf, index) for index, leaf in enumerate(given["leaves"])},
            duration=_seconds(given, "duration", MIN_SECONDS),
            ca_duration=_seconds(given, "authority_duration", MIN_SECONDS),
            overlap=_seconds(given, "overlap", 1),
            hold=given.get("hold", False),
        )


def _names(leaf: Mapping[str, Any], index: int) -> Names:
    field = f"certificates_leaves[{index}]"
    common_name = str(leaf.get("common_name") or "")
    if len(common_name.encode()) > 64:
        raise Refusal(f"{field}.common_name: shorten it to 64 bytes, and put long names in dns_names")
    dns_names = [str(name).lower() for name in leaf.get("dns_names") or []]
    for name in dns_names:
        if not re.fullmatch(rf"(\*\.)?{_DOMAIN}", name):
            raise Refusal(f"{field}.dns_names: {name!r} is not a DNS name; write one like db.example or *.db.example")
    try:
        return Names.of(common_name, dns_names, map(str, leaf.get("ip_addresses") or []))
    except ValueError as error:
        raise Refusal(f"{field}.ip_addresses: {error}; put names in dns_names") from None


def _seconds(given: Mapping[str, Any], name: str, least: int) -> int:
    text = str(given[name])
    try:
        seconds = int(durations.parse(text))
    except ValueError:
        raise Refusal(f"certificates_{name}: {text!r} is not a duration; write it like 90s, 30m or 2160h") from None
    if not least <= seconds <= MAX_SECONDS:
        raise Refusal(f"certificates_{name}: {text} is out of range; choose from {least}s to {MAX_SECONDS // 3600}h")
    return seconds

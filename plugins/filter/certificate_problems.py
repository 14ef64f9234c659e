"""Validates a certificate, key and CA that a user has supplied."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from typing import Any

from cryptography.x509 import Certificate, ExtendedKeyUsage

from ..plugin_utils.certificates import x509


def certificate_problems(
    material: Mapping[str, str | None], now: float | None = None, client_only: bool = False
) -> list[str]:
    """Checks a certificate with its key and CA, and returns a short phrase for each problem.

    Args:
        material: The PEM texts under the keys ca.crt, tls.crt and tls.key. No message quotes them.
        client_only: Accept a certificate that lacks server usage.
    """
    texts = {name: str(material.get(name) or "") for name in ("ca.crt", "tls.crt", "tls.key")}
    roots, chain = x509.read_certificates(texts["ca.crt"]), x509.read_certificates(texts["tls.crt"])
    key = x509.read_key(texts["tls.key"])
    problems = []
    for name, content, kind in (
        ("ca.crt", roots, "a PEM certificate"),
        ("tls.crt", chain, "a PEM certificate"),
        ("tls.key", key, "an unencrypted PEM key"),
    ):
        if not content:
            problems.append(f"{name} is not {kind}" if texts[name].strip() else f"{name} is missing")
    if not chain:
        return problems
    leaf, now = chain[0], time.time() if now is None else now
    if key and key.public_key() != leaf.public_key():
        problems.append("tls.key does not match tls.crt")
    if problem := _validity_problem(leaf, now):
        problems.append(f"tls.crt {problem}")
    if roots:
        problems += _trust_problems(leaf, chain[1:], roots, now)
    for extension in leaf.extensions:  # without this extension, a certificate serves every purpose
        if isinstance(extension.value, ExtendedKeyUsage):
            problems += [
                f"tls.crt lacks {name} usage"
                for name, oid in x509.USAGES.items()
                if oid not in extension.value and not (client_only and name == "server")
            ]
    return problems


def certificate_expiries(secrets: Mapping[str, Mapping[str, str]], now: float) -> list[float]:
    """Returns the seconds until each certificate in these Secrets expires. Nothing else would start a run then.

    Args:
        secrets: The texts of each Secret by name. Only the keys ca.crt and tls.crt are read.
    """
    texts = [str(secret.get(key) or "") for secret in secrets.values() for key in ("ca.crt", "tls.crt")]
    ends = [each.not_valid_after_utc.timestamp() for text in texts if text for each in x509.read_certificates(text)]
    return [end - now for end in ends if end > now]


def _trust_problems(leaf: Certificate, chain: list[Certificate], roots: list[Certificate], now: float) -> list[str]:
    if not _chains_to(leaf, chain, roots):
        return ["tls.crt is not signed by ca.crt"]
    valid_chain, valid_roots = (
        [each for each in group if not _validity_problem(each, now)] for group in (chain, roots)
    )
    if leaf in roots or _chains_to(leaf, valid_chain, valid_roots):
        return []
    culprit = "an intermediate in tls.crt" if _chains_to(leaf, chain, valid_roots) else "ca.crt"
    return [f"{culprit} has expired or is not valid yet"]


def _chains_to(leaf: Certificate, intermediates: list[Certificate], roots: list[Certificate]) -> bool:
    reached = [leaf]
    for certificate in reached:
        if any(x509.signed_by(certificate, root) for root in roots):
            return True
        reached += [
            each
            for each in intermediates
            if each not in reached and x509.is_ca(each) and x509.signed_by(certificate, each)
        ]
    return False


def _validity_problem(certificate: Certificate, now: float) -> str | None:
    start, end = certificate.not_valid_before_utc, certificate.not_valid_after_utc
    if now >= end.timestamp():
        return f"expired at {end:%Y-%m-%dT%H:%M:%SZ}"
    return f"is not valid before {start:%Y-%m-%dT%H:%M:%SZ}" if now < start.timestamp() else None


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"certificate_problems": certificate_problems, "certificate_expiries": certificate_expiries}

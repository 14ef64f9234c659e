"""The certificates that etcd's pods mount, on their way to those that were issued or brought.

etcd reads a leaf at each handshake, and its authorities only as it starts. So a new authority takes three rounds of
restarts: trust both, change the leaves, drop the old one. Each waits until every pod has made the one before.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from cryptography.x509 import Certificate
from cryptography.x509.oid import ExtensionOID

from ..plugin_utils.certificates import x509
from ..plugin_utils.etcd.steps import Member
from .certificate_problems import certificate_problems

Files = Mapping[str, str]

# Each side has its own authorities, so that a client cannot pose as a peer.
SIDES = {"client": ("server", "client"), "peer": ("peer",)}


def etcd_tls_files(stored: Files, wanted: Mapping[str, Files], loaded: bool, now: float) -> dict[str, str]:
    """The next keys of the system Secret. `wanted` has ca.crt, tls.crt and tls.key for server, client and peer."""
    unfit = partial(certificate_problems, now=now, client_only=True)
    files: dict[str, str] = {}
    for side, leaves in SIDES.items():
        goal = _bundle(wanted[leaf]["ca.crt"] for leaf in leaves)
        trusted = stored.get(f"{side}-ca.crt", goal)
        everywhere = trusted if loaded else stored.get(f"{side}-ca-loaded.crt", trusted)
        arrived = loaded
        for leaf in leaves:
            old = {"ca.crt": trusted, "tls.crt": stored.get(f"{leaf}.crt"), "tls.key": stored.get(f"{leaf}.key")}
            new = {**wanted[leaf], "ca.crt": everywhere}
            # One that has expired is of no use to anyone, so its successor need not wait.
            taken = old if unfit(new) and not unfit(old) else new
            files |= {f"{leaf}.crt": str(taken["tls.crt"]), f"{leaf}.key": str(taken["tls.key"])}
            arrived &= not unfit(old | {"ca.crt": goal})
        trusted = goal if arrived else _bundle([trusted, goal])
        common = set(x509.read_certificates(everywhere)) & set(x509.read_certificates(trusted))
        files |= {f"{side}-ca.crt": trusted, f"{side}-ca-loaded.crt": _sorted_pem(common)}
    issuers = (_issuer(files[f"{leaf}.crt"]) for leaves in SIDES.values() for leaf in leaves)
    return files | {
        "trust": _digest([files["client-ca.crt"], files["peer-ca.crt"], *issuers]),
        "certificates": _digest([files["server.crt"], files["peer.crt"]]),
    }


def etcd_has_loaded(members: list[Member], stored: Files) -> bool:
    """Whether every pod was started with the authorities, and under leaves of the issuers, that the Secret has."""
    return all(member["trust"] == stored.get("trust") for member in members if member["uid"])


def etcd_names_a_user(certificate: str) -> bool:
    """Under authentication, etcd's gateway refuses a certificate with a common name."""
    return any(x509.Names.on(leaf).common_name for leaf in x509.read_certificates(certificate)[:1])


def _bundle(texts: Iterable[str]) -> str:
    return _sorted_pem({certificate for text in texts for certificate in x509.read_certificates(text)})


def _sorted_pem(certificates: Iterable[Certificate]) -> str:
    return "".join(sorted(x509.as_pem([certificate]) for certificate in certificates))


def _issuer(chain: str) -> str:
    last = x509.read_certificates(chain)[-1]
    keys = (
        getattr(extension.value, "key_identifier", b"")
        for extension in last.extensions
        if extension.oid == ExtensionOID.AUTHORITY_KEY_IDENTIFIER
    )
    return f"{last.issuer.rfc4514_string()} {next(keys, b'')!r}"


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (etcd_has_loaded, etcd_names_a_user, etcd_tls_files)}

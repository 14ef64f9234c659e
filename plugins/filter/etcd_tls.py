"""Decides which certificates etcd's pods mount, moving step by step to the issued or user-provided ones.

etcd reads its leaf certificate at each handshake, but its CAs only at startup. So a new CA takes three rollouts: trust
both CAs, change the leaf certificates, drop the old CA. Each waits until all pods have finished the previous.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from cryptography.x509 import Certificate
from cryptography.x509.oid import ExtensionOID

from ..plugin_utils.certificates import x509
from ..plugin_utils.etcd.members import Member
from .certificate_problems import certificate_problems

Files = Mapping[str, str]

# The leaf certificates under each CA bundle. Clients and peers have separate CAs, so a client cannot pose as a peer.
SIDES = {"client": ("server", "client"), "peer": ("peer",)}


def etcd_tls_files(stored: Files, wanted: Mapping[str, Files], loaded: bool, now: float) -> dict[str, str]:
    """Returns the TLS keys that the system Secret should have next.

    `stored` is that Secret now, and `loaded` says whether all pods have started with its CAs. `wanted` has ca.crt,
    tls.crt and tls.key for each of server, client and peer. Two keys of the result are checksums: a change of `trust`
    needs a restart of the pods, and a change of `certificates` only a reload.
    """
    problems_of = partial(certificate_problems, now=now, client_only=True)
    files: dict[str, str] = {}
    for side, leaves in SIDES.items():
        desired_cas = _bundle(wanted[leaf]["ca.crt"] for leaf in leaves)
        trusted = stored.get(f"{side}-ca.crt", desired_cas)
        trusted_by_all_pods = trusted if loaded else stored.get(f"{side}-ca-loaded.crt", trusted)
        rotation_done = loaded
        for leaf in leaves:
            old = {"ca.crt": trusted, "tls.crt": stored.get(f"{leaf}.crt"), "tls.key": stored.get(f"{leaf}.key")}
            new = {**wanted[leaf], "ca.crt": trusted_by_all_pods}
            # Keep the old certificate until all pods trust the new one, unless the old one is unusable too.
            chosen = old if problems_of(new) and not problems_of(old) else new
            files |= {f"{leaf}.crt": str(chosen["tls.crt"]), f"{leaf}.key": str(chosen["tls.key"])}
            rotation_done &= not problems_of(old | {"ca.crt": desired_cas})
        trusted = desired_cas if rotation_done else _bundle([trusted, desired_cas])
        common = set(x509.read_certificates(trusted_by_all_pods)) & set(x509.read_certificates(trusted))
        files |= {f"{side}-ca.crt": trusted, f"{side}-ca-loaded.crt": _sorted_pem(common)}
    issuers = (_issuer(files[f"{leaf}.crt"]) for leaves in SIDES.values() for leaf in leaves)
    return files | {
        "trust": _digest([files["client-ca.crt"], files["peer-ca.crt"], *issuers]),
        "certificates": _digest([files["server.crt"], files["peer.crt"]]),
    }


def etcd_pods_have_loaded_cas(members: list[Member], stored: Files) -> bool:
    """Whether every pod was started with the CAs, and the certificate issuers, that the system Secret has now.

    Args:
        members: The `members` from `etcd_k8s_state`.
        stored: The decoded data of the store's system Secret.
    """
    return all(member["trust"] == stored.get("trust") for member in members if member["uid"])


def etcd_has_common_name(certificate: str) -> bool:
    """Whether a certificate has a common name. With authentication on, etcd's gateway refuses such a client.

    Args:
        certificate: The certificate, as PEM text.
    """
    return any(x509.Names.on(leaf).common_name for leaf in x509.read_certificates(certificate)[:1])


def etcd_root_checksum(system_secret: Files, password: str) -> str:
    """Returns a salted checksum of root's password, which the system Secret keeps so that a change is noticed.

    Args:
        system_secret: The decoded data of the store's system Secret.
        password: Root's password.
    """
    salted = system_secret["operator-password"] + password
    return hashlib.sha256(salted.encode(errors="surrogateescape")).hexdigest()


def _bundle(texts: Iterable[str]) -> str:
    return _sorted_pem({certificate for text in texts for certificate in x509.read_certificates(text)})


def _sorted_pem(certificates: Iterable[Certificate]) -> str:
    return "".join(sorted(x509.as_pem([certificate]) for certificate in certificates))


def _issuer(chain: str) -> str:
    """Identifies the CA that signed a chain, by its name and key ID."""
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
        return {
            function.__name__: function
            for function in (etcd_pods_have_loaded_cas, etcd_has_common_name, etcd_root_checksum, etcd_tls_files)
        }

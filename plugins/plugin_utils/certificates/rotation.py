"""Decides when to rotate a CA and renew its leaf certificates. All state is in the Secrets.

A rotation has two phases. In `trusting`, the new CA is added to every leaf's ca.crt while the old CA still signs. In
`replacing`, the new CA signs. After that the old CA is dropped. A phase's timer starts only when a run has seen all
leaves updated for it, so a killed run or a stopped operator cannot shorten the time that consumers have to load them.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cryptography.x509 import Certificate

from . import x509
from .request import Request
from .x509 import KeyPair, Names

TRUSTING, REPLACING = "trusting", "replacing"


@dataclass(frozen=True)
class Leaf:
    pair: KeyPair | None  # None if it is damaged
    trusted: tuple[Certificate, ...]


@dataclass(frozen=True)
class CA:
    """The CA's Secret: the newest CA and, during a rotation, the `outgoing` CAs that are still trusted."""

    newest: KeyPair
    outgoing: tuple[Certificate, ...] = ()
    previous: KeyPair | None = None  # signs during `trusting`, unless its key was lost
    phase: str = ""
    since: int | None = None  # when the phase's timer started

    @property
    def trusted(self) -> tuple[Certificate, ...]:
        return (self.newest.certificate, *self.outgoing)

    @property
    def signer(self) -> KeyPair:
        return self.previous or self.newest

    @property
    def cannot_renew(self) -> bool:
        """Whether the old CA's key is lost, so that the only key left is one that consumers may not trust yet."""
        return self.phase == TRUSTING and not self.previous

    def accepts(self, certificate: Certificate) -> bool:
        """Whether a CA that may sign leaves in this phase has signed the certificate."""
        issuers = self.trusted if self.phase == TRUSTING else (self.newest.certificate,)
        return any(x509.signed_by(certificate, issuer) for issuer in issuers)

    def is_applied_to(self, leaf: Leaf | None) -> bool:
        """Whether the leaf is up to date for this phase."""
        return bool(leaf and leaf.pair and leaf.trusted == self.trusted and self.accepts(leaf.pair.certificate))


def advance(found: CA | None, leaves: Sequence[Leaf | None], request: Request, now: int) -> CA:
    """The CA as it should be now. It moves at most one step beyond `found`."""
    if not found:
        return _successor(_in_use(leaves), None, request, now)
    if now >= x509.expires_at(found.newest.certificate):
        return _successor(found.outgoing, None, request, now)
    due = now >= ca_due(found, request)
    if not found.phase:
        return _successor(found.trusted, found.newest, request, now) if due else found
    if now >= _outgoing_end(found):  # every old CA has expired
        return CA(found.newest)
    if found.since is None:
        return replace(found, since=now) if all(map(found.is_applied_to, leaves)) else found
    if not due or request.hold:
        return found
    if found.phase == TRUSTING:
        return CA(found.newest, found.outgoing, phase=REPLACING)
    return CA(found.newest)


def ca_due(ca: CA, request: Request) -> int:
    """The time at which `advance` next has something to do."""
    newest = ca.newest.certificate
    if not ca.phase:
        return _two_thirds(newest, min(x509.lifetime(newest), request.ca_duration))
    if ca.since is None:
        return 0
    # Both phases must end before the old CA expires, and before the new CA is itself due for rotation.
    end = min(_outgoing_end(ca), _two_thirds(newest, x509.lifetime(newest)))
    overlap = min(request.overlap, (end - x509.issued_at(newest)) // 3)
    if ca.cannot_renew:  # leaves wait for this phase, and may have only a third of their lifetime left
        overlap = min(overlap, request.duration // 6)
    return min(ca.since + overlap, _outgoing_end(ca))


def leaf_due(certificate: Certificate, ca: CA) -> int:
    """When a leaf is renewed: after two thirds of its lifetime, or as late as is safe if `cannot_renew`."""
    if ca.cannot_renew:
        return x509.expires_at(certificate) - x509.lifetime(certificate) // 12
    return _two_thirds(certificate, x509.lifetime(certificate))


def why_reissue(leaf: Leaf, names: Names, ca: CA, request: Request, now: int) -> str | None:
    if not leaf.pair:
        return "it was damaged"
    certificate = leaf.pair.certificate
    if not ca.accepts(certificate):
        return "the CA changed"
    if Names.on(certificate) != names:
        return "its names changed"
    if now >= leaf_due(certificate, ca):
        return "two thirds of its lifetime had passed"
    if x509.lifetime(certificate) != request.duration and not ca.cannot_renew:
        return "its duration changed"
    return None


def _successor(outgoing: Sequence[Certificate], previous: KeyPair | None, request: Request, now: int) -> CA:
    newest = x509.new_ca(request.ca_secret, now, request.ca_duration)
    valid = tuple(each for each in outgoing if now < x509.expires_at(each))
    return CA(newest, valid, previous, TRUSTING) if valid else CA(newest)


def _in_use(leaves: Sequence[Leaf | None]) -> list[Certificate]:
    """The CAs to keep trusting if the CA's Secret is lost: each leaf's issuer, and the older CAs in its ca.crt."""
    used: list[Certificate] = []
    for leaf in leaves:
        if leaf and leaf.pair:
            signed = [x509.signed_by(leaf.pair.certificate, issuer) for issuer in leaf.trusted]
            used += leaf.trusted[signed.index(True) :] if any(signed) else ()  # ca.crt has the newest first
    return list(dict.fromkeys(used))


def _outgoing_end(ca: CA) -> int:
    return max(map(x509.expires_at, ca.outgoing), default=0)


def _two_thirds(certificate: Certificate, lifetime: int) -> int:
    return x509.issued_at(certificate) + lifetime * 2 // 3

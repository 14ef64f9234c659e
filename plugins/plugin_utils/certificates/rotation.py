"""When an authority and its leaves change. All state is in the Secrets, and the time is an argument.

A rotation has two phases. In `trusting`, every leaf's ca.crt gains the new authority while the old one still signs.
In `replacing`, the new one signs. Then the old one is dropped. A phase's clock starts only when a run has seen all
leaves follow it, so neither a killed run nor an absent operator shortens the time that consumers have to load it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cryptography.x509 import Certificate

from . import x509
from .request import Request
from .x509 import Names, Pair

TRUSTING, REPLACING = "trusting", "replacing"


@dataclass(frozen=True)
class Leaf:
    pair: Pair | None  # none if it is damaged
    trusted: tuple[Certificate, ...]


@dataclass(frozen=True)
class Authority:
    newest: Pair
    outgoing: tuple[Certificate, ...] = ()
    previous: Pair | None = None  # signs during `trusting`, unless its key was lost
    phase: str = ""
    since: int | None = None

    @property
    def trusted(self) -> tuple[Certificate, ...]:
        return (self.newest.certificate, *self.outgoing)

    @property
    def signer(self) -> Pair:
        return self.previous or self.newest

    @property
    def cannot_renew(self) -> bool:
        """The only key at hand is one that consumers may not trust yet."""
        return self.phase == TRUSTING and not self.previous

    def accepts(self, certificate: Certificate) -> bool:
        issuers = self.trusted if self.phase == TRUSTING else (self.newest.certificate,)
        return any(x509.signed_by(certificate, issuer) for issuer in issuers)

    def followed_by(self, leaf: Leaf | None) -> bool:
        return bool(leaf and leaf.pair and leaf.trusted == self.trusted and self.accepts(leaf.pair.certificate))


def advance(found: Authority | None, leaves: Sequence[Leaf | None], request: Request, now: int) -> Authority:
    """The authority as it should be now: at most one step on from what was found."""
    if not found:
        return _successor(_in_use(leaves), None, request, now)
    if now >= x509.expires_at(found.newest.certificate):
        return _successor(found.outgoing, None, request, now)
    due = now >= authority_due(found, request)
    if not found.phase:
        return _successor(found.trusted, found.newest, request, now) if due else found
    if now >= _outgoing_end(found):  # nothing is left to protect
        return Authority(found.newest)
    if found.since is None:
        return replace(found, since=now) if all(map(found.followed_by, leaves)) else found
    if not due or request.hold:
        return found
    if found.phase == TRUSTING:
        return Authority(found.newest, found.outgoing, phase=REPLACING)
    return Authority(found.newest)


def authority_due(authority: Authority, request: Request) -> int:
    """When `advance` next has something to do."""
    newest = authority.newest.certificate
    if not authority.phase:
        return _two_thirds(newest, min(x509.life(newest), request.authority_duration))
    if authority.since is None:
        return 0
    # Both phases must fit in what is left of the old authority, and in the new one's time before its own rotation.
    end = min(_outgoing_end(authority), _two_thirds(newest, x509.life(newest)))
    overlap = min(request.overlap, (end - x509.issued_at(newest)) // 3)
    if authority.cannot_renew:  # leaves wait for this phase, and may have only a third of their life left
        overlap = min(overlap, request.duration // 6)
    return min(authority.since + overlap, _outgoing_end(authority))


def leaf_due(certificate: Certificate, authority: Authority) -> int:
    if authority.cannot_renew:
        return x509.expires_at(certificate) - x509.life(certificate) // 12
    return _two_thirds(certificate, x509.life(certificate))


def why_reissue(leaf: Leaf, names: Names, authority: Authority, request: Request, now: int) -> str | None:
    if not leaf.pair:
        return "it was damaged"
    certificate = leaf.pair.certificate
    if not authority.accepts(certificate):
        return "the authority changed"
    if Names.on(certificate) != names:
        return "its names changed"
    if now >= leaf_due(certificate, authority):
        return "two thirds of its life had passed"
    if x509.life(certificate) != request.duration and not authority.cannot_renew:
        return "its duration changed"
    return None


def _successor(outgoing: Sequence[Certificate], previous: Pair | None, request: Request, now: int) -> Authority:
    newest = x509.new_authority(request.authority, now, request.authority_duration)
    valid = tuple(each for each in outgoing if now < x509.expires_at(each))
    return Authority(newest, valid, previous, TRUSTING) if valid else Authority(newest)


def _in_use(leaves: Sequence[Leaf | None]) -> list[Certificate]:
    """For when the authority's Secret is lost: the issuers of the leaves, and those that they were replacing."""
    used: list[Certificate] = []
    for leaf in leaves:
        if leaf and leaf.pair:
            signed = [x509.signed_by(leaf.pair.certificate, issuer) for issuer in leaf.trusted]
            used += leaf.trusted[signed.index(True) :] if any(signed) else ()  # ca.crt has the newest first
    return list(dict.fromkeys(used))


def _outgoing_end(authority: Authority) -> int:
    return max(map(x509.expires_at, authority.outgoing), default=0)


def _two_thirds(certificate: Certificate, life: int) -> int:
    return x509.issued_at(certificate) + life * 2 // 3

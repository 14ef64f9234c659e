"""Which Secrets the certificates role must write, given those that exist."""

from __future__ import annotations

import base64
import time
from collections.abc import Callable, Mapping
from typing import Any

from ..module_utils.kube.pods import Object
from ..plugin_utils.certificates import rotation, x509
from ..plugin_utils.certificates.request import Refusal, Request
from ..plugin_utils.certificates.rotation import Authority, Leaf

AUTHORITY = "rolecall.dev/authority"  # marks a Secret as this role's
PHASE = "rolecall.dev/rotation"
SINCE = "rolecall.dev/rotation-since"
RETAIN = "rolecall.dev/retain"


def certificate_plan(secrets: list[Object], variables: Mapping[str, Any], now: int | None = None) -> Object:
    """Either `refusal`, or `writes` (in order; it is safe to stop after any), `events`, `issued` and `next_change`.

    Each call makes new keys, so store the result with set_fact.
    """
    found = {secret["metadata"]["name"]: secret for secret in secrets}
    try:
        request = Request.parse(variables)
        _refuse_strangers(found, request)
    except Refusal as refusal:
        return {"refusal": str(refusal)}
    return _plan(found, request, int(time.time()) if now is None else now)


def _refuse_strangers(found: Mapping[str, Object], request: Request) -> None:
    for name in (request.authority, *request.leaves):
        if name in found and _annotations(found[name]).get(AUTHORITY) != request.authority:
            raise Refusal(
                f"Secret {name} exists and was not issued by the authority {request.authority}, so it is left alone. "
                "Delete it, or choose another name"
            )


def _plan(found: Mapping[str, Object], request: Request, now: int) -> Object:
    leaves = {name: _read_leaf(found[name]) if name in found else None for name in request.leaves}
    before = _read_authority(found.get(request.authority, {}))
    authority = rotation.advance(before, list(leaves.values()), request, now)
    events = _authority_events(before, authority, request.authority)
    due = [rotation.authority_due(authority, request)]
    issued, new, renewed = {}, [], []
    for name, leaf in leaves.items():
        names = request.leaves[name]
        reason = leaf and rotation.why_reissue(leaf, names, authority, request, now)
        if leaf and leaf.pair and not reason:
            pair = leaf.pair
        else:
            pair = x509.new_leaf(names, authority.signer, now, request.duration)
            if reason:
                renewed.append(f"{name} ({reason})")
            else:
                new.append(name)
        issued[name] = {"ca.crt": x509.as_pem(authority.trusted), **pair.as_data("tls")}
        due.append(rotation.leaf_due(pair.certificate, authority))
    for verb, subjects in (("Issued", new), ("Renewed", renewed)):
        if subjects:
            message = f"{verb} the certificate in Secret {', '.join(subjects)}"
            events.append({"reason": f"Certificate{verb}", "message": message})

    # The authority goes first: no leaf may depend on a key that is not stored.
    wanted = [_authority_secret(authority, request), *(_secret(name, issued[name], request, {}) for name in issued)]
    writes = [
        _guarded(secret, existing)
        for secret in wanted
        if not _matches(secret, existing := found.get(secret["metadata"]["name"]))
    ]
    return {"writes": writes, "events": events, "issued": issued, "next_change": max(1, min(due) - now)}


def _authority_events(before: Authority | None, after: Authority, name: str) -> list[Object]:
    if before and (before.phase, before.newest.certificate) == (after.phase, after.newest.certificate):
        return []
    if after.phase == rotation.TRUSTING:
        reason, message = (
            "AuthorityRotating",
            f"Made a new authority in Secret {name}; it is trusted beside the old one",
        )
    elif after.phase:
        reason, message = "AuthorityRotating", f"The new authority in Secret {name} signs from now on"
    elif before:
        reason, message = "AuthorityRotated", f"Only the new authority in Secret {name} is trusted from now on"
    else:
        return []
    return [{"reason": reason, "message": message}]


def _read_leaf(secret: Object) -> Leaf:
    data = _data(secret)
    return Leaf(x509.read_pair(data, "tls"), tuple(x509.read_certificates(data.get("ca.crt", ""))))


def _read_authority(secret: Object) -> Authority | None:
    data, notes = _data(secret), _annotations(secret)
    newest = x509.read_pair(data, "tls")
    if not (newest and x509.is_authority(newest.certificate)):
        return None
    phase, since = notes.get(PHASE), notes.get(SINCE, "")
    if phase not in (rotation.TRUSTING, rotation.REPLACING):
        return Authority(newest)
    previous = x509.read_pair(data, "previous") if phase == rotation.TRUSTING else None
    trusted = [*x509.read_certificates(data.get("ca.crt", "")), *([previous.certificate] if previous else [])]
    outgoing = tuple(each for each in dict.fromkeys(trusted) if each != newest.certificate)
    return Authority(newest, outgoing, previous, phase, int(since) if since.isdecimal() else None)


def _authority_secret(authority: Authority, request: Request) -> Object:
    data = {"ca.crt": x509.as_pem(authority.trusted), **authority.newest.as_data("tls")}
    if authority.previous:
        data |= authority.previous.as_data("previous")
    # Always written, if only empty, so that the apply replaces a value whoever set it.
    notes = {PHASE: authority.phase, SINCE: "" if authority.since is None else str(authority.since)}
    return _secret(request.authority, data, request, notes)


def _secret(name: str, data: Mapping[str, str], request: Request, notes: dict[str, str]) -> Object:
    annotations = {AUTHORITY: request.authority, **notes, **({RETAIN: "true"} if request.retain else {})}
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "type": "kubernetes.io/tls",
        "metadata": {
            "name": name,
            "namespace": request.namespace,
            "labels": request.labels,
            "annotations": annotations,
        },
        "data": {key: base64.b64encode(text.encode()).decode() for key, text in data.items()},
    }


def _matches(wanted: Object, existing: Object | None) -> bool:
    """What others have added does not count."""
    if not existing:
        return False
    parts = [(wanted["metadata"][key], existing["metadata"].get(key)) for key in ("labels", "annotations")]
    parts.append((wanted["data"], existing["data"]))
    return all((theirs or {}).get(key) == value for ours, theirs in parts for key, value in ours.items())


def _guarded(secret: Object, existing: Object | None) -> Object:
    """Makes the API server refuse the write if someone else's Secret has taken the name since it was read."""
    # No Secret has version 1, and an apply that creates ignores the version.
    guard = {"uid": existing["metadata"]["uid"]} if existing else {"resourceVersion": "1"}
    return {**secret, "metadata": secret["metadata"] | guard}


def _annotations(secret: Object) -> dict[str, str]:
    return secret.get("metadata", {}).get("annotations") or {}


def _data(secret: Object) -> dict[str, str]:
    return {
        key: base64.b64decode(value or "").decode(errors="replace") for key, value in secret.get("data", {}).items()
    }


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"certificate_plan": certificate_plan}

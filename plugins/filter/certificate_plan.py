"""Plans which Secrets the certificates role must write, given those that exist."""

from __future__ import annotations

import base64
import time
from collections.abc import Callable, Mapping
from typing import Any

from ..module_utils.findings import name_list
from ..module_utils.kube.pods import Object
from ..plugin_utils.certificates import rotation, x509
from ..plugin_utils.certificates.request import Refusal, Request
from ..plugin_utils.certificates.rotation import CA, Leaf

AUTHORITY = "rolecall.dev/authority"  # names the CA's Secret, and marks a Secret as managed by this role
PHASE = "rolecall.dev/rotation"
SINCE = "rolecall.dev/rotation-since"
RETAIN = "rolecall.dev/retain"


def certificate_plan(secrets: list[Object], variables: Mapping[str, Any], now: int | None = None) -> Object:
    """Works out which Secrets to write so that a CA and its certificates exist and are current.

    Each call generates new keys, so store the result with set_fact.

    Args:
        secrets: Those of the CA's and the certificates' Secrets that exist.
        variables: The inputs of the role rolecall.ops.certificates, without the prefix `certificates_`.

    Returns:
        Either `refusal` alone, or all the other fields.
        refusal: Why the request is invalid, or which Secret belongs to something else.
        writes: The Secrets to write, in order. It is safe to stop after any of them.
        events: The `reason` and `message` of each Event to post.
        issued: The PEM texts of ca.crt, tls.crt and tls.key, by the name of their Secret.
        next_change: The seconds until the next renewal or rotation step.
    """
    found = {secret["metadata"]["name"]: secret for secret in secrets}
    try:
        request = Request.parse(variables)
        _refuse_foreign_secrets(found, request)
    except Refusal as refusal:
        return {"refusal": str(refusal)}
    return _plan(found, request, int(time.time()) if now is None else now)


def _refuse_foreign_secrets(found: Mapping[str, Object], request: Request) -> None:
    for name in (request.ca_secret, *request.leaves):
        if name in found and _annotations(found[name]).get(AUTHORITY) != request.ca_secret:
            raise Refusal(
                f"Secret {name} exists and was not issued by the CA {request.ca_secret}, so it is left alone. "
                f"Choose another name. Delete Secret {name} only if nothing needs it"
            )


def _plan(found: Mapping[str, Object], request: Request, now: int) -> Object:
    leaves = {name: _read_leaf(found[name]) if name in found else None for name in request.leaves}
    before = _read_ca(found.get(request.ca_secret, {}))
    ca = rotation.advance(before, list(leaves.values()), request, now)
    events = _ca_events(before, ca, request.ca_secret)
    due = [rotation.ca_due(ca, request)]
    issued, new, renewed = {}, [], []
    for name, leaf in leaves.items():
        names = request.leaves[name]
        reason = leaf and rotation.why_reissue(leaf, names, ca, request, now)
        if leaf and leaf.pair and not reason:
            pair = leaf.pair
        else:
            pair = x509.new_leaf(names, ca.signer, now, request.duration)
            if reason:
                renewed.append(f"{name} ({reason})")
            else:
                new.append(name)
        issued[name] = {"ca.crt": x509.as_pem(ca.trusted), **pair.as_data("tls")}
        due.append(rotation.leaf_due(pair.certificate, ca))
    for verb, subjects in (("Issued", new), ("Renewed", renewed)):
        if subjects:
            message = f"{verb} the certificate in Secret {name_list(subjects)}"
            events.append({"reason": f"Certificate{verb}", "message": message})

    # The CA is written first, so that no leaf certificate ever depends on a key that is not stored.
    wanted = [_ca_secret(ca, request), *(_secret(name, issued[name], request, {}) for name in issued)]
    writes = [
        _with_precondition(secret, existing)
        for secret in wanted
        if not _matches(secret, existing := found.get(secret["metadata"]["name"]))
    ]
    return {"writes": writes, "events": events, "issued": issued, "next_change": max(1, min(due) - now)}


def _ca_events(before: CA | None, after: CA, name: str) -> list[Object]:
    if before and (before.phase, before.newest.certificate) == (after.phase, after.newest.certificate):
        return []
    if after.phase == rotation.TRUSTING:
        reason, message = "AuthorityRotating", f"Created a new CA in Secret {name}. Both it and the old CA are trusted"
    elif after.phase:
        reason, message = "AuthorityRotating", f"The new CA in Secret {name} signs certificates from now on"
    elif before:
        reason, message = "AuthorityRotated", f"Only the new CA in Secret {name} is trusted from now on"
    else:
        return []
    return [{"reason": reason, "message": message}]


def _read_leaf(secret: Object) -> Leaf:
    data = _data(secret)
    return Leaf(x509.read_pair(data, "tls"), tuple(x509.read_certificates(data.get("ca.crt", ""))))


def _read_ca(secret: Object) -> CA | None:
    data, annotations = _data(secret), _annotations(secret)
    newest = x509.read_pair(data, "tls")
    if not (newest and x509.is_ca(newest.certificate)):
        return None
    phase, since = annotations.get(PHASE), annotations.get(SINCE, "")
    if phase not in (rotation.TRUSTING, rotation.REPLACING):
        return CA(newest)
    previous = x509.read_pair(data, "previous") if phase == rotation.TRUSTING else None
    trusted = [*x509.read_certificates(data.get("ca.crt", "")), *([previous.certificate] if previous else [])]
    outgoing = tuple(each for each in dict.fromkeys(trusted) if each != newest.certificate)
    return CA(newest, outgoing, previous, phase, int(since) if since.isdecimal() else None)


def _ca_secret(ca: CA, request: Request) -> Object:
    data = {"ca.crt": x509.as_pem(ca.trusted), **ca.newest.as_data("tls")}
    if ca.previous:
        data |= ca.previous.as_data("previous")
    # Always written, even if empty, so that the server-side apply replaces a value that another manager has set.
    annotations = {PHASE: ca.phase, SINCE: "" if ca.since is None else str(ca.since)}
    return _secret(request.ca_secret, data, request, annotations)


def _secret(name: str, data: Mapping[str, str], request: Request, extra_annotations: dict[str, str]) -> Object:
    annotations = {AUTHORITY: request.ca_secret, **extra_annotations, **({RETAIN: "true"} if request.retain else {})}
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
    """Whether the Secret already has the wanted labels, annotations and data. Extra keys are ignored."""
    if not existing:
        return False
    parts = [(wanted["metadata"][key], existing["metadata"].get(key)) for key in ("labels", "annotations")]
    parts.append((wanted["data"], existing["data"]))
    return all((theirs or {}).get(key) == value for ours, theirs in parts for key, value in ours.items())


def _with_precondition(secret: Object, existing: Object | None) -> Object:
    """Adds a precondition, so that the write fails if another Secret has taken the name since it was read."""
    # No Secret has resourceVersion 1, so this conflicts with any that exists. An apply that creates ignores it.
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

"""Reads the object in the body of a request or a reply."""

import yaml

from rolecall.kube import deep_json, manifests
from rolecall.kube.client import ApiError
from rolecall.kube.objects import Object, annotations
from rolecall.proxy.calls import Call
from rolecall.util import safe_yaml

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def parse_json(body: bytes) -> Object | None:
    try:
        return _with_metadata(deep_json.loads(body))
    except ValueError:
        return None


def parse(body: bytes) -> Object | None:
    """None for what cannot be read: the API server will say what is wrong with it."""
    try:
        return parse_json(body) or _with_metadata(manifests.parse(body))
    except (ValueError, yaml.YAMLError):
        return None


def applied_by_client(call: Call, body: bytes) -> Object | None:
    """The manifest behind a patch from `kubectl apply`, or from a task with `apply: true` and no server-side apply."""
    patch = parse_json(body) if call.method == "PATCH" and _LAST_APPLIED.encode() in body else None
    applied = annotations(patch["metadata"]).get(_LAST_APPLIED) if patch else None
    return parse_json(applied.encode()) if isinstance(applied, str) else None


def refuse_large_yaml(body: bytes) -> None:
    """Refuses YAML that is too large to parse. Sent on unread, it would get no owner and none of the checks."""
    if body and not parse_json(body):
        try:
            safe_yaml.check(body)
        except safe_yaml.TooLarge as error:
            raise ApiError(413, f"The operator refuses this manifest: {error.problem}.") from None


def _with_metadata(document: object) -> Object | None:
    return document if isinstance(document, dict) and isinstance(document.get("metadata"), dict) else None

"""Keeps the values of Secrets out of the status and the Events that a run writes."""

import json

import yaml

from rolecall.kube import manifests
from rolecall.kube.client import APPLY_PATCH, encode
from rolecall.kube.objects import Key
from rolecall.proxy.calls import Call
from rolecall.proxy.status_masks import StatusMasks
from rolecall.run.redaction import Secrets


def without_secrets(call: Call, body: bytes, secrets: Secrets, status_masks: StatusMasks, key: Key) -> bytes:
    """Masks a write of status or of an Event. Of a write of a Secret, it remembers the values."""
    shown = (
        ("status",) if call.target.subresource == "status" else ("message", "note") if call.kind.name == "Event" else ()
    )
    if not body or not (shown or call.is_about_secret):
        return body
    try:
        document = manifests.parse(body) if call.content_type == APPLY_PATCH else json.loads(body)
    except (ValueError, yaml.YAMLError):
        return body
    if isinstance(document, list):  # a JSON patch
        return encode(secrets.mask_data(document)) if shown else body
    if not isinstance(document, dict):
        return body
    if not shown:
        secrets.note(document)  # now, since the API server may refuse it, and quote it
        return body
    masked = {name: secrets.mask_data(document[name]) for name in shown if name in document}
    if isinstance(masked.get("status"), dict):
        masked["status"] = status_masks.as_asked(key, document["status"], masked["status"])
    return encode(document | masked)

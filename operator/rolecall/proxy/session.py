"""One run's dealings with the API server: which writes get an owner, and what the run has seen."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import yaml

from rolecall import status, writes
from rolecall.kube import deep_json, manifests
from rolecall.kube.client import APPLY_PATCH, MERGE_PATCH, ApiError, Client, encode
from rolecall.kube.objects import Kind, Object
from rolecall.masking import Secrets
from rolecall.ownership import Owner
from rolecall.proxy import hand_edits
from rolecall.proxy.calls import Target
from rolecall.waking.waker import Attention


@dataclass(frozen=True)
class Call:
    method: str
    kind: Kind
    target: Target
    query: Mapping[str, str]
    content_type: str

    @property
    def rehearsed(self) -> bool:
        return "dryRun" in self.query


class Session:
    def __init__(self, client: Client, owner: Owner, attention: Attention, secrets: Secrets) -> None:
        self._secrets = secrets
        self._client = client
        self.owner = owner
        self._attention = attention
        self._seen: dict[tuple[Kind, str, str], Object | None] = {}
        self.discovery_asked: set[tuple[str, str]] = set()

    async def before(self, call: Call, body: bytes) -> bytes:
        """The body to send on."""
        # First, so that no change can fall between the call and the start of the watch.
        await self._attention.prepare(call.kind, call.target.namespace)
        body = self._without_secrets(call, body)
        creates, applies = call.method == "POST", call.content_type == APPLY_PATCH
        manifest = _parse(body) if creates or applies or call.method == "PUT" else None
        if manifest is None:
            return body
        if creates and call.kind.group == self.owner.key.kind.group and self.owner.shard_labels:
            manifest["metadata"]["labels"] = {**self.owner.shard_labels, **(manifest["metadata"].get("labels") or {})}
        # A replace or an apply that left the owner out would take it off again.
        if not call.target.subresource and (creates or self.owner.native):
            existing = None if creates else await self._existing(call)
            if self.owner.should_own(manifest["metadata"], existing):
                self.owner.mark(manifest["metadata"], call.target.namespace)
                if existing and call.query.get("force", "").lower() == "true" and not call.rehearsed:
                    await self._claim_hand_edits(call, existing)
        return encode(manifest)

    async def rebased(self, call: Call, body: bytes) -> bytes | None:
        """A status write that has met one of the loop's, on top of that. The role may not be of that very kind."""
        wanted = _parse_json(body) if call.target.subresource == "status" and not self.owner.native else None
        current = wanted and await self._client.get(call.kind.path(call.target.namespace, call.target.name))
        if not (wanted and current and isinstance(wanted.get("status"), dict)):
            return None
        if not writes.were_ours(wanted["metadata"].get("resourceVersion"), current["metadata"]):
            return None
        wanted["metadata"]["resourceVersion"] = current["metadata"]["resourceVersion"]
        return encode(
            wanted | {"status": status.with_the_loops_conditions(wanted["status"], writes.status_of(current))}
        )

    def after(self, call: Call, code: int, body: bytes) -> None:
        kind, namespace, name = call.kind, call.target.namespace, call.target.name
        reply = _parse_json(body) if code < 300 else None
        if reply and _is_secret(kind):
            self._secrets.note(reply)
        if call.method == "GET" and not name:
            self._attention.listed(kind, namespace, call.query, reply)
            return
        if call.rehearsed:
            return
        metadata = reply["metadata"] if reply and reply.get("kind") == kind.name else None
        name = name or (metadata or {}).get("name", "")
        if not name:
            return
        previous = self._seen.get((kind, namespace, name))
        if call.method != "DELETE" and (metadata or code == 404):
            self._seen[kind, namespace, name] = metadata
        else:
            self._seen.pop((kind, namespace, name), None)
        self._attention.touched(kind, namespace, name, metadata)
        if metadata and call.method in ("POST", "PUT", "PATCH") and (code == 201 or _changed(previous, metadata)):
            self._attention.wrote(kind, metadata)

    def _without_secrets(self, call: Call, body: bytes) -> bytes:
        shown = (
            ("status",)
            if call.target.subresource == "status"
            else ("message", "note")
            if call.kind.name == "Event"
            else ()
        )
        if not body or not (shown or _is_secret(call.kind)):
            return body
        try:
            document = manifests.parse(body) if call.content_type == APPLY_PATCH else json.loads(body)
        except (ValueError, yaml.YAMLError):
            return body
        if isinstance(document, list):  # a JSON patch
            return encode(self._secrets.mask_data(document)) if shown else body
        if not isinstance(document, dict):
            return body
        if not shown:
            self._secrets.note(document)  # now, since the API server may refuse it, and quote it
            return body
        return encode(document | {name: self._secrets.mask_data(document[name]) for name in shown if name in document})

    async def _claim_hand_edits(self, call: Call, existing: Object) -> None:
        if entries := hand_edits.claim(existing.get("managedFields") or [], call.query.get("fieldManager", "")):
            patch = {"metadata": {"managedFields": entries, "resourceVersion": existing["resourceVersion"]}}
            path = call.kind.path(call.target.namespace, call.target.name)
            try:
                await self._client.request("PATCH", path, patch, content_type=MERGE_PATCH)
            except ApiError as error:
                if error.status not in (404, 409):  # it has just changed again, and that wakes its owner
                    raise

    async def _existing(self, call: Call) -> Object | None:
        kind, namespace, name = call.kind, call.target.namespace, call.target.name
        if (kind, namespace, name) in self._seen:
            return self._seen[kind, namespace, name]
        found = await self._client.get(kind.path(namespace, name), metadata_only=True)
        return found and found["metadata"]


def _is_secret(kind: Kind) -> bool:
    return (kind.group, kind.name) == ("", "Secret")


def _changed(before: Object | None, after: Object) -> bool:
    """Whether a write made the version that it returned. One that did nothing may return someone else's."""
    measure = "generation" if "generation" in after else "resourceVersion"
    return before is not None and before.get(measure) != after.get(measure)


def _parse_json(body: bytes) -> Object | None:
    try:
        return _with_metadata(deep_json.loads(body))
    except ValueError:
        return None


def _parse(body: bytes) -> Object | None:
    """None for what cannot be read: the API server will say what is wrong with it."""
    try:
        return _parse_json(body) or _with_metadata(manifests.parse(body))
    except (ValueError, yaml.YAMLError):
        return None


def _with_metadata(document: object) -> Object | None:
    return document if isinstance(document, dict) and isinstance(document.get("metadata"), dict) else None

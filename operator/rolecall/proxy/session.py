"""The proxy's state for one run. It edits requests, to set owners and mask Secrets, and records the replies."""

import contextlib
import functools
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rolecall.engine.checks.check import Check
from rolecall.engine.job import DataUsage
from rolecall.kube import deep_json, field_paths, protobuf
from rolecall.kube.client import APPLY_PATCH, MERGE_PATCH, ApiError, Client, encode
from rolecall.kube.objects import Key, Kind, Object
from rolecall.proxy import adoption, bodies, hand_edits, masking, owner_marks
from rolecall.proxy.calls import Call, Target
from rolecall.proxy.conflict_guard import ConflictGuard, TryWrite
from rolecall.proxy.dry_run import Change, DryRun
from rolecall.proxy.labelling import stamping
from rolecall.proxy.labelling.api import Api
from rolecall.proxy.labelling.inventory import Inventory
from rolecall.proxy.labelling.updater import Updater
from rolecall.proxy.ownership import Owner
from rolecall.proxy.recording import Recorder
from rolecall.proxy.status_masks import StatusMasks
from rolecall.proxy.tracker import Tracker
from rolecall.run.redaction import Secrets
from rolecall.status import conditions, writer

log = logging.getLogger(__name__)

_MOST_WRITES, _MOST_FIELDS = 50, 5


@dataclass
class Session:
    client: Client
    owner: Owner
    tracker: Tracker
    secrets: Secrets
    conflict_guard: ConflictGuard
    writes: Sequence[str] | None = None  # the kinds, if the watch declares them
    status_masks: StatusMasks = field(default_factory=StatusMasks)
    stamp: stamping.Stamp = field(default_factory=stamping.Stamp)
    dry_run: DryRun | None = None
    recorder: Recorder | None = None
    data_usage: DataUsage = field(default_factory=DataUsage)
    wrote: list[str] = field(default_factory=list)
    checks: dict[str, Check] = field(default_factory=dict)  # by name
    _seen: dict[tuple[Kind, str, str], Object | None] = field(default_factory=dict)
    _orphans: list[tuple[Call, Object]] = field(default_factory=list)

    @functools.cached_property
    def labeller(self) -> Updater:
        """Keeps the inherited metadata of existing objects up to date."""
        api = Api(self.client, self.recorder, is_dry_run=bool(self.dry_run))
        return Updater(api, self.stamp, Inventory(self.owner), self.conflict_guard, self._record_labelling)

    async def before(self, call: Call, body: bytes, try_write: TryWrite) -> bytes:
        """Checks a request, and returns the body to send to the API server. Raises ApiError to refuse it."""
        # First, so that no change can fall between the call and the start of the watch.
        await self.tracker.prepare(call.kind, call.target.namespace)
        if self.recorder and call.kind in self.tracker.kinds:
            self.recorder.record_watch(call.kind, call.target.namespace)
        bodies.refuse_large_yaml(body)
        body = masking.without_secrets(call, body, self.secrets, self.status_masks, self.owner.key)
        if call.method == "GET" or (call.target.subresource == "status" and not self.dry_run):
            return body
        creates = call.method == "POST"
        live = await self._existing(call) if call.target.name and not creates else None
        if call.method == "DELETE":
            if live:
                self.conflict_guard.check_deletion(call, live["metadata"])
            return body
        live = live and await self._labelled_first(call, live, body)
        existing = live and live["metadata"]
        manifest = bodies.parse(body) if creates or call.is_whole else None
        declared = manifest or bodies.applied_by_client(call, body)
        if existing and declared and not call.target.subresource:
            if self.conflict_guard.is_foreign(call, existing, declared["metadata"]):
                await self._refuse_to_overwrite(call, manifest, existing, body, try_write)
            elif self.owner.should_adopt(call.kind, existing, declared["metadata"]) and not call.is_dry_run:
                existing = await self._adopt(call, existing) or existing
        if manifest is not None and not existing and call.content_type == APPLY_PATCH:
            owner_marks.only_create(self.owner, call, manifest["metadata"])
        owned = manifest is not None and owner_marks.mark(self.owner, call, manifest, existing)
        if manifest is not None and existing and not owned and self.owner.profile.strict_ownership:
            owner_marks.keep_owners(self.owner, call, manifest["metadata"], existing)
        if manifest is not None and not call.target.subresource:
            self.owner.keep_blocking_as_is(manifest["metadata"], existing)
            manifest = self._stamped(call, manifest, live)
        body = self._stamped_body(call, body, live) if manifest is None else encode(manifest)
        if existing and self.conflict_guard.needs_review(call, existing, body):
            path = f"{call.object_path}/{call.target.subresource}".rstrip("/")
            if fresh := await self.client.get(path):
                body = await self.conflict_guard.review(
                    call, fresh, manifest or deep_json.mapping(body), body, try_write
                )
        if owned and existing and call.query.get("force", "").lower() == "true" and not call.is_dry_run:
            await self._claim_hand_edits(call, existing)
        return body

    async def rebased(self, call: Call, body: bytes) -> bytes | None:
        """The body for a retry, if a role's status write conflicts only with status writes of the loop.

        The status may be that of another watched resource than the run's own.
        """
        wanted = (
            bodies.parse_json(body) if call.target.subresource == "status" and self.owner.profile.sdk_status else None
        )
        current = wanted and await self.client.get(call.kind.path(call.target.namespace, call.target.name))
        if not (wanted and current and isinstance(wanted.get("status"), dict)):
            return None
        if not writer.only_our_writes_since(wanted["metadata"].get("resourceVersion"), current["metadata"]):
            return None
        wanted["metadata"]["resourceVersion"] = current["metadata"]["resourceVersion"]
        return encode(wanted | {"status": conditions.with_loop_conditions(wanted["status"], writer.status_of(current))})

    async def adopt_orphans(self) -> None:
        """Gives an owner reference back to each object of ours that the last replies showed without one."""
        while self._orphans:
            await self._adopt(*self._orphans.pop())

    def after(self, call: Call, code: int, body: bytes) -> None:
        """Records a reply: the Secrets to mask, the objects to watch, the orphans to adopt, and what was written."""
        kind, namespace, name = call.kind, call.target.namespace, call.target.name
        reply = bodies.parse_json(body) if code < 300 else None
        if reply and call.is_about_secret:
            self.secrets.note(reply)
        if reply and call.method != "DELETE" and not (call.target.subresource or call.is_dry_run or self.dry_run):
            shown = [each.get("metadata") or {} for each in ([reply] if name else reply.get("items") or [])]
            self._orphans += [(call, each) for each in shown if self.owner.should_adopt(kind, each)]
        is_stored = call.method != "DELETE" and not (call.target.subresource or call.is_dry_run)
        if reply and is_stored and self.stamp.is_needed:
            self.labeller.inventory.add_reply(call, reply)
        if call.method == "GET" and not name:
            self.tracker.listed(kind, namespace, call.query, reply)
            return
        found = reply if reply and reply.get("kind") == kind.name else None
        metadata = found and found["metadata"]
        name = name or (metadata or {}).get("name", "")
        previous = self._seen.get((kind, namespace, name))
        if reply and previous and reply.get("kind") == "Scale" and call.method != "GET":
            found = field_paths.put(previous, ("spec", "replicas"), reply["spec"].get("replicas", 0))
        if call.is_dry_run:
            if self.dry_run and reply:
                self._record_dry_run(call, name, previous, found, reply)
            return
        if not name:
            return
        if call.method != "DELETE" and (metadata or code == 404):
            self._seen[kind, namespace, name] = found
        else:
            self._seen.pop((kind, namespace, name), None)
        self.tracker.touched(kind, namespace, name, metadata)
        if reply and call.method != "GET" and call.target.subresource != "status" and kind.name != "Event":
            self._record_write(call, code, f"{kind.name} {name}", previous, found)
        if metadata and call.method in ("POST", "PUT", "PATCH") and (code == 201 or _changed(previous, metadata)):
            self.tracker.wrote(kind, metadata)

    async def own_afterwards(self, call: Call, created: bytes) -> None:
        """Sets the owner on an object that was created in protobuf, as `kubectl create configmap` does."""
        found = bodies.parse_json(created)
        if found and (owner_marks.mark(self.owner, call, found, None) or self.owner.profile.strict_ownership):
            metadata = {name: found["metadata"].get(name) for name in ("annotations", "labels", "ownerReferences")}
            path = call.kind.path(call.target.namespace, found["metadata"]["name"])
            try:
                marked = await self.client.request("PATCH", path, {"metadata": metadata}, content_type=MERGE_PATCH)
            except ApiError as error:
                log.warning("%s: %s gets no owner: %s", self.owner.key, path, error)
            else:
                self.tracker.touched(call.kind, call.target.namespace, marked["metadata"]["name"], marked["metadata"])
                self.tracker.wrote(call.kind, marked["metadata"])
            self._record_new_owner(call.target)

    async def _labelled_first(self, call: Call, live: Object, body: bytes) -> Object:
        """Updates the inherited metadata of an object before the run writes to it, since a policy may demand that.

        A write that names a version would then conflict, so its object waits for the end of the run.
        """
        if call.is_dry_run or call.target.subresource or self.owner.is_being_deleted or b"resourceVersion" in body:
            return live
        return await self.labeller.update_if_own(call.kind, live) if self.stamp.is_needed else live

    def _stamped(self, call: Call, manifest: Object, live: Object | None) -> Object:
        if call.kind.name == "Event":
            return manifest
        if not live:
            return self.stamp.on_new(call.kind, manifest)
        is_own = self.labeller.inventory.is_own(call.kind, live["metadata"])
        return self.stamp.on_whole(call.kind, manifest, live, is_own=is_own, is_dry_run=call.is_dry_run)

    def _stamped_body(self, call: Call, body: bytes, live: Object | None) -> bytes:
        """Does for a patch, or for an object in protobuf, what `_stamped` does for a manifest."""
        if "protobuf" in call.content_type and not call.target.subresource:
            with contextlib.suppress(ValueError):  # the API server will say what is wrong with it
                found = {"metadata": protobuf.metadata(body)}
                stamped = self._stamped(call, found, live)
                return body if stamped == found else protobuf.with_metadata(body, stamped["metadata"])
        elif live and b"volumeClaimTemplates" in body and (patch := deep_json.mapping(body)):
            return encode(stamping.with_live_claim_templates(call.kind, patch, live))
        return body

    def _record_labelling(self, call: Call, before: Object, after: Object) -> None:
        kind, namespace, name = call.kind, call.target.namespace, call.target.name
        if call.is_about_secret:
            self.secrets.note(after)
        if self.dry_run:
            self._record_dry_run(call, name, before, after, after)
            return
        self._seen[kind, namespace, name] = after
        self.tracker.wrote(kind, after["metadata"])
        self._record_write(call, 200, call.subject, before, after)

    def _record_new_owner(self, target: Target) -> None:
        """Some clusters let an account change an object's owner only if it may delete the object."""
        for verb in ("patch", "delete"):
            if self.recorder:
                self.recorder.record(verb, target)

    def _record_write(self, call: Call, code: int, subject: str, before: Object | None, after: Object | None) -> None:
        text = f"{'deleted' if call.method == 'DELETE' else 'created' if code == 201 else 'wrote'} {subject}"
        if before and after and call.method in ("PUT", "PATCH"):
            changed = [field_paths.text(path) for path in self.conflict_guard.record_write(before, after)]
            more = f" and {len(changed) - _MOST_FIELDS} more" if len(changed) > _MOST_FIELDS else ""
            text = f"changed {subject}: {', '.join(changed[:_MOST_FIELDS])}{more}" if changed else ""
        if text and len(self.wrote) < _MOST_WRITES:
            self.wrote.append(text)

    def _record_dry_run(
        self, call: Call, name: str, before: Object | None, after: Object | None, reply: Object
    ) -> None:
        assert self.dry_run
        if call.method != "DELETE":
            changes = [(name, None if call.method == "POST" else before, after)]
        elif name:
            changes = [(name, before, None)]
        else:
            changes = [
                (item["metadata"]["name"], item | {"kind": call.kind.name}, None) for item in reply.get("items") or []
            ]
        for each, old, new in changes:
            self.dry_run.note(Change(Key(call.kind, call.target.namespace, each), old, new))

    async def _refuse_to_overwrite(
        self, call: Call, manifest: Object | None, existing: Object, body: bytes, try_write: TryWrite
    ) -> None:
        """Raises ApiError, unless the write would leave the object as it is."""
        if manifest is not None:
            self.owner.set_created_for(call.kind, call.target.namespace, manifest["metadata"], existing)
        if fresh := await self.client.get(call.object_path):
            self.conflict_guard.check_overwrite(
                call, fresh, await try_write(body if manifest is None else encode(manifest))
            )

    async def _adopt(self, call: Call, metadata: Object) -> Object | None:
        """The object's new metadata, or None if it could not be adopted now."""
        adopted = await adoption.adopt(self.client, self.owner, call.kind, metadata)
        if not adopted:
            return None
        metadata = adopted["metadata"]
        namespace = metadata.get("namespace", "")
        self._seen[call.kind, namespace, metadata["name"]] = adopted
        self.tracker.touched(call.kind, namespace, metadata["name"], metadata)
        self.tracker.wrote(call.kind, metadata)
        self._record_new_owner(replace(call.target, name=metadata["name"]))
        return dict(metadata)

    async def _claim_hand_edits(self, call: Call, existing: Object) -> None:
        protected = self.conflict_guard.protected_fields(call, existing["uid"])
        if entries := hand_edits.claim(existing.get("managedFields") or [], call.manager, protected):
            patch = {"metadata": {"managedFields": entries, "resourceVersion": existing["resourceVersion"]}}
            try:
                await self.client.request("PATCH", call.object_path, patch, content_type=MERGE_PATCH)
            except ApiError as error:
                if error.status not in (404, 409):  # it has just changed again, which queues its owner
                    raise

    async def _existing(self, call: Call) -> Object | None:
        name = call.kind, call.target.namespace, call.target.name
        if name not in self._seen:
            try:
                self._seen[name] = await self.client.get(call.object_path)
            except ApiError as error:
                if error.status != 403 or (self.owner.profile.strict_ownership and call.is_whole):
                    raise
                return None  # a role may be allowed to patch or delete what it may not read
            if self.recorder:
                self.recorder.record("get", replace(call.target, subresource=""))
            if (found := self._seen[name]) and call.is_about_secret:
                self.secrets.note(found)
        return self._seen[name]


def _changed(before: Object | None, after: Object) -> bool:
    """Whether a write changed the object. A write that changed nothing may return a version that someone else made."""
    measure = "generation" if "generation" in after else "resourceVersion"
    return before is not None and before["metadata"].get(measure) != after.get(measure)

"""Sees each change to an existing object first, so that a run takes over no object and fights over no field."""

from collections.abc import Awaitable, Callable, Sequence

from rolecall.kube import field_paths
from rolecall.kube.client import APPLY_PATCH, ApiError, encode
from rolecall.kube.objects import Object, annotations
from rolecall.proxy import flapping
from rolecall.proxy.calls import Call
from rolecall.proxy.ownership import CREATED_FOR, Owner
from rolecall.run.outcome import NAME_TAKEN, Conflict

Trial = Callable[[bytes], Awaitable[Object | None]]  # what a dry run of that body gives, or None if it is refused
_LABELLING = (("metadata", "labels"), ("metadata", "annotations"))


class Referee:
    def __init__(
        self, owner: Owner, ring: flapping.Fights, record: flapping.Record | None, left: Sequence[field_paths.Left]
    ):
        """With no `record`, fights are not looked for."""
        self._owner, self._ring, self._record, self._left = owner, ring, record, left
        self.conflicts: list[Conflict] = []

    def cares(self, call: Call, existing: Object, body: bytes) -> bool:
        """Most writes need no closer look, which costs a read and a dry run."""
        inherited = bool(self._record and f" of {call.subject} is" in self._record.inherited)
        return inherited or bool(self.spared_in(call, existing["uid"])) or self._may_take_over(call, existing, body)

    def spared_in(self, call: Call, uid: str) -> list[field_paths.Path]:
        return self._left_in(call) + (self._record.contested(uid) if self._record else [])

    def is_foreign(self, call: Call, existing: Object, wanted: Object) -> bool:
        """Whether a manifest has the name of an object that has no controller, and that the resource did not create.

        A manifest with the object's UID was written for that very object, so it is a deliberate change.
        """
        owner = self._owner
        if not owner.native or owner.overwrites or owner.rival_in(existing) or wanted.get("uid") == existing["uid"]:
            return False
        return not owner.created(call.kind, existing, wanted)

    def check_overwrite(self, call: Call, live: Object, wanted: Object | None) -> None:
        """Refuses a write to a foreign object, unless its dry run, `wanted`, shows that it overwrites nothing."""
        if wanted and (not any(field_paths.differing(live, wanted)) or self._only_adds(call, wanted["metadata"])):
            return
        creator, _, subject = annotations(live["metadata"]).get(CREATED_FOR, "").partition(":")
        kind, _, name = creator.partition("/")
        is_signed = subject == f"{call.kind.name}/{call.target.name}"
        whose = f"belongs to {kind.partition('.')[0]} {name}" if is_signed else "was not created for this resource"
        message = f"{call.subject} {whose}, so it is left as it is. Use another name, or delete it."
        self.conflicts.append(Conflict(NAME_TAKEN, message))
        raise ApiError(403, message)

    def _only_adds(self, call: Call, after: Object) -> bool:
        """An apply without force cannot change another's field. But it must not add the labels that mean ours."""
        unforced = call.content_type == APPLY_PATCH and call.query.get("force", "").lower() != "true"
        return unforced and CREATED_FOR not in annotations(after) and not self._owner.created(call.kind, after, after)

    def check_deletion(self, call: Call, existing: Object) -> None:
        if self._owner.native and (sibling := self._owner.sibling_in(existing)):
            if self._owner.is_leaving:  # a refusal would keep its finalizer for ever
                raise ApiError(404, f"{call.subject} belongs to {sibling}, so there is none of ours to delete.")
            self._refuse(call, sibling)

    async def review(self, call: Call, live: Object, manifest: Object | None, body: bytes, trial: Trial) -> bytes:
        """The body without what it must not change. Raises ApiError if nothing of the kind is possible."""
        wanted = await trial(body)
        if not wanted:
            return body  # the API server will refuse it again, and say why
        changed = list(field_paths.differing(live, wanted))
        if self._may_take_over(call, live["metadata"], body) and self._takes_over(call, live, wanted, changed):
            self._refuse(call, str(self._owner.rival_in(live["metadata"])))
        left = [path for path in changed if any(path[: len(each)] == each for each in self._left_in(call))]
        spared = left + [path for path in changed if path not in left and self._gives_up(call, live, wanted, path)]
        if not spared:
            return body
        if manifest:
            for path in spared:
                manifest = _sparing(call, manifest, live, path)
            body = encode(manifest)
            wanted = await trial(body)
        if not wanted or set(spared) & set(field_paths.differing(live, wanted)):
            names = ", ".join(map(field_paths.text, spared))
            raise ApiError(403, f"{names} of {call.subject} is left to another party, and this write cannot spare it.")
        return body

    def saw(self, before: Object, after: Object) -> list[field_paths.Path]:
        """After a write. Returns the fields that it has changed."""
        changed = list(field_paths.differing(before, after))
        if self._record and before["metadata"]["uid"] == after["metadata"].get("uid"):
            self._record.overwrote(after, changed)
            self._ring.wrote(self._owner.key, after, changed)
        return changed

    def run_succeeded(self) -> None:
        if self._record and not self.conflicts:
            self._record.end_fights()

    def _left_in(self, call: Call) -> list[field_paths.Path]:
        kind, name = call.kind.name.lower(), call.target.name
        return [each.path for each in self._left if each.kind == kind and each.name in (None, name)]

    def _may_take_over(self, call: Call, existing: Object, body: bytes) -> bool:
        """Operator SDK's roles are let be: many take every owner off a Secret that they were given, to keep it."""
        if call.target.subresource or not (self._owner.native and self._owner.rival_in(existing)):
            return False
        return bool(self._owner.sibling_in(existing)) or call.is_whole or b"ownerReferences" in body

    def _takes_over(self, call: Call, live: Object, wanted: Object, changed: Sequence[field_paths.Path]) -> bool:
        """A runbook may patch what others own, as when it labels a pod, but may not declare all of it its own."""
        owner = self._owner
        if owner.rival_in(wanted["metadata"]) != owner.rival_in(live["metadata"]):
            return True
        if owner.sibling_in(live["metadata"]):
            return bool(changed)
        overwritten = [
            path for path in changed if not owner.overwrites or field_paths.get(live, path) is not field_paths.ABSENT
        ]
        return call.is_whole and any(path[:2] not in _LABELLING for path in overwritten)

    def _gives_up(self, call: Call, live: Object, wanted: Object, path: field_paths.Path) -> bool:
        label = f"{field_paths.text(path)} of {call.subject} is"
        if not (self._record and self._record.gives_up(wanted, path, f"The field {label}")):
            return False
        party = self._ring.other_party(live, path, call.manager)
        message = (
            f"The field {label} also set by {party}, so it is no longer put back. To leave it to them, annotate this "
            f"resource with {field_paths.LEAVE}={call.kind.name}/{call.target.name}:{field_paths.text(path)}. "
            f"Or stop them, and give {flapping.RECONCILE} a new value."
        )
        self.conflicts.append(Conflict("Fight", message))
        return True

    def _refuse(self, call: Call, rival: str) -> None:
        message = f"{call.subject} belongs to {rival}, and is not taken over. Delete it, or use another name."
        self.conflicts.append(Conflict("OwnedByAnother", message))
        raise ApiError(403, message)


def _sparing(call: Call, manifest: Object, live: Object, path: field_paths.Path) -> Object:
    """An apply leaves the field out, if someone else's claim keeps it there. Other writes repeat the live value."""
    others = [each for each in field_paths.managers(live["metadata"], path) if each.get("manager") != call.manager]
    keeps = call.content_type == APPLY_PATCH and others
    if path[0] == "data" and call.kind.name == "Secret":
        manifest = field_paths.put(manifest, ("stringData", *path[1:]), field_paths.ABSENT)
    value = field_paths.ABSENT if keeps else field_paths.get(live, path)
    return dict(field_paths.put(manifest, path, value))

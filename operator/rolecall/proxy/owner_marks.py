"""Edits the metadata of an object that a run writes, so that it has the right owners."""

from rolecall.kube import field_paths
from rolecall.kube.objects import Object
from rolecall.proxy.calls import Call
from rolecall.proxy.ownership import Owner


def mark(owner: Owner, call: Call, manifest: Object, existing: Object | None) -> bool:
    """Adds the owner to the manifest if it should have one, and returns whether it did."""
    creates, metadata = call.method == "POST", manifest["metadata"]
    if creates and call.kind.group == owner.key.kind.group and owner.shard_labels:
        metadata["labels"] = {**owner.shard_labels, **(metadata.get("labels") or {})}
    if owner.profile.strict_ownership and not call.target.subresource and call.kind.name != "Event":
        owner.set_created_for(call.kind, call.target.namespace, metadata, existing)
    # A replace or an apply that left the owner out would take it off again.
    if (
        call.target.subresource
        or not (creates or owner.profile.strict_ownership)
        or not owner.should_own(metadata, existing)
    ):
        return False
    owner.set_owner(metadata, call.target.namespace)
    return True


def only_create(owner: Owner, call: Call, wanted: Object) -> None:
    """Makes an apply fail if someone has taken the name since the run found it free.

    No object has version 1, and an apply that creates its object ignores the version.
    """
    if owner.profile.strict_ownership and not (owner.overwrites or call.target.subresource or call.is_dry_run):
        wanted.setdefault("resourceVersion", "1")


def keep_owners(owner: Owner, call: Call, wanted: Object, existing: Object) -> None:
    """Copies another controller's owner references into a write that would otherwise remove them."""
    setters = [each.get("manager") for each in field_paths.managers(existing, ("metadata", "ownerReferences"))]
    would_drop = call.method == "PUT" or call.manager in setters
    if would_drop and owner.other_controller(existing) and existing.get("ownerReferences"):
        wanted.setdefault("ownerReferences", existing["ownerReferences"])

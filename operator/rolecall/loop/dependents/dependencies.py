"""The objects that one run read and wrote, from which follows whether a later change needs another run. Pure."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from rolecall.kube import selectors
from rolecall.kube.objects import Kind, Object, annotations
from rolecall.loop.dependents.metadata_watches import Change
from rolecall.proxy.ownership import Owner

Name = tuple[Kind, str, str]  # kind, namespace, name


@dataclass(frozen=True)
class Listing:
    kind: Kind
    namespace: str
    labels: tuple[selectors.Requirement, ...]
    name: str
    version: int

    def covers(self, change: Change) -> bool:
        metadata = change.metadata
        return (
            self.kind == change.kind
            and self.namespace in ("", metadata.get("namespace", ""))
            and self.name in ("", metadata["name"])
            and selectors.matches(self.labels, metadata.get("labels"))
        )


@dataclass
class Dependencies:
    owner: Owner
    # The version at which the run first saw each object: it may have acted on that, whatever it saw later.
    objects: dict[Name, int] = field(default_factory=dict)
    listings: list[Listing] = field(default_factory=list)
    own_writes: set[tuple[Kind, int]] = field(default_factory=set)
    fingerprints: dict[Name, Hashable] = field(default_factory=dict)

    def add_object(self, kind: Kind, namespace: str, name: str, metadata: Object | None) -> None:
        if self.owner.profile.watches_all_reads:
            self.objects.setdefault((kind, namespace, name), version(metadata))
        elif metadata and self.owner.owns(metadata):
            self.fingerprints.setdefault((kind, namespace, name), _fingerprint(metadata))

    def add_listing(self, kind: Kind, namespace: str, query: Mapping[str, str], reply: Object | None) -> None:
        if self.owner.profile.watches_all_reads:
            fields = selectors.parse(query.get("fieldSelector", ""))
            name = next((term.values[0] for term in fields if term[:2] == ("metadata.name", "In")), "")
            labels = selectors.parse(query.get("labelSelector", ""))
            listing = Listing(kind, namespace, labels, name, version(reply and reply["metadata"]))
            if not any(
                (old.kind, old.namespace, old.labels, old.name) == (kind, namespace, labels, name)
                for old in self.listings
            ):
                self.listings.append(listing)
        # An item that loses its label no longer matches the selector, and that change must be seen too.
        if "labelSelector" in query or not self.owner.profile.watches_all_reads:
            for item in (reply or {}).get("items") or []:
                metadata = item["metadata"]
                self.add_object(kind, metadata.get("namespace", ""), metadata["name"], metadata)

    def is_relevant(self, change: Change) -> bool:
        if change.metadata.get("uid") == self.owner.uid:
            return False  # predicates.py decides about the resource's own changes
        return (
            self._is_newer_than_read(change) if self.owner.profile.watches_all_reads else self._is_edit_of_child(change)
        )

    def _is_newer_than_read(self, change: Change) -> bool:
        """Whether the run neither saw nor made this version of an object that it read or owns."""
        changed_at = version(change.metadata)
        if change.type != "DELETED" and (change.kind, changed_at) in self.own_writes:
            return False
        seen_at = [listing.version for listing in self.listings if listing.covers(change)]
        if (name := name_of(change)) in self.objects:
            seen_at.append(self.objects[name])
        if not seen_at:
            return self.owner.owns(change.metadata)
        return not changed_at or changed_at > min(seen_at)

    def _is_edit_of_child(self, change: Change) -> bool:
        """Operator SDK's rule: a child was edited or deleted. Its creation and its status do not count."""
        if not self.owner.owns(change.metadata):
            return False
        if change.type == "DELETED":
            self.fingerprints.pop(name_of(change), None)
            return True
        before, self.fingerprints[name_of(change)] = (
            self.fingerprints.get(name_of(change)),
            _fingerprint(change.metadata),
        )
        return change.type == "MODIFIED" and before != self.fingerprints[name_of(change)]


def name_of(change: Change) -> Name:
    return change.kind, change.metadata.get("namespace", ""), change.metadata["name"]


def version(metadata: Object | None) -> int:
    """The resourceVersion as a number. It is 0 when unknown, so that every change counts as newer."""
    text = (metadata or {}).get("resourceVersion", "")
    return int(text) if text.isdecimal() else 0


def _fingerprint(metadata: Object) -> Hashable:
    """A hash that changes with any edit of the object except its status, as far as metadata shows that."""
    return hash(
        (
            metadata.get("generation") or metadata.get("resourceVersion"),
            frozenset((metadata.get("labels") or {}).items()),
            frozenset(annotations(metadata).items()),
            tuple(metadata.get("finalizers") or ()),
        )
    )

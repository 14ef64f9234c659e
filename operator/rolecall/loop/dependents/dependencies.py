"""What one run read and wrote, and so which changes are news to it. Pure."""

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
class Interests:
    owner: Owner
    # The version at which the run first saw each object: it may have acted on that, whatever it saw later.
    objects: dict[Name, int] = field(default_factory=dict)
    listings: list[Listing] = field(default_factory=list)
    own_writes: set[tuple[Kind, int]] = field(default_factory=set)
    shapes: dict[Name, Hashable] = field(default_factory=dict)

    def add_object(self, kind: Kind, namespace: str, name: str, metadata: Object | None) -> None:
        if self.owner.native:
            self.objects.setdefault((kind, namespace, name), version(metadata))
        elif metadata and self.owner.owns(metadata):
            self.shapes.setdefault((kind, namespace, name), _shape(metadata))

    def add_listing(self, kind: Kind, namespace: str, query: Mapping[str, str], reply: Object | None) -> None:
        if self.owner.native:
            fields = selectors.parse(query.get("fieldSelector", ""))
            name = next((term.values[0] for term in fields if term[:2] == ("metadata.name", "In")), "")
            labels = selectors.parse(query.get("labelSelector", ""))
            listing = Listing(kind, namespace, labels, name, version(reply and reply["metadata"]))
            if not any(
                (old.kind, old.namespace, old.labels, old.name) == (kind, namespace, labels, name)
                for old in self.listings
            ):
                self.listings.append(listing)
        # An item that loses its label no longer matches the selector, and that is news too.
        if "labelSelector" in query or not self.owner.native:
            for item in (reply or {}).get("items") or []:
                metadata = item["metadata"]
                self.add_object(kind, metadata.get("namespace", ""), metadata["name"], metadata)

    def is_news(self, change: Change) -> bool:
        if change.metadata.get("uid") == self.owner.uid:
            return False  # the resource's own changes are judged as triggers
        return self._is_news_to_native(change) if self.owner.native else self._is_news_to_sdk(change)

    def _is_news_to_native(self, change: Change) -> bool:
        changed_at = version(change.metadata)
        if change.type != "DELETED" and (change.kind, changed_at) in self.own_writes:
            return False
        seen_at = [listing.version for listing in self.listings if listing.covers(change)]
        if (name := name_of(change)) in self.objects:
            seen_at.append(self.objects[name])
        if not seen_at:
            return self.owner.owns(change.metadata)
        return not changed_at or changed_at > min(seen_at)

    def _is_news_to_sdk(self, change: Change) -> bool:
        """Children only, and neither their creation nor their status."""
        if not self.owner.owns(change.metadata):
            return False
        if change.type == "DELETED":
            self.shapes.pop(name_of(change), None)
            return True
        before, self.shapes[name_of(change)] = self.shapes.get(name_of(change)), _shape(change.metadata)
        return change.type == "MODIFIED" and before != self.shapes[name_of(change)]


def name_of(change: Change) -> Name:
    return change.kind, change.metadata.get("namespace", ""), change.metadata["name"]


def version(metadata: Object | None) -> int:
    """Zero when unknown, which makes every change news."""
    text = (metadata or {}).get("resourceVersion", "")
    return int(text) if text.isdecimal() else 0


def _shape(metadata: Object) -> Hashable:
    """Changes with everything but the status, as far as metadata can tell."""
    return hash(
        (
            metadata.get("generation") or metadata.get("resourceVersion"),
            frozenset((metadata.get("labels") or {}).items()),
            frozenset(annotations(metadata).items()),
            tuple(metadata.get("finalizers") or ()),
        )
    )

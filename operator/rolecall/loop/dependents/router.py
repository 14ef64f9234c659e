"""Queues the resources that depend on an object when that object changes."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping

from rolecall.config.watch import Watch
from rolecall.kube.client import Client
from rolecall.kube.objects import Key, Kind, Object
from rolecall.loop.dependents.dependencies import Dependencies, Listing, name_of, version
from rolecall.loop.dependents.metadata_watches import Change, MetadataWatches
from rolecall.proxy import ownership

_MOST_BUFFERED = 1000


class Router:
    def __init__(
        self,
        client: Client,
        namespaces: Collection[str],
        enqueue: Callable[[Key, str], None],
        on_touch: Callable[[Key], None] | None = None,
    ) -> None:
        """`on_touch` is called for each object that a run has read or written by name."""
        self._on_touch = on_touch
        self.metadata_watches = MetadataWatches(client, not namespaces, self._deliver, self._enqueue_all)
        self._enqueue = enqueue
        self._idle: dict[Key, Dependencies] = {}
        self._running: dict[Key, RunTracker] = {}
        self._index: defaultdict[Hashable, set[Key]] = defaultdict(set)
        self._kinds: dict[Key, set[Kind]] = {}

    @contextlib.contextmanager
    def tracking(self, watch: Watch, owner: ownership.Owner) -> Iterator["RunTracker"]:
        """Tracks one run. Its dependencies replace those of the resource's last run."""
        key = owner.key
        self.forget(key)
        tracker = self._running[key] = RunTracker(self.metadata_watches, watch, owner, self._on_touch)
        try:
            yield tracker
        finally:
            del self._running[key]
            self._idle[key] = tracker.dependencies
            self._kinds[key] = tracker.kinds
            for entry in _index_entries(tracker.dependencies):
                self._index[entry].add(key)
            # Only now is it known which of these the run had seen, or had caused.
            relevant = [change for change in tracker.buffered if tracker.dependencies.is_relevant(change)]
            if relevant or tracker.missed:
                self._enqueue(key, _describe(relevant[0]) if relevant else "changes during the last run")

    def forget(self, key: Key) -> None:
        self._kinds.pop(key, None)
        if dependencies := self._idle.pop(key, None):
            for entry in _index_entries(dependencies):
                self._index[entry].discard(key)
                if not self._index[entry]:
                    del self._index[entry]

    def _deliver(self, change: Change) -> None:
        for tracker in self._running.values():
            tracker.buffer(change)
        kind, namespace, _ = name = name_of(change)
        labels = (change.metadata.get("labels") or {}).items()
        entries: list[Hashable] = [name, *ownership.claimed_owners(change.metadata)]
        entries += [(kind, scope, label) for scope in (namespace, "") for label in (None, *labels)]
        for key in set().union(*(self._index.get(entry, ()) for entry in entries)):
            if kind in self._kinds[key] and self._idle[key].is_relevant(change):
                self._enqueue(key, _describe(change))

    def _enqueue_all(self, kind: Kind) -> None:
        for tracker in self._running.values():
            tracker.missed |= kind in tracker.kinds
        for key in [key for key, kinds in self._kinds.items() if kind in kinds]:
            self._enqueue(key, f"a gap in the watch on {kind.plural}")


class RunTracker:
    """Collects the dependencies of an active run, and buffers the changes that arrive until it ends."""

    def __init__(
        self,
        metadata_watches: MetadataWatches,
        watch: Watch,
        owner: ownership.Owner,
        on_touch: Callable[[Key], None] | None,
    ) -> None:
        self._on_touch = on_touch
        self._metadata_watches = metadata_watches
        self._watch = watch
        self.dependencies = Dependencies(owner)
        self.kinds: set[Kind] = set()
        self.buffered: list[Change] = []
        self.missed = False
        self.is_all_watched = True

    async def prepare(self, kind: Kind, namespace: str) -> None:
        watch = self._watch
        excluded = any((b.group, b.version, b.kind) == (kind.group, kind.version, kind.name) for b in watch.blacklist)
        in_scope = kind.namespaced or watch.profile.watches_all_reads or watch.watch_cluster_scoped_resources
        wanted = watch.watch_dependent_resources and (
            watch.profile.watches_all_reads or self.dependencies.owner.sets_references
        )
        if wanted and not excluded and (in_scope or not self.dependencies.owner.key.namespace):
            self.kinds.add(kind)
            if not await self._metadata_watches.ensure(kind, namespace):
                self.is_all_watched = False

    def touched(self, kind: Kind, namespace: str, name: str, metadata: Object | None) -> None:
        if metadata and self._on_touch:
            self._on_touch(Key(kind, namespace, name))
        if kind in self.kinds:
            self.dependencies.add_object(kind, namespace, name, metadata)

    def listed(self, kind: Kind, namespace: str, query: Mapping[str, str], reply: Object | None) -> None:
        if kind in self.kinds:
            self.dependencies.add_listing(kind, namespace, query, reply)

    def wrote(self, kind: Kind, metadata: Object) -> None:
        if kind in self.kinds and version(metadata):
            self.dependencies.own_writes.add((kind, version(metadata)))

    def buffer(self, change: Change) -> None:
        if change.kind not in self.kinds:
            return
        self.buffered.append(change)
        if (
            len(self.buffered) > _MOST_BUFFERED
        ):  # a long run on a busy cluster: evaluate the oldest by what is known so far
            self.missed |= self.dependencies.is_relevant(self.buffered.pop(0))


def _index_entries(dependencies: Dependencies) -> set[Hashable]:
    key = dependencies.owner.key
    as_owner = (key.kind.group, key.kind.name, key.namespace, key.name)
    return {as_owner, *dependencies.objects, *map(_listing_entry, dependencies.listings)}


def _listing_entry(listing: Listing) -> Hashable:
    """Indexes a listing by one label that its items must have, so that a change is not tested on every resource."""
    exact = [(term.key, term.values[0]) for term in listing.labels if term.operator == "In" and len(term.values) == 1]
    selective = [label for label in exact if label[0].endswith("instance")] or exact
    return listing.kind, listing.namespace, selective[0] if selective else None


def _describe(change: Change) -> str:
    verb = {"ADDED": "created", "DELETED": "deleted"}.get(change.type, "changed")
    return f"{change.kind.name} {change.metadata['name']} {verb}"

"""Routes each change to the resources that it concerns."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping

from rolecall.config.watch import Watch
from rolecall.kube.client import Client
from rolecall.kube.objects import Key, Kind, Object
from rolecall.loop.dependents.dependencies import Interests, Listing, name_of, version
from rolecall.loop.dependents.metadata_watches import Change, Streams
from rolecall.proxy import ownership

_MOST_HELD = 1000


class Waker:
    def __init__(
        self,
        client: Client,
        namespaces: Collection[str],
        wake: Callable[[Key, str], None],
        on_touch: Callable[[Key], None] | None = None,
    ) -> None:
        """`on_touch` hears of each object that a run has read or written by name."""
        self._on_touch = on_touch
        self.streams = Streams(client, not namespaces, self._deliver, self._wake_all)
        self._wake = wake
        self._idle: dict[Key, Interests] = {}
        self._running: dict[Key, Attention] = {}
        self._index: defaultdict[Hashable, set[Key]] = defaultdict(set)
        self._kinds: dict[Key, set[Kind]] = {}

    @contextlib.contextmanager
    def attending(self, watch: Watch, owner: ownership.Owner) -> Iterator["Attention"]:
        """For the length of a run. What it reads replaces what the last run read."""
        key = owner.key
        self.forget(key)
        attention = self._running[key] = Attention(self.streams, watch, owner, self._on_touch)
        try:
            yield attention
        finally:
            del self._running[key]
            self._idle[key] = attention.interests
            self._kinds[key] = attention.kinds
            for entry in _index_entries(attention.interests):
                self._index[entry].add(key)
            # Only now is it known which of these the run had seen, or had caused.
            news = [change for change in attention.held if attention.interests.is_news(change)]
            if news or attention.missed:
                self._wake(key, _describe(news[0]) if news else "changes during the last run")

    def forget(self, key: Key) -> None:
        self._kinds.pop(key, None)
        if interests := self._idle.pop(key, None):
            for entry in _index_entries(interests):
                self._index[entry].discard(key)
                if not self._index[entry]:
                    del self._index[entry]

    def _deliver(self, change: Change) -> None:
        for attention in self._running.values():
            attention.hold(change)
        kind, namespace, _ = name = name_of(change)
        labels = (change.metadata.get("labels") or {}).items()
        entries: list[Hashable] = [name, *ownership.claimed_owners(change.metadata)]
        entries += [(kind, scope, label) for scope in (namespace, "") for label in (None, *labels)]
        for key in set().union(*(self._index.get(entry, ()) for entry in entries)):
            if kind in self._kinds[key] and self._idle[key].is_news(change):
                self._wake(key, _describe(change))

    def _wake_all(self, kind: Kind) -> None:
        for attention in self._running.values():
            attention.missed |= kind in attention.kinds
        for key in [key for key, kinds in self._kinds.items() if kind in kinds]:
            self._wake(key, f"a gap in the watch on {kind.plural}")


class Attention:
    """Collects the interests of a run under way, and holds the changes that arrive meanwhile."""

    def __init__(
        self, streams: Streams, watch: Watch, owner: ownership.Owner, on_touch: Callable[[Key], None] | None
    ) -> None:
        self._on_touch = on_touch
        self._streams = streams
        self._watch = watch
        self.interests = Interests(owner)
        self.kinds: set[Kind] = set()
        self.held: list[Change] = []
        self.missed = False

    async def prepare(self, kind: Kind, namespace: str) -> None:
        watch = self._watch
        excluded = any((b.group, b.version, b.kind) == (kind.group, kind.version, kind.name) for b in watch.blacklist)
        in_scope = kind.namespaced or watch.native or watch.watch_cluster_scoped_resources
        wanted = watch.watch_dependent_resources and (watch.native or self.interests.owner.marks)
        if wanted and not excluded and (in_scope or not self.interests.owner.key.namespace):
            self.kinds.add(kind)
            await self._streams.ensure(kind, namespace)

    def touched(self, kind: Kind, namespace: str, name: str, metadata: Object | None) -> None:
        if metadata and self._on_touch:
            self._on_touch(Key(kind, namespace, name))
        if kind in self.kinds:
            self.interests.add_object(kind, namespace, name, metadata)

    def listed(self, kind: Kind, namespace: str, query: Mapping[str, str], reply: Object | None) -> None:
        if kind in self.kinds:
            self.interests.add_listing(kind, namespace, query, reply)

    def wrote(self, kind: Kind, metadata: Object) -> None:
        if kind in self.kinds and version(metadata):
            self.interests.own_writes.add((kind, version(metadata)))

    def hold(self, change: Change) -> None:
        if change.kind not in self.kinds:
            return
        self.held.append(change)
        if len(self.held) > _MOST_HELD:  # a long run on a busy cluster: judge the oldest by what is known so far
            self.missed |= self.interests.is_news(self.held.pop(0))


def _index_entries(interests: Interests) -> set[Hashable]:
    key = interests.owner.key
    as_owner = (key.kind.group, key.kind.name, key.namespace, key.name)
    return {as_owner, *interests.objects, *map(_listing_entry, interests.listings)}


def _listing_entry(listing: Listing) -> Hashable:
    """Files a listing under one label that its items must have, so that a change is not tried on every resource."""
    exact = [(term.key, term.values[0]) for term in listing.labels if term.operator == "In" and len(term.values) == 1]
    telling = [label for label in exact if label[0].endswith("instance")] or exact
    return listing.kind, listing.namespace, telling[0] if telling else None


def _describe(change: Change) -> str:
    verb = {"ADDED": "created", "DELETED": "deleted"}.get(change.type, "changed")
    return f"{change.kind.name} {change.metadata['name']} {verb}"

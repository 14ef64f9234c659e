"""What the proxy tells the loop about a run's API calls, so that a change to those objects queues the resource."""

from collections.abc import Mapping
from typing import Protocol

from rolecall.kube.objects import Kind, Object


class Tracker(Protocol):
    """loop/dependents/router.py implements this."""

    kinds: set[Kind]  # the kinds that are watched for this run

    async def prepare(self, kind: Kind, namespace: str) -> None:
        """Starts to watch the kind. It is called before a request is sent, so that no later change is missed."""

    def touched(self, kind: Kind, namespace: str, name: str, metadata: Object | None) -> None:
        """The run read or wrote an object by name. `metadata` is None if there is no such object."""

    def listed(self, kind: Kind, namespace: str, query: Mapping[str, str], reply: Object | None) -> None:
        """The run listed a kind."""

    def wrote(self, kind: Kind, metadata: Object) -> None:
        """The run made this version of an object, which therefore causes no new run."""

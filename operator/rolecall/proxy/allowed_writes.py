"""What a watch's `writes` lets its runs change. Pure."""

from collections.abc import Sequence

from rolecall.kube.objects import Key, Kind
from rolecall.proxy.calls import Target

_READS = ("GET", "HEAD", "OPTIONS")
_REVIEW_GROUPS = ("authorization.k8s.io", "authentication.k8s.io")  # sent with POST, but never stored


def is_write(method: str, target: Target | None, upgrades: bool) -> bool:
    """An exec in a pod counts as a write. A port-forward does not, since modules need it to observe a server."""
    if target and (target.group in _REVIEW_GROUPS or target.subresource == "portforward"):
        return False
    return method not in _READS or (upgrades and not (target and target.subresource == "log"))


def refusal(writes: Sequence[str], own: Key, kind: Kind | None, target: Target | None) -> str | None:
    """Why the write is refused, or None. A run may always post Events and write its own resource's status."""
    if not kind or not target:
        return "This watch declares what it writes, and this request is for a kind that the cluster does not know."
    is_own = (kind.group, kind.name, target.namespace, target.name) == (own.kind.group, own.kind.name, *own[1:])
    is_event = kind.name == "Event" and kind.group in ("", "events.k8s.io")
    if is_event or (is_own and target.subresource == "status") or {kind.name, kind.with_group} & {*writes}:
        return None
    return f"The watch of {own.kind.name} may not write {kind.name}: add it to `writes` in watches.yaml."

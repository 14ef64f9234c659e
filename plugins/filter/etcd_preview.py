"""Describes what later runs of an EtcdCluster will do if all goes well. `rolecall plan` shows these sentences."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..module_utils.kube.pods import Object
from ..plugin_utils.etcd.members import Member, needs_restart
from ..plugin_utils.wording import counted


def etcd_upcoming_steps(members: list[Member], spec: Object, versions: Sequence[str], bootstrapped: bool) -> list[str]:
    """Returns a sentence for each step that is left until an EtcdCluster matches its spec.

    Args:
        members: The result of `etcd_members`.
        versions: The releases that an upgrade has yet to pass through.
        bootstrapped: Whether the cluster has ever been bootstrapped.
    """
    if not bootstrapped:
        return [f"Bootstrap the cluster with {counted(spec['size'], 'voter')}"]
    listed = [member for member in members if member["listed"]]
    if not listed:
        return []  # with no leader, nothing is known of the members
    more, size = spec["size"] - len(listed), len(listed)
    steps = [f"Add a learner, and promote it once it has caught up ({size + n + 1} voters)" for n in range(more)]
    steps += [f"Remove a member and delete its volume ({counted(size - n - 1, 'voter')})" for n in range(-more)]
    outdated = min(sum(map(needs_restart, listed)), spec["size"])
    if outdated and not versions:
        steps.append(f"Restart {counted(outdated, 'member')}, one at a time and the leader last")
    backup = "Take a backup, then upgrade" if spec["upgrade"]["backup"] else "Upgrade"
    return steps + [f"{backup} to {version}, one member at a time and the leader last" for version in versions]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"etcd_upcoming_steps": etcd_upcoming_steps}

"""Reads from an EtcdCluster's status who leads and who is a member, so that the role `store` can see what changes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object
from ..plugin_utils.topology import Topology


def etcd_topology(status: Object, spec: Object) -> Topology:
    """Returns the leader and the members that a status shows, for the filter topology_changes.

    Args:
        status: The status of an EtcdCluster.
    """
    members = status.get("members") or []
    return {
        "cluster": status.get("clusterId"),
        "title": "leader",
        "leaders": {"cluster": status.get("leader")},
        "members": {"cluster": {member["name"]: member.get("id") for member in members}},
        "healthy": bool(status.get("leader")) and all(member.get("healthy") for member in members),
        "size": spec["size"],
    }


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"etcd_topology": etcd_topology}

"""Builds the check that a run of an EtcdCluster leaves with the operator."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.etcd import summary
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils.quantities import quantity


def etcd_volume_needs(observed: Object) -> dict[str, int]:
    """Returns how many bytes of its volume each member that has answered needs, by pod.

    Args:
        observed: The result of the module etcd_member_info.
    """
    return {name: summary.volume_need(each["size"]) for name, each in observed["answers"].items() if "size" in each}


def etcd_check(
    observed: Object, members: list[Object], maintenance: Object, login: Object, volume_limits: Object | None = None
) -> Object:
    """Returns an entry for `checks` of rolecall.ops.report, which repeats etcd_summary_info.

    It leaves out the members that are not healthy voters. The cluster is then not Ready, and its runs poll for them.

    Args:
        observed: The result of the module etcd_member_info.
        members: The members that the module was given.
        maintenance: spec.maintenance.
        login: The options that the etcd_* modules share.
        volume_limits: `limits` from the filter volume_plan.
    """
    observed, volume_limits = plain(observed), plain(volume_limits or {})
    healthy = {name: answer for name, answer in observed["answers"].items() if answer.get("healthy")}
    above, waste_percent = int(quantity(maintenance["defragmentAbove"])), maintenance["defragmentWastePercent"]
    asked = [{"name": member["name"], "ip": member["ip"]} for member in members if member["name"] in healthy]
    limits = {"defragment_above": above, "defragment_waste_percent": waste_percent, "volume_limits": volume_limits}
    return {
        "name": "etcd",
        "module": "rolecall.ops.etcd_summary_info",
        "args": {**login, "members": asked, "timeout": 2, **limits},
        "returned": {
            "members": {
                name: summary.of_member(answer, above, waste_percent, volume_limits.get(name))
                for name, answer in healthy.items()
            },
            "cluster": observed["listed"] and summary.of_leader(observed["listed"], observed["auth_enabled"]),
        },
    }


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"etcd_check": etcd_check, "etcd_volume_needs": etcd_volume_needs}

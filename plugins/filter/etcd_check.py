"""Builds the check that a run of an EtcdCluster leaves with the operator."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.etcd import summary
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils.quantities import quantity


def etcd_check(observed: Object, members: list[Object], maintenance: Object, login: Object) -> Object:
    """Returns an entry for `checks` of rolecall.ops.report, which repeats etcd_summary_info.

    It leaves out the members that are not healthy voters. The cluster is then not Ready, and its runs poll for them.

    Args:
        observed: The result of the module etcd_member_info.
        members: The members that the module was given.
        maintenance: spec.maintenance.
        login: The options that the etcd_* modules share.
    """
    observed = plain(observed)
    healthy = {name: answer for name, answer in observed["answers"].items() if answer.get("healthy")}
    above, waste_percent = int(quantity(maintenance["defragmentAbove"])), maintenance["defragmentWastePercent"]
    asked = [{"name": member["name"], "ip": member["ip"]} for member in members if member["name"] in healthy]
    limits = {"defragment_above": above, "defragment_waste_percent": waste_percent}
    return {
        "name": "etcd",
        "module": "rolecall.ops.etcd_summary_info",
        "args": {**login, "members": asked, "timeout": 2, **limits},
        "returned": {
            "members": {name: summary.of_member(answer, above, waste_percent) for name, answer in healthy.items()},
            "cluster": observed["listed"] and summary.of_leader(observed["listed"], observed["auth_enabled"]),
        },
    }


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"etcd_check": etcd_check}

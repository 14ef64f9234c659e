"""Filters for the instances of a MySQLCluster. Each has a StatefulSet of its own, so that any one can be replaced."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import count, islice
from typing import Any

from ..module_utils.kube import pods
from ..module_utils.kube.pods import Object
from ..module_utils.mysql.client import Node
from ..module_utils.mysql.damage import is_damage
from ..module_utils.mysql.survey import KEEP_UNTIL, REPLACED_BECAUSE
from ..module_utils.plain import plain
from ..plugin_utils.members import Surroundings, member_facts
from ..plugin_utils.mysql.pod_settings import with_settings
from ..plugin_utils.mysql.releases import release_of

_COMPONENT = "app.kubernetes.io/component"
_NUMBER = "rolecall.dev/number"


def mysql_layout(found: Object, size: int, now: float) -> Object:
    """Returns the instances that the cluster should have now, and what is left of retired ones.

    Args:
        found: The cluster's `statefulsets`, its `pods`, and all its `pvcs`.
        size: How many instances the spec asks for.

    Returns:
        The numbers of the instances, and the leftovers.
        numbers: Every instance that exists, and new ones up to `size`. While the PVC of every instance that has not
            diverged is being deleted, there is one more, to receive the data.
        free_number: The next number that nothing uses.
        retired_statefulsets: The names of the StatefulSets whose PVC is no longer in use.
        stuck_pods: The pods of retired instances that have not ended in their grace period, with `pod` and `uid`.
        kept_volumes: Each retired PVC, with its `name` and `pod`, and `until` and `reason` if it has them.
    """
    statefulsets, all_pods, pvcs = (found[key] for key in ("statefulsets", "pods", "pvcs"))
    in_use = [pvc for pvc in pvcs if pvc["metadata"]["labels"][_COMPONENT] == "server"]
    retired = set(map(_number, pvcs)) - set(map(_number, in_use))
    lasting = set(map(_number, filter(pods.not_terminating, in_use)))
    numbers = lasting | set(map(_number, filter(pods.not_terminating, statefulsets))) - retired
    doomed = numbers & set(map(_number, in_use)) - lasting
    diverged = {
        _number(pod) for pod in all_pods if pod["metadata"].get("labels", {}).get(pods.ROLE_LABEL) == "diverged"
    }
    all_doomed = bool(doomed) and numbers <= doomed | diverged
    taken = set(map(_number, [*statefulsets, *all_pods, *pvcs]))
    free = (number for number in count() if number not in taken)
    numbers |= set(islice(free, max(size - len(numbers), all_doomed)))
    return {
        "numbers": sorted(numbers),
        "free_number": next(free),
        "retired_statefulsets": [each["metadata"]["name"] for each in statefulsets if _number(each) in retired],
        "stuck_pods": [
            {"pod": pod["metadata"]["name"], "uid": pod["metadata"]["uid"]}
            for pod in all_pods
            if _number(pod) not in numbers and not pods.not_terminating(pod)
            if pods.timestamp(pod["metadata"]["deletionTimestamp"]) < now
        ],
        "kept_volumes": [
            _kept(pvc)
            for pvc in pvcs
            if pvc["metadata"]["labels"][_COMPONENT] == "replaced" and pods.not_terminating(pvc)
        ],
    }


def _kept(pvc: Object) -> Object:
    notes = pods.annotations_of(pvc)
    kept = {"name": pvc["metadata"]["name"], "pod": pods.pod_name_of(pvc), "reason": notes.get(REPLACED_BECAUSE)}
    # A person may have edited the time. One that cannot be read keeps the volume.
    with suppress(KeyError, ValueError):
        kept["until"] = f"{datetime.strptime(notes[KEEP_UNTIL], '%Y-%m-%dT%H:%M:%SZ').isoformat()}Z"
    return {key: value for key, value in kept.items() if value}


def mysql_statefulsets(model: Object, numbers: Sequence[int], existing: Sequence[Object]) -> list[Object]:
    """Returns a StatefulSet for each instance.

    Args:
        model: The manifest of any one instance, or an existing StatefulSet.
        numbers: From `mysql_layout`.
        existing: The StatefulSets that exist. The size in a volumeClaimTemplate is immutable, so it is kept.
    """
    model = plain(model)
    prefix, text = model["metadata"]["name"].rpartition("-")[0], json.dumps(model["spec"])
    sizes = {_number(each): plain(each["spec"]["volumeClaimTemplates"][0]["spec"]["resources"]) for each in existing}
    labels = {key: value for key, value in model["metadata"]["labels"].items() if key.startswith("app.kubernetes.io/")}
    manifests = []
    for number in numbers:
        spec, own = json.loads(text), {_NUMBER: str(number)}
        spec["selector"]["matchLabels"] |= own
        spec["template"]["metadata"]["labels"] |= own
        claim = spec["volumeClaimTemplates"][0]
        claim["spec"]["resources"] = sizes.get(number, claim["spec"]["resources"])
        claim["metadata"]["labels"] |= own
        metadata = {"name": f"{prefix}-{number}", "labels": labels | own}
        manifests.append({"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": metadata, "spec": spec})
    return manifests


def mysql_with_new_instances(existing: Sequence[Object], numbers: Sequence[int], primary: str) -> list[Object]:
    """Returns the StatefulSets of all instances while the spec is not applied. A new one is a copy of the primary's.

    Args:
        existing: The StatefulSets that exist.
        numbers: From `mysql_layout`.
        primary: The primary's pod, or any other text if there is none.
    """
    known = {_number(each): each for each in existing}
    model = max(existing, key=lambda each: f"{each['metadata']['name']}-0" == primary)
    new = mysql_statefulsets(model, [number for number in numbers if number not in known], [])
    return [known[number] for number in numbers if number in known] + new


def mysql_members(found: Object, statefulsets: Sequence[Object], cr: Object, now: float) -> list[Node]:
    """Returns the facts that Kubernetes has about each instance.

    Args:
        found: The cluster's `pods`, `pvcs` and `statefulsets`, its `k8s_nodes` or null, and the `cordons` by pod.
        statefulsets: The StatefulSets that it should have.
    """
    healing = cr["spec"]["healing"]
    surroundings = Surroundings(found, cr.get("status", {}).get("pods", []), now - healing["nodeGraceSeconds"])
    running, pvcs, existing = ({_number(each): each for each in found[key]} for key in ("pods", "pvcs", "statefulsets"))
    members = []
    for wanted in sorted(statefulsets, key=_number):
        number, annotations = _number(wanted), wanted["spec"]["template"]["metadata"]["annotations"]
        name, pod = f"{wanted['metadata']['name']}-0", running.get(number)
        facts = member_facts(name, pod, pvcs.get(number), annotations, existing.get(number), surroundings)
        members.append(
            with_settings(facts, pod, annotations)
            | {"number": number, "ip": pods.address_of(pod), "max_lag": healing["maxLagSeconds"]}
            | {"release": release_of(pvcs.get(number)) or release_of(wanted["spec"]["template"])}
            | {"label": pod["metadata"]["labels"].get(pods.ROLE_LABEL) if pod else None}
            | {"damaged": is_damage(pods.last_exit(pod or {}).get("message", ""))}
        )
    return members


def _number(item: Object) -> int:
    """The number in the name of an instance's StatefulSet, pod or PVC."""
    return int(item["metadata"]["name"].rpartition("-mysql-")[2].partition("-")[0])


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (mysql_layout, mysql_members, mysql_statefulsets, mysql_with_new_instances)
        return {function.__name__: function for function in functions}

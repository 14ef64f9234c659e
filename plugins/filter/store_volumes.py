"""Filters for roles/store/tasks/grow_volumes.yml, which carries out spec.storage.maxSize."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ..module_utils.findings import name_list
from ..module_utils.kube.pods import Object, condition, not_terminating, pod_name_of
from ..module_utils.plain import plain
from ..plugin_utils import notices, records, sizes
from ..plugin_utils.quantities import quantity
from .api_faults import failure_message, passing_fault

CONDITION = "VolumesHaveRoom"
MIB = 2**20
GIB = 2**30
FULL = 0.8  # the share of its volume that a server may need before the volumes grow
# Each growth is large, because some clouds let a volume grow only once in six hours, and etcd restarts for it.
LEAST_GROWTH = 1.5
SHARE_AFTER_GROWTH = 0.6
_LOOK_AGAIN_SECONDS = 300  # at maxSize, where no check watches for the data to shrink
_RESIZE_ERRORS = ("ControllerResizeError", "NodeResizeError")


class _Volume(NamedTuple):
    name: str
    pod: str
    size: int
    needed: int

    def describe(self) -> str:
        return f"{self.pod} needs {self.needed / self.size:.0%} of its {_text(self.size)} volume"


def with_chosen_sizes(cr: Object, record: Object | None = None) -> Object:
    """Returns the resource with the sizes that the operator has chosen, in spec.shards and spec.storage.size.

    Args:
        record: The store's record. By default, the copy of it on the resource.
    """
    return sizes.with_chosen_sizes(cr, records.own_record(cr) if record is None else record)


def has_condition(cr: Object, name: str) -> bool:
    """Whether the resource's status has a condition of this type, be it true or false."""
    return bool(condition(cr, name))


def volume_plan(cr: Object, record: Object, pvcs: list[Object], needs: Mapping[str, int]) -> Object:
    """Decides whether a store's volumes must grow. All get the same size, since any pod may come to hold as much.

    Args:
        record: The store's record.
        pvcs: The PVCs of its servers.
        needs: For each pod that has answered, how many bytes of its volume the server needs.

    Returns:
        The plan.
        size: The size that every volume should have.
        pvcs: The names of the PVCs to expand to that size, the fullest first.
        message: Why they are expanded.
        record: The changes to the store's record, once they are.
        trial: A PVC's `name` and a larger `size`, if a dry run should find out whether it can expand. Otherwise null.
        limits: For each pod, the need in bytes at which a check must start a run.
        notice: The condition VolumesHaveRoom, unless an expansion fails.
    """
    storage, needs = plain(cr["spec"]["storage"]), plain(needs)
    pvcs = [pvc for pvc in plain(pvcs) if pvc["spec"].get("volumeName") and not_terminating(pvc)]
    plan: Object = {"size": None, "pvcs": [], "message": "", "record": {}, "trial": None, "limits": {}}
    if "maxSize" not in storage or not pvcs:
        return plan | {"notice": notices.absent(CONDITION)}

    current, most = int(quantity(sizes.volume_size(storage, record))), int(quantity(storage["maxSize"]))
    volumes = sorted((_volume(pvc, needs) for pvc in pvcs), key=lambda each: -each.needed / each.size)
    # One that is smaller than `current` is new, and is being expanded to that already.
    full = [each for each in volumes if each.needed >= FULL * max(each.size, current)]
    # The largest volume counts too, which finishes a growth that an earlier run has begun.
    wanted = max(*(each.size for each in volumes), *(_grown(each, current) for each in full), current)
    size = max(min(wanted, most), current)
    text = storage["maxSize"] if size == most else _text(size)
    plan["size"] = text
    if size > current:
        cause = f"{full[0].describe()}." if full else "Another volume has that size."
        small = [each.name for each in volumes if each.size < size]
        message = f"Requested {text} for {name_list(small)}. {cause}"
        plan |= {"pvcs": small, "message": message, "record": {"volumeSize": text}}
    elif size < most and not _was_tried(cr):
        plan["trial"] = {"name": volumes[0].name, "size": _text(volumes[0].size + MIB)}

    after = [each._replace(size=max(each.size, size)) for each in volumes]
    plan["limits"] = {each.pod: math.ceil(FULL * each.size) for each in after if each.needed < FULL * each.size}
    still_full = [each for each in after if each.pod not in plan["limits"]]
    return plan | {"notice": _notice(pvcs, still_full, text, storage["maxSize"], is_growing=bool(plan["pvcs"]))}


def volume_refusal(result: Object) -> Object:
    """Returns the notice that Kubernetes has refused to expand a PVC.

    Args:
        result: The result of the failed task, such as `ansible_failed_result`.
    """
    if fault := passing_fault(result):
        message = f"The volumes could not be expanded, and that is retried: {fault}"
        return notices.notice(CONDITION, "Retrying", message, is_fine=False, look_again=5)
    refusal = failure_message(result)
    if re.search("must support resize|does not support resize", refusal):
        why = "their StorageClass does not allow it. Set allowVolumeExpansion on that class, or remove the field."
    else:
        why = f"{refusal.rstrip('.')}. Remove that cause, or lower the field."
    return notices.unmet(CONDITION, "CannotExpand", f"spec.storage.maxSize: the volumes cannot grow: {why}")


def _volume(pvc: Object, needs: Mapping[str, int]) -> _Volume:
    pod, size = pod_name_of(pvc), int(quantity(pvc["spec"]["resources"]["requests"]["storage"]))
    return _Volume(pvc["metadata"]["name"], pod, size, needs.get(pod) or 0)


def _grown(volume: _Volume, current: int) -> int:
    size = max(max(volume.size, current) * LEAST_GROWTH, volume.needed / SHARE_AFTER_GROWTH)
    unit = GIB if size > GIB else MIB
    return math.ceil(size / unit) * unit


def _was_tried(cr: Object) -> bool:
    """Whether a run has found, since the last edit of the spec, that nothing keeps the volumes from growing."""
    found = condition(cr, CONDITION)
    return found.get("status") == "True" and found.get("observedGeneration") == cr["metadata"].get("generation")


def _notice(pvcs: list[Object], full: list[_Volume], size: str, most: str, is_growing: bool) -> Object:
    for pvc in pvcs:
        if error := next(filter(None, (condition(pvc, name) for name in _RESIZE_ERRORS)), None):
            message = (
                f"spec.storage.maxSize: the storage driver could not expand PVC {pvc['metadata']['name']}: "
                f"{str(error.get('message', error['type'])).rstrip('.')}. Describe that PVC, and remove the cause."
            )
            return notices.unmet(CONDITION, "CannotExpand", message)
    if full:
        message = f"{full[0].describe()}, and spec.storage.maxSize is {most}. Raise that, or delete data."
        return notices.notice(CONDITION, "AtMaxSize", message, is_fine=False, look_again=_LOOK_AGAIN_SECONDS)
    if is_growing:  # the next run applies what follows from the size, such as etcd's quota
        return notices.notice(CONDITION, "Growing", f"The volumes are growing to {size}.", is_fine=True, look_again=1)
    if waiting := [pvc["metadata"]["name"] for pvc in pvcs if _is_resizing(pvc)]:
        message = f"Kubernetes has not finished expanding {name_list(waiting)}. If that lasts, describe the PVC."
        return notices.notice(CONDITION, "Growing", message, is_fine=True)
    largest = max(int(quantity(pvc["spec"]["resources"]["requests"]["storage"])) for pvc in pvcs)
    if largest > quantity(size):
        message = f"The volumes have up to {_text(largest)}, and cannot shrink. New ones get {size}."
        return notices.notice(CONDITION, "EnoughRoom", message, is_fine=True)
    future = "which is spec.storage.maxSize" if size == most else f"and may grow to {most}"
    return notices.notice(CONDITION, "EnoughRoom", f"The volumes have {size} each, {future}.", is_fine=True)


def _is_resizing(pvc: Object) -> bool:
    requested = pvc["spec"]["resources"]["requests"]["storage"]
    return quantity(pvc.get("status", {}).get("capacity", {}).get("storage", requested)) < quantity(requested)


def _text(size: int) -> str:
    units = (("Gi", GIB), ("Mi", MIB), ("G", 10**9), ("M", 10**6))
    return next((f"{size // unit}{name}" for name, unit in units if size % unit == 0), str(size))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (has_condition, volume_plan, volume_refusal, with_chosen_sizes)
        return {function.__name__: function for function in functions}

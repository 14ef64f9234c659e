"""Tells apart the sets of PVCs that a RedisCluster or a Redis has after a RedisRestore.

A set is named after its volumeClaimTemplate: `data` at first, then `data1`, `data2` and so on. The PVCs of the set in
use have the component label `server`, and those of earlier sets have `replaced`.
"""

from __future__ import annotations

import re

from ...module_utils.kube.pods import Object

COMPONENT = "app.kubernetes.io/component"
RESTORE = "rolecall.dev/restore"
FIRST_SET = "data"


def is_in_use(pvc: Object) -> bool:
    return bool(pvc["metadata"]["labels"].get(COMPONENT) == "server")


def is_replaced_by(pvc: Object, restore: Object) -> bool:
    return not is_in_use(pvc) and pvc["metadata"]["labels"].get(RESTORE) == restore["id"]


def set_of(pvc: Object) -> str:
    return str(pvc["metadata"]["name"]).partition("-")[0]


def set_of_statefulset(statefulset: Object) -> str:
    return str(statefulset["spec"]["volumeClaimTemplates"][0]["metadata"]["name"])


def next_set(taken: list[str]) -> str:
    numbers = [int(found[1] or 0) for name in taken if (found := re.fullmatch(rf"{FIRST_SET}(\d*)", name))]
    return f"{FIRST_SET}{max(numbers) + 1}" if numbers else FIRST_SET

"""The facts about a store's backup PVC, for guarding it on a node-local volume and moving it off a cordoned node.

A PVC cannot be renamed, and the location of each backup has its name. So the files are copied twice: to a temporary
PVC, and from there to a new PVC of the old name. Two annotations on the temporary PVC record how far that has come.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.kube.manifests import checksum_of
from ..module_utils.kube.pods import CREATED_FOR, Object, annotations_of, not_terminating
from ..module_utils.plain import plain
from ..plugin_utils import scheduling
from .pod_template import merge_pod

COPY_OF = "rolecall.dev/copy-of"  # the UID of the PVC that is moved
COPIED_TO = "rolecall.dev/copied-to"  # the temporary PVC's own UID, once it has every file
FIRST_CREATED = "rolecall.dev/first-created"  # when the PVC was created whose files were moved to this one
MOVED_TO = "rolecall.dev/moved-to"  # the new PVC's own UID, once it has every file
_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_OURS = {"app.kubernetes.io/managed-by": "rolecall", "app.kubernetes.io/component": "backup"}


def node_queries(volumes: list[Object]) -> list[Object]:
    """Terms for the lookup rolecall.ops.objects that find the node of each node-local volume.

    Args:
        volumes: PersistentVolumes.
    """
    rules = filter(None, map(scheduling.node_rule, plain(volumes)))
    return [
        {"kind": "Node", "resource_name": rule["values"][0]}
        if rule["key"] == "metadata.name"
        else {"kind": "Node", "label_selector": f"{rule['key']}={rule['values'][0]}"}
        for rule in rules
    ]


def backup_volume(pvcs: list[Object], name: str, found: list[Object]) -> Object:
    """Describes a store's backup PVC, and the temporary PVC of a move.

    Args:
        pvcs: Those of the PVCs NAME and NAME-move that exist.
        name: The name of the backup PVC.
        found: Their PersistentVolumes, and the nodes from `node_queries`.

    Returns:
        The facts.
        pvc: The backup PVC, or null. It has `name`, `uid`, `bound`, `terminating`, `cordoned` (the name of the
            cordoned node that it is tied to, or null), `node_is_gone`, the `guard_id` of that node, `template`, to
            create a PVC like it, and `copy_name`, for the Jobs that fill it. That has its UID, so that no other copy's
            result counts for it.
        temporary: The same for the temporary PVC, or null.
        is_original: `pvc` is the PVC that `temporary` is a copy of.
        is_copied: `temporary` has every file, and may be the only PVC that has.
        taken: The names of the PVCs among those two that belong to something else.
        guards: For each node that one of the two is tied to, a short `id` and the volume's `affinity`.
    """
    pvcs, found = plain(pvcs), plain(found)
    volumes = {item["metadata"]["name"]: item for item in found if item["kind"] == "PersistentVolume"}
    nodes = [item for item in found if item["kind"] == "Node"]
    own = {pvc["metadata"]["name"]: pvc for pvc in pvcs if _is_ours(pvc, name)}
    local = {
        key: volume
        for key, pvc in own.items()
        if (volume := volumes.get(pvc["spec"].get("volumeName"))) and scheduling.is_node_local(volume)
    }
    store = name.rsplit("-", 2)[0]
    pvc, temporary = (
        own.get(key) and _describe(own[key], local.get(key), nodes, store) for key in (name, f"{name}-move")
    )
    marks = annotations_of(own[f"{name}-move"]) if temporary else {}
    is_original = bool(pvc and pvc["uid"] == marks.get(COPY_OF))
    guarded = {_guard_id(volume): volume for key, volume in local.items() if not_terminating(own[key])}
    return {
        "pvc": pvc,
        "temporary": temporary,
        "is_original": is_original,
        # A temporary PVC that was re-created from its manifest may be empty, so it cannot replace the original.
        "is_copied": bool(
            temporary and COPIED_TO in marks and (marks[COPIED_TO] == temporary["uid"] or not is_original)
        ),
        "taken": sorted({each["metadata"]["name"] for each in pvcs} - own.keys()),
        "guards": [
            {"id": key, "affinity": guarded[key]["spec"]["nodeAffinity"]["required"]} for key in sorted(guarded)
        ],
    }


def has_backup_pvc(pvcs: list[Object], name: str) -> bool:
    """Whether a store has a backup PVC of ours, or the temporary PVC of its move.

    Args:
        pvcs: Those of the PVCs NAME and NAME-move that exist.
        name: The name of the backup PVC.
    """
    return any(_is_ours(pvc, name) for pvc in plain(pvcs))


def backup_move_phase(pvcs: list[Object]) -> str:
    """How far the move of a backup PVC has come: "" if there is none, `copying` or `copied`.

    Args:
        pvcs: A list with the PVC NAME-move, or [] if it does not exist.
    """
    marks = next((annotations_of(pvc) for pvc in pvcs if not_terminating(pvc)), {})
    return "" if COPY_OF not in marks else "copied" if COPIED_TO in marks else "copying"


def pvc_users(pods: list[Object], name: str) -> Object:
    """Finds what mounts a backup PVC, apart from the Jobs that move it.

    Args:
        pods: All pods of the namespace.
        name: The name of the PVC.

    Returns:
        Three lists of names.
        jobs: Our backup, restore and deletion Jobs whose pods have not ended. Each starts again if it is deleted.
        ended: The pods of such Jobs that have ended. They keep a deleted PVC from going away.
        others: The pods that are not ours, and are on a node.
    """
    users: dict[str, set[str]] = {"jobs": set(), "ended": set(), "others": set()}
    for pod in plain(pods):
        labels, volumes = pod["metadata"].get("labels", {}), pod["spec"].get("volumes", [])
        claims = [volume.get("persistentVolumeClaim", {}).get("claimName") for volume in volumes]
        job = labels.get("batch.kubernetes.io/job-name") if _OURS.items() <= labels.items() else None
        if name not in claims or (job and "rolecall.dev/copy" in labels):
            continue
        if job and pod.get("status", {}).get("phase") not in ("Succeeded", "Failed"):
            users["jobs"].add(job)
        elif job or "nodeName" in pod["spec"]:
            users["ended" if job else "others"].add(pod["metadata"]["name"])
    return {key: sorted(names) for key, names in users.items()}


def off_cordoned_nodes(store: Object, nodes: list[Object]) -> Object:
    """Returns the store with a backup.podTemplate that keeps its Jobs off those nodes, even if they tolerate a cordon.

    A new PVC gets its volume on the node of its first pod, which must not be the node that is being drained.

    Args:
        store: The store's resource.
        nodes: The cordoned nodes.
    """
    store = dict(plain(store))
    servers, jobs = (
        (each.get("podTemplate") or {}).get("spec") or {} for each in (store["spec"], store["spec"].get("backup", {}))
    )
    pod = merge_pod(servers, jobs)
    if not (nodes and scheduling.tolerates_cordon(pod)):
        return store
    required = ((pod.get("affinity") or {}).get("nodeAffinity") or {}).get(_REQUIRED) or {}
    rules = [{"key": "metadata.name", "operator": "NotIn", "values": [each["metadata"]["name"]]} for each in nodes]
    terms = [
        term | {"matchFields": [*term.get("matchFields", []), *rules]}
        for term in required.get("nodeSelectorTerms") or [{}]
    ]
    affinity = {"nodeAffinity": {_REQUIRED: {"nodeSelectorTerms": terms}}}
    return merge_pod(store, {"spec": {"backup": {"podTemplate": {"spec": {"affinity": affinity}}}}})


def new_age_identity(_: object = None) -> str:
    """A new random key in the format of age-keygen. Use it only in a task with no_log."""
    import pyrage  # few runs need it

    return str(pyrage.x25519.Identity.generate())


def first_created(pvc: Object) -> str:
    """Since when a PVC has its files. A backup from before that time may not be among them."""
    marks = annotations_of(pvc)
    is_filled = pvc["metadata"]["uid"] in (marks.get(MOVED_TO), marks.get(COPIED_TO))
    return str((is_filled and marks.get(FIRST_CREATED)) or pvc["metadata"]["creationTimestamp"])


def _is_ours(pvc: Object, name: str) -> bool:
    has_labels = _OURS.items() <= pvc["metadata"].get("labels", {}).items()
    return has_labels and (pvc["metadata"]["name"] == name or COPY_OF in annotations_of(pvc))


def _guard_id(volume: Object) -> str:
    return checksum_of(volume["spec"]["nodeAffinity"]["required"])[:8]


def _describe(pvc: Object, volume: Object | None, nodes: list[Object], store: str) -> Object:
    homes = [node for node in nodes if volume and scheduling.can_mount(node, volume)]
    kept = {
        key: value
        for key, value in annotations_of(pvc).items()
        if key not in (COPY_OF, COPIED_TO, MOVED_TO, CREATED_FOR) and "kubernetes.io/" not in key
    }
    kept |= {"rolecall.dev/retain": "true", FIRST_CREATED: first_created(pvc)}
    fields = ("accessModes", "resources", "storageClassName", "volumeAttributesClassName")
    return {
        "name": pvc["metadata"]["name"],
        "uid": pvc["metadata"]["uid"],
        "copy_name": f"{store}-copy-{pvc['metadata']['uid'][:8]}",
        "bound": "volumeName" in pvc["spec"],
        "node_is_gone": bool(volume and not homes),
        "guard_id": _guard_id(volume) if volume else "",
        "terminating": not not_terminating(pvc),
        "cordoned": next((node["metadata"]["name"] for node in homes if scheduling.is_cordoned(node)), None),
        "template": {
            "apiVersion": "v1",
            "kind": "PersistentVolumeClaim",
            "metadata": {"labels": pvc["metadata"]["labels"], "annotations": kept},
            "spec": {field: pvc["spec"][field] for field in fields if field in pvc["spec"]},
        },
    }


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (
            backup_move_phase,
            backup_volume,
            has_backup_pvc,
            new_age_identity,
            node_queries,
            off_cordoned_nodes,
            pvc_users,
        )
        return {function.__name__: function for function in functions}

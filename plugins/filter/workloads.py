"""Filters for the Kubernetes side of any store: its volumes, its Secrets and its other children."""

from __future__ import annotations

import base64
import json
import secrets
from collections.abc import Callable
from typing import Any

from ..module_utils.kube.manifests import checksum_of, holds
from ..module_utils.kube.pods import (
    CREATED_FOR,
    Object,
    annotations_of,
    must_read_nodes,
    node_names,
    not_terminating,
    selected_pod,
)
from ..plugin_utils.passwords import as_typed
from ..plugin_utils.quantities import quantity

MANIFEST_CHECKSUM = "rolecall.dev/manifest-checksum"
# These field managers write only labels and annotations, also in a pod template: for `kubectl rollout restart`, and for
# spec.inheritedMetadata.
_ANNOTATORS = ("kubectl-rollout", "rolecall-metadata")


def changed_manifests(manifests: list[Object], existing: list[Object]) -> list[Object]:
    """Adds a checksum annotation to each manifest, and returns only those that need to be applied.

    An apply is skipped if the object has the same checksum, still has every field, and nobody else has set a field
    outside its metadata. An object without CREATED_FOR is always applied, which adds that annotation and restores a
    lost owner reference.

    Args:
        manifests: The objects that should exist.
        existing: The objects that exist, as the Kubernetes API returns them.
    """
    by_name = {_identity(item): item for item in existing}
    needed = []
    for manifest in json.loads(json.dumps(manifests)):
        checksum = checksum_of(manifest)
        manifest["metadata"].setdefault("annotations", {})[MANIFEST_CHECKSUM] = checksum
        found = by_name.get(_identity(manifest))
        writers = found["metadata"].get("managedFields", []) if found else []
        if (
            not found
            or CREATED_FOR not in annotations_of(found)
            or any(map(_is_edit, writers))
            or not holds(found, manifest)
        ):
            needed.append(manifest)
    return needed


def _is_edit(entry: Object) -> bool:
    """Whether this managedFields entry shows an edit by someone else, outside metadata and status."""
    beyond_metadata = entry.get("fieldsV1", {}).keys() != {"f:metadata"} and entry.get("manager") not in _ANNOTATORS
    return entry["operation"] != "Apply" and entry.get("subresource") != "status" and beyond_metadata


def prunable(existing: list[Object], manifests: list[Object]) -> list[Object]:
    """References to the objects that we applied earlier and that are no longer among the manifests.

    Args:
        existing: The objects that exist, as the Kubernetes API returns them.
        manifests: The objects that should exist.
    """
    wanted = set(map(_identity, manifests))
    return references(
        [item for item in existing if _identity(item) not in wanted and MANIFEST_CHECKSUM in annotations_of(item)]
    )


def references(objects: list[Object]) -> list[Object]:
    """The apiVersion, kind and name of each object, which is all that a deletion needs.

    Args:
        objects: Kubernetes objects.
    """
    return [
        {"apiVersion": item["apiVersion"], "kind": item["kind"], "metadata": {"name": item["metadata"]["name"]}}
        for item in objects
    ]


def metadata_only(objects: list[Object]) -> list[Object]:
    """The objects without their data. Use it for Secrets when only their names and annotations matter.

    Args:
        objects: Kubernetes objects.

    Returns:
        The `kind` and `metadata` of each.
    """
    return [{"kind": item["kind"], "metadata": item["metadata"]} for item in objects]


def without_labels(existing: list[Object], labels: Object) -> list[str]:
    """`KIND NAME` for each object that lacks any of the labels.

    Args:
        existing: Kubernetes objects.
        labels: The labels that each should have, with their values.
    """
    return [
        " ".join(_identity(item)) for item in existing if not holds(item["metadata"].get("labels", {}), dict(labels))
    ]


def with_component(objects: list[Object], component: str) -> list[Object]:
    """The objects whose label app.kubernetes.io/component has this value.

    Args:
        objects: Kubernetes objects.
        component: Such as `server`.
    """
    return [item for item in objects if item["metadata"]["labels"].get("app.kubernetes.io/component") == component]


def _identity(item: Object) -> tuple[str, str]:
    return item["kind"], item["metadata"]["name"]


def pvcs_smaller_than(pvcs: list[Object], size: str | int) -> list[str]:
    """The names of the bound PVCs that request less than `size`.

    Args:
        size: A Kubernetes quantity, such as 10Gi.
    """
    return [
        pvc["metadata"]["name"]
        for pvc in pvcs
        if pvc["spec"].get("volumeName") and not_terminating(pvc)
        if quantity(pvc["spec"]["resources"]["requests"]["storage"]) < quantity(size)
    ]


def has_stray_space(password: str) -> bool:
    """Whether a password begins or ends with white space, such as the newline that `echo` adds.

    Args:
        password: The decoded value from a Secret.
    """
    return password != as_typed(password)


def share_of(size: str | int, fraction: float) -> int:
    """A fraction of a Kubernetes quantity, in bytes.

    Args:
        size: A Kubernetes quantity, such as 10Gi.
        fraction: The share, such as 0.25 for a quarter.
    """
    return int(float(quantity(size)) * fraction)


def new_password(size: int) -> str:
    """Returns a new random password, in hexadecimal. Each call gives another, so store it with set_fact.

    Args:
        size: The number of random bytes. The password has twice as many characters.
    """
    return secrets.token_hex(size)


def secret_texts(found: list[Object]) -> dict[str, dict[str, str]]:
    """The data of each Secret, decoded, by its name.

    Args:
        found: Secrets, as the Kubernetes API returns them.
    """
    return {
        secret["metadata"]["name"]: {
            key: base64.b64decode(value).decode(errors="surrogateescape")
            for key, value in secret.get("data", {}).items()
        }
        for secret in found
    }


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (
            pvcs_smaller_than,
            has_stray_space,
            node_names,
            must_read_nodes,
            metadata_only,
            new_password,
            prunable,
            references,
            secret_texts,
            share_of,
            changed_manifests,
            selected_pod,
            with_component,
            without_labels,
        )
        return {function.__name__: function for function in functions}

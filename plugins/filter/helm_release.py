"""What Helm has stored about a release, and how the release's objects compare with that."""

from __future__ import annotations

import base64
import gzip
import json
import re
from collections.abc import Callable, Mapping
from typing import Any

import yaml

from rolecall.util import safe_yaml

from ..module_utils.kube.manifests import holds
from ..module_utils.kube.pods import Object, annotations_of, is_ready, not_terminating, timestamp
from ..module_utils.plain import plain
from ..plugin_utils.object_health import READY, health_of, why_not_running

_RUN_ONCE = ("Job", "Pod")
_WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet", "Job")


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Leaves as text what Kubernetes does: dates, `=`, and 12:30."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)
        is_text = tag.endswith((":timestamp", ":value")) or (tag.endswith((":int", ":float")) and ":" in value)
        return "tag:yaml.org,2002:str" if is_text else tag


def helm_values(spec: Object, overrides: Mapping[str, Any]) -> Object:
    r"""A key of `overrides` is a path with dots, in which `\.` is a dot and `name[0]` an item, as for `helm --set`."""
    values: Object = plain(spec)
    for path, value in plain(overrides).items():
        steps = re.findall(r"((?:\\\.|[^.\[])+)|\[(\d+)\]", path)
        values = _put(values, [name.replace("\\.", ".") or int(index) for name, index in steps], value)
    return {name: value for name, value in values.items() if (name, value) != ("global", {})}


def helm_history(secrets: list[Object]) -> Object:
    """The `revisions` that are kept, the `last` of them, and the `current` one, which is the last that was deployed."""
    by_revision = sorted(secrets, key=lambda secret: int(secret["metadata"]["labels"]["version"]))
    deployed = [secret for secret in by_revision if secret["metadata"]["labels"]["status"] == "deployed"]
    last = _revision(by_revision[-1]) if secrets else None
    return {
        "revisions": [int(secret["metadata"]["labels"]["version"]) for secret in by_revision],
        "last": last,
        "current": None if not deployed else last if deployed[-1] is by_revision[-1] else _revision(deployed[-1]),
    }


def helm_objects(manifest: str) -> list[Object]:
    documents = [each for each in safe_yaml.load_all(str(manifest), _Loader) if isinstance(each, dict)]
    return [item for each in documents for item in (each.get("items") or [] if each["kind"] == "List" else [each])]


def helm_drift(objects: list[Object], found: list[list[Object]], name: str, namespace: str) -> list[Object]:
    """Those that are missing or differ, with the marks by which Helm knows them. What has run is not run again."""
    marks = {"meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": namespace}
    drifted = []
    for item, live in zip(plain(objects), plain(found), strict=True):
        wanted = _without_blanks({key: value for key, value in item.items() if key not in ("status", "stringData")})
        for key, text in (item.get("stringData") or {}).items():
            wanted.setdefault("data", {})[key] = base64.b64encode(str(text or "").encode()).decode()
        wanted["metadata"].setdefault("annotations", {}).update(marks)
        wanted["metadata"].setdefault("labels", {})["app.kubernetes.io/managed-by"] = "Helm"
        if item["kind"] not in _RUN_ONCE and not (live and holds(live[0], wanted)):
            drifted.append(wanted)
    return drifted


def helm_addresses(objects: list[Object], namespace: str) -> list[Object]:
    """As arguments for a lookup."""
    return [
        {"api_version": item["apiVersion"], "kind": item["kind"], "resource_name": item["metadata"]["name"]}
        | {"namespace": item["metadata"].get("namespace") or namespace}
        for item in objects
    ]


def helm_kept(found: list[list[Object]], uid: str) -> list[Object]:
    """Patches that take this owner off."""
    patches = []
    for item in (
        item for live in plain(found) for item in live if annotations_of(item).get("helm.sh/resource-policy") == "keep"
    ):
        owners = item["metadata"].get("ownerReferences", [])
        metadata = {name: item["metadata"][name] for name in ("name", "namespace") if name in item["metadata"]}
        metadata["ownerReferences"] = [owner for owner in owners if owner["uid"] != uid]
        if metadata["ownerReferences"] != owners:
            patches.append({"apiVersion": item["apiVersion"], "kind": item["kind"], "metadata": metadata})
    return patches


def helm_unwell(found: list[list[Object]]) -> list[Object]:
    """The workloads that are not ready, each with the arguments that find its `pods`."""
    unwell = []
    for item in (item for live in found for item in live if item["kind"] in _WORKLOADS):
        labels = ",".join(f"{key}={value}" for key, value in item["spec"]["selector"].get("matchLabels", {}).items())
        pods = labels and {"namespace": item["metadata"]["namespace"], "label_selector": labels}
        facts = {
            "kind": item["kind"],
            "name": item["metadata"]["name"],
            "revision": item.get("status", {}).get("updateRevision"),
        }
        unwell += [facts | {"pods": pods}] if health_of(item).state != READY else []
    return unwell


def helm_health(objects: list[Object], found: list[list[Object]], pods: list[Object]) -> list[Object]:
    """An entry for each workload, and for anything else that is not ready. `pods` are those of the unwell ones."""
    entries = []
    for item, live in zip(plain(objects), plain(found), strict=True):
        health, name = health_of(live[0] if live else None), item["metadata"]["name"]
        if (health.state != READY or item["kind"] in _WORKLOADS) and (live or item["kind"] not in _RUN_ONCE):
            labels = (item.get("spec") or {}).get("selector", {}).get("matchLabels") if live else None
            theirs = [pod for pod in pods if labels and holds(pod["metadata"].get("labels", {}), labels)]
            message = "; ".join(filter(None, (health.message, why_not_running(theirs))))
            entries.append({"kind": item["kind"], "name": name, "state": health.state, "message": message})
    return entries


def helm_stuck_pods(unwell: list[Object], pods: list[Object]) -> list[Object]:
    """A StatefulSet waits for ever for a broken pod, even once its template has been put right."""
    wanted = {each["name"]: each["revision"] for each in unwell if each["kind"] == "StatefulSet"}
    return [
        {name: pod["metadata"][name] for name in ("name", "namespace", "uid")}
        for pod in pods
        for owner in pod["metadata"].get("ownerReferences", [])
        if owner["kind"] == "StatefulSet" and wanted.get(owner["name"]) and not_terminating(pod) and not is_ready(pod)
        if pod["metadata"]["labels"].get("controller-revision-hash") != wanted[owner["name"]]
    ]


def _revision(secret: Object) -> Object:
    stored = json.loads(gzip.decompress(base64.b64decode(base64.b64decode(secret["data"]["release"]))))
    return {
        "secret": secret["metadata"]["name"],
        "revision": stored["version"],
        "status": stored["info"]["status"],
        "description": stored["info"].get("description", ""),
        "time": timestamp(re.sub(r"\.\d+", "", stored["info"]["last_deployed"])),
        "chart": stored["chart"]["metadata"]["name"],
        "version": stored["chart"]["metadata"]["version"],
        "config": stored.get("config") or {},
        "objects": helm_objects(stored.get("manifest", "")),
    }


def _put(holder: Any, path: list[str | int], value: Any) -> Any:
    if not path:
        is_merge = isinstance(holder, dict) and isinstance(value, dict)
        return holder | {key: _put(holder.get(key), [], item) for key, item in value.items()} if is_merge else value
    if isinstance(step := path[0], int):
        items = list(holder) if isinstance(holder, list) else []
        items += [None] * (step + 1 - len(items))
        return [*items[:step], _put(items[step], path[1:], value), *items[step + 1 :]]
    holder = holder if isinstance(holder, dict) else {}
    return holder | {step: _put(holder.get(step), path[1:], value)}


def _without_blanks(value: Any, is_data: bool = False) -> Any:
    """A template leaves them where it has nothing to say. In a patch they would erase what others have filled in."""
    if isinstance(value, dict):
        kept = {key: item for key, item in value.items() if item is not None and (item != "" or is_data)}
        return {key: _without_blanks(item, key in ("data", "labels", "annotations")) for key, item in kept.items()}
    return [_without_blanks(item) for item in value] if isinstance(value, list) else value


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (
            helm_addresses,
            helm_drift,
            helm_health,
            helm_history,
            helm_kept,
            helm_objects,
            helm_stuck_pods,
            helm_unwell,
            helm_values,
        )
        return {function.__name__: function for function in functions}

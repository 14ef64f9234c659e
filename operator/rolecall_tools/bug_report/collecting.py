"""Reads what a bug report holds. What the caller may not read is noted and left out."""

import asyncio
import importlib.metadata
import json
import platform
import re
from collections.abc import Awaitable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from rolecall.kube import heartbeat
from rolecall.kube.client import ApiError
from rolecall.kube.objects import Kind, Object, annotations
from rolecall.proxy.ownership import CREATED_FOR
from rolecall.status import run_log
from rolecall_tools.chores.shell import POD
from rolecall_tools.chores.target import Target
from rolecall_tools.inspection import kinds, reports

T = TypeVar("T")
_AT_ONCE = 8
_LOG_LINES, _OPERATOR_LOG_LINES = 5000, 50_000
_LABELS_OF_A_STORE = ("app.kubernetes.io/name", "app.kubernetes.io/instance")
# Read otherwise, or a second view of the core Events.
_NOT_LISTED = ("RunLog.rolecall.dev", "Event.events.k8s.io")


@dataclass
class Collection:
    """Nothing in it is masked yet."""

    documents: dict[str, Any] = field(default_factory=dict)  # by path in the archive
    logs: dict[str, str] = field(default_factory=dict)
    secrets: list[Object] = field(default_factory=list)  # that the resource owns or names
    other_secrets: list[Object] = field(default_factory=list)  # of its namespace
    unread_secrets: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # a line for each thing that could not be read


async def collect(target: Target) -> Collection:
    return await _Collector(target).collect()


def related(resource: Object, created_for: str, found: list[Object], linked_kinds: list[str]) -> list[Object]:
    """The objects that the resource has created, its backups and restores, and all that those own in turn."""

    def is_direct(item: Object) -> bool:
        is_linked = item["kind"] in linked_kinds and item.get("spec", {}).get("cluster") == resource["metadata"]["name"]
        return is_linked or annotations(item["metadata"]).get(CREATED_FOR, "").startswith(created_for)

    uids = {resource["metadata"]["uid"], *(item["metadata"].get("uid") for item in found if is_direct(item))}
    while owned := {item["metadata"]["uid"] for item in found if uids & _owners(item)} - uids:
        uids |= owned
    # A StatefulSet does not own its PVCs, but gives them its labels.
    chosen = [item for item in found if item["metadata"].get("uid") in uids]
    labels = {_store_labels(item) for item in chosen if item["kind"] == "StatefulSet"} - {None}
    claims = {name for item in chosen for name in _values_of(item, "claimName")}
    pvcs = (item for item in found if item["kind"] == "PersistentVolumeClaim" and item not in chosen)
    chosen += [pvc for pvc in pvcs if _store_labels(pvc) in labels or pvc["metadata"]["name"] in claims]
    return [item for item in chosen if item["metadata"]["uid"] != resource["metadata"]["uid"]]


class _Collector:
    def __init__(self, target: Target) -> None:
        self.target, self.client, self.key = target, target.client, target.key
        self.result, self._slots = Collection(), asyncio.Semaphore(_AT_ONCE)
        self._forbidden: list[str] = []

    async def collect(self) -> Collection:
        resource, documents = self.target.resource, self.result.documents
        found = await self._namespace()
        linked = [each.get("kind", "") for each in self.target.commands.values() if isinstance(each, dict)]
        objects = related(resource, f"{self.key.kind.with_group}/{self.key.name}:", found, linked)
        pods = [item for item in objects if item["kind"] == "Pod"]
        documents["resource.yaml"] = resource
        documents |= {f"objects/{item['kind'].lower()}/{item['metadata']['name']}.yaml": item for item in objects}
        documents["events.yaml"] = self._events(found, [resource, *objects])
        operators = await self._attempt("The operators' Leases", heartbeat.find(self.client))
        serving = [each for each in operators or [] if each.serves(self.key, resource["metadata"].get("labels"))]
        if not serving:
            why = "you may not list Leases in all namespaces" if operators is None else "none was found running"
            self.result.missing.append(f"The operator's version and log: {why}.")
        await asyncio.gather(
            self._secrets(found, [resource, *objects]),
            self._versions(pods, serving),
            *map(self._runs, [resource, *(item for item in objects if item["kind"] in linked)]),
            *map(self._pod_logs, pods),
            *map(self._operator_log, serving),
        )
        return self.result

    async def _attempt(self, what: str, reading: Awaitable[T]) -> T | None:
        async with self._slots:
            try:
                return await reading
            except ApiError as error:
                self.result.missing.append(f"{what}: {error}")
                return None

    async def _namespace(self) -> list[Object]:
        """Every object in the resource's namespace, since a role may create any kind."""
        served = await kinds.served(self.client)
        wanted = [each.kind for each in served if each.kind.namespaced and each.kind.watchable]
        lists = await asyncio.gather(*(self._list(kind) for kind in wanted if kind.with_group not in _NOT_LISTED))
        if self._forbidden:
            self.result.missing.append(f"You may not list: {', '.join(sorted(self._forbidden))}.")
        return [item for items in lists for item in items]

    async def _list(self, kind: Kind) -> list[Object]:
        async def read() -> list[Object]:
            items = await reports.list_if_allowed(self.client, kind, self.key.namespace)
            self._forbidden += [kind.plural] if items is None else []
            return [{"apiVersion": kind.api_version, "kind": kind.name} | item for item in items or []]

        return await self._attempt(kind.plural, read()) or []

    def _events(self, found: list[Object], about: list[Object]) -> list[Object]:
        """By name, so that the Events of a pod that has been replaced are there too."""
        names = {(item["kind"], item["metadata"]["name"]) for item in about}
        events = [
            item
            for item in found
            if (item["apiVersion"], item["kind"]) == ("v1", "Event")
            and (item["involvedObject"].get("kind"), item["involvedObject"].get("name")) in names
        ]
        rows = [
            {"time": each.get("lastTimestamp") or each["metadata"]["creationTimestamp"]}
            | {"object": "{kind}/{name}".format(**each["involvedObject"])}
            | {name: each.get(name) for name in ("type", "reason", "count", "message")}
            for each in events
        ]
        return sorted(rows, key=lambda row: row["time"])

    async def _secrets(self, found: list[Object], objects: list[Object]) -> None:
        listed = {item["metadata"]["name"]: item for item in found if _is_secret(item)}
        names = {item["metadata"]["name"] for item in objects if _is_secret(item)}
        names |= {name for item in objects for name in _secrets_named_in(item)}
        words = set(re.findall(r'"([a-z0-9.-]+)"', json.dumps(self.target.resource.get("spec"))))
        names |= words & listed.keys()
        self.result.secrets = [listed[name] for name in names & listed.keys()]
        self.result.other_secrets = [listed[name] for name in listed.keys() - names]
        # A caller who may not list Secrets may still get some.
        for name in sorted(names - listed.keys()):
            try:
                secret = await self.client.get(f"/api/v1/namespaces/{self.key.namespace or 'default'}/secrets/{name}")
                self.result.secrets += [secret] if secret else []
            except ApiError:
                self.result.unread_secrets.append(name)
        if "secrets" in self._forbidden:
            self.result.unread_secrets.append("any others")

    async def _runs(self, item: Object) -> None:
        name = f"{item['kind'].lower()}-{item['metadata']['name']}"
        path = run_log.key_for(self.key, item["metadata"]["uid"]).path
        if log := await self._attempt(f"The runs of {name}", self.client.get(path)):
            self.result.documents[f"runs/{name}.yaml"] = log

    async def _pod_logs(self, pod: Object) -> None:
        name, status = pod["metadata"]["name"], pod.get("status", {})
        for container in (*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])):
            logs: dict[str, Object] = {"log": {}} if "waiting" not in container.get("state", {}) else {}
            logs |= {"previous.log": {"previous": "true"}} if container.get("lastState") else {}
            for ending, params in logs.items():
                file = f"logs/{name}/{container['name']}.{ending}"
                params |= {"container": container["name"], "timestamps": "true", "tailLines": str(_LOG_LINES)}
                reading = self.client.text(f"{POD.path(pod['metadata']['namespace'], name)}/log", params)
                if (text := await self._attempt(file, reading)) is not None:
                    self.result.logs[file] = text

    async def _operator_log(self, operator: heartbeat.Heartbeat) -> None:
        """Only the lines about this resource, because the others are about other people's."""
        path = POD.path(operator.namespace, operator.host)
        if not (pod := await self._attempt("The operator's pod", self.client.get(path))):
            self.result.missing.append(f"The log of the operator on {operator.host}: no such pod could be read.")
            return
        params = {"container": pod["spec"]["containers"][0]["name"], "tailLines": str(_OPERATOR_LOG_LINES)}
        text = await self._attempt("The operator's log", self.client.text(f"{path}/log", params)) or ""
        about = re.compile(rf"\b{re.escape(str(self.key))}(?![\w.-])")
        lines = [line for line in text.splitlines(keepends=True) if about.search(line)]
        self.result.logs[f"logs/operator/{operator.host}.log"] = "".join(lines[-_LOG_LINES:])
        self.result.documents[f"operator/{operator.host}.yaml"] = {
            "containers": [{key: each.get(key) for key in ("name", "image")} for each in pod["spec"]["containers"]],
            "status": pod.get("status"),
        }

    async def _versions(self, pods: list[Object], operators: list[heartbeat.Heartbeat]) -> None:
        server = await self._attempt("The version of Kubernetes", self.client.get("/version")) or {}
        self.result.documents["versions.yaml"] = {
            "rolecall": importlib.metadata.version("rolecall"),
            "python": platform.python_version(),
            "kubernetes": server.get("gitVersion"),
            "operators": [
                {key: vars(each)[key] for key in ("name", "version", "host", "overlay")} for each in operators
            ],
            "images": sorted({each["image"] for pod in pods for each in pod["spec"]["containers"]}),
        }


def _is_secret(item: Object) -> bool:
    return (item["apiVersion"], item["kind"]) == ("v1", "Secret")


def _owners(item: Object) -> set[str]:
    return {owner["uid"] for owner in item["metadata"].get("ownerReferences") or []}


def _store_labels(item: Object) -> tuple[str, ...] | None:
    labels = item["metadata"].get("labels") or {}
    return tuple(map(labels.__getitem__, _LABELS_OF_A_STORE)) if labels.keys() >= {*_LABELS_OF_A_STORE} else None


def _secrets_named_in(item: Object) -> Iterator[str]:
    references = [*_values_of(item, "secretRef"), *_values_of(item, "secretKeyRef")]
    names = [*_values_of(item, "secretName"), *(each.get("name") for each in references if isinstance(each, dict))]
    return (name for name in names if isinstance(name, str) and re.fullmatch(r"[a-z0-9][a-z0-9.-]*", name))


def _values_of(data: Any, key: str) -> Iterator[Any]:
    """The values of a key, at any depth."""
    if isinstance(data, dict) and key in data:
        yield data[key]
    for each in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _values_of(each, key)

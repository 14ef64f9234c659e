"""`rolecall rbac`: computes the smallest RBAC rules that allow the API calls recorded with --record."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from rolecall.errors import UsageError
from rolecall.kube.objects import Object

DEFAULT_PATH = Path(".rolecall/calls")
_VERBS = ("get", "list", "watch", "create", "update", "patch", "delete", "deletecollection", "impersonate")


class RecordedCall(NamedTuple):
    group: str
    resource: str
    verb: str
    own_namespace: bool


def read(paths: Sequence[Path]) -> set[RecordedCall]:
    files = [file for path in paths for file in (sorted(path.glob("*.jsonl")) if path.is_dir() else [path])]
    calls = set()
    for file in filter(Path.exists, files):
        for number, line in enumerate(file.read_text(errors="replace").splitlines(), 1):
            try:
                entry = json.loads(line)
                calls.add(
                    RecordedCall(
                        entry["group"], entry["resource"], _VERBS[_VERBS.index(entry["verb"])], entry["ownNamespace"]
                    )
                )
            except (ValueError, KeyError, TypeError):
                raise UsageError(f"{file}:{number}: this line was not written by --record. Record it again.") from None
    if missing := [path for path in paths if not path.exists()] or ([] if calls else paths):
        raise UsageError(
            f"No calls are recorded in {', '.join(map(str, missing))}. Run `molecule test` first, "
            "or give --record to `rolecall run` or `rolecall converge`."
        )
    return calls


def manifests(calls: set[RecordedCall], name: str, namespace: str | None, all_namespaces: bool) -> list[Object]:
    """A Role, plus a ClusterRole for calls outside the namespace. With `all_namespaces`, only a ClusterRole."""
    cluster_wide = {call[:3] for call in calls if all_namespaces or not call.own_namespace}
    parts = {"Role": {call[:3] for call in calls} - cluster_wide, "ClusterRole": cluster_wide}
    return [
        {
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": kind,
            "metadata": {"name": name} | ({"namespace": namespace} if namespace and kind == "Role" else {}),
            "rules": rules(needed),
        }
        for kind, needed in parts.items()
        if needed
    ]


def rules(calls: Iterable[tuple[str, str, str]]) -> list[Object]:
    """RBAC rules for (group, resource, verb) calls. Resources share a rule only if they need the same verbs."""
    verbs: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for group, resource, verb in calls:
        verbs[group, resource].add(verb)
    resources: defaultdict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
    for (group, resource), needed in sorted(verbs.items()):
        resources[group, tuple(verb for verb in _VERBS if verb in needed)].append(resource)
    return [{"apiGroups": [group], "resources": names, "verbs": [*each]} for (group, each), names in resources.items()]

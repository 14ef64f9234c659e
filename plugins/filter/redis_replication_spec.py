"""Filters for the fields that a Redis has and a RedisCluster lacks."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ..module_utils.kube.pods import Object
from ..plugin_utils.passwords import as_typed

_PASSWORD_KEYS = ("password", "redis-password", "valkey-password")  # the last two are those of Bitnami's charts
# Settings that spec.config must not contain. Each key is the reason that the error message gives.
_RESERVED = {
    "a replica that has lost its primary must serve no old data": (
        "replica-serve-stale-data",
        "slave-serve-stale-data",
    ),
    "a write to a replica would be lost": ("replica-read-only", "slave-read-only"),
    "the operator tells a lost primary by its missing pings": ("repl-ping-replica-period", "repl-ping-slave-period"),
}


def redis_replication_problems(
    cr: Object, secrets: Mapping[str, Mapping[str, str]], databases: int, record: Object
) -> list[str]:
    """Return one error message for each such field that is invalid, naming the field and the fix.

    Args:
        secrets: The decoded data of each Secret that the spec names, by name.
        databases: How many databases the servers are to have.
        record: The store's record.
    """
    spec = cr["spec"]
    problems = [
        f"spec.config[{name!r}] cannot be set: remove it ({reason})."
        for reason, names in _RESERVED.items()
        for name in names
        if name in spec.get("config", {})
    ]
    if 0 < databases < record.get("databases", 0):
        problems.append(
            f"spec.config.databases cannot go down to {databases}, because a server would load the keys of the higher "
            f"databases into others. Set it to {record['databases']}, or restore a backup into a new Redis."
        )
    if (host := spec.get("importFrom", {}).get("host")) and _is_own_address(host, cr["metadata"]):
        problems.append(f"spec.importFrom.host: {host} is this Redis itself; write the name of the source's Service.")
    name = spec.get("importFrom", {}).get("secretName")
    if name and not redis_source_login(secrets.get(name, {}))["password"]:
        problems.append(
            f"spec.importFrom.secretName: Secret {name} is missing or has nothing under the keys "
            f"{', '.join(_PASSWORD_KEYS)}; add the source's password under one of them."
        )
    return problems


def redis_source_login(secret: Mapping[str, str]) -> dict[str, str]:
    """Return the `username` and `password` for the source of an import. Each is empty if there is none.

    Args:
        secret: The decoded data of the Secret in spec.importFrom.secretName.
    """
    return {"username": _first([secret.get("username")]), "password": _first(map(secret.get, _PASSWORD_KEYS))}


def _is_own_address(host: str, metadata: Object) -> bool:
    """With another domain after `svc`, the name may be that of a Service in another cluster."""
    name, namespace = re.escape(metadata["name"]), re.escape(metadata["namespace"])
    service = rf"{name}(-replicas)?|({name}-redis-\d\.)?{name}-redis-nodes"
    return bool(re.fullmatch(rf"({service})(\.{namespace}(\.svc(\.cluster\.local\.?)?)?)?", host.lower()))


def _first(texts: Iterable[str | None]) -> str:
    return as_typed(next(filter(None, texts), ""))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (redis_replication_problems, redis_source_login)}

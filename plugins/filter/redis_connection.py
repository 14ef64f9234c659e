"""Says how clients connect to Redis servers, and whether those accept the clients' password yet."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.redis.topology import Node
from ..plugin_utils.passwords import digest


def redis_connection(system_secret: Mapping[str, str], nodes: Sequence[Node], password: str) -> Object:
    """Return the key `connection` of a store's descriptor.

    Args:
        system_secret: The wanted contents of the system Secret.
        nodes: The observed servers, with `ready` and `reachable`. A reachable one has `acl_revision` and `settings`.
        password: The password of the user default. Empty without authentication.
    """
    tls = system_secret.get("tls-current")
    connection = {
        "type": "redis",
        "scheme": "rediss" if tls else "redis",
        "login_in_uri": True,
        "username": "default",
        "password": password,
        "accepted": _is_accepted(system_secret, nodes, password),
    }
    if not tls:
        return connection
    # Clients trust the previous CA only while a server may still show a certificate from it.
    loaded = [node["settings"].get("tls-cert-file", "") for node in nodes if node["reachable"]]
    is_switching = not all(file.endswith(f"/{tls}.crt") for file in loaded)
    authorities = [system_secret[f"{tls}-ca.crt"], system_secret["tls-previous-ca.crt"] if is_switching else ""]
    bundle = "".join(text.rstrip("\n") + "\n" for text in authorities if text)
    return connection | {"files": {"ca.crt": bundle}, "server_certificate": system_secret[f"{tls}.crt"]}


def _is_accepted(system_secret: Mapping[str, str], nodes: Sequence[Node], password: str) -> bool:
    """Whether the ACL file has the password, and the servers have that file.

    A ready server that the operator cannot reach is waited for only until the old password expires on the others.
    """
    expiry = json.loads(system_secret["grants.json"]).get("default", {})
    is_in_file = expiry.get(digest(password), 0) is None if password else not expiry
    old_one_works = any(end is not None for end in expiry.values())
    serving = [node for node in nodes if node["reachable"] or (node["ready"] and old_one_works)]
    return is_in_file and {node.get("acl_revision") for node in serving} == {system_secret["acl-revision"]}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"redis_connection": redis_connection}

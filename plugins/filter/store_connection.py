"""Builds the Secret NAME-connection, in the form of the Service Binding specification."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import quote

from ..module_utils.kube.pods import CREATED_FOR, Object, annotations_of
from ..module_utils.plain import plain
from ..plugin_utils.certificates import x509
from .workloads import secret_texts

CONDITION = "ConnectionSecret"


def connection_secret(connection: Object, cr: Object, secrets: Sequence[Object], port: int, labels: Object) -> Object:
    """Returns what roles/store/tasks/connection.yml must do to keep the Secret NAME-connection current.

    Args:
        connection: The key `connection` of the store's descriptor, which docs/write-roles/stores.md explains.
        secrets: Secrets as the Kubernetes API returns them. NAME-connection is among them if it exists.
        port: The port of the Service that has the store's name.
        labels: The labels of the store's objects.

    Returns:
        The Secret and the report.
        manifest: The Secret to apply. Null if it is current, is someone else's, or has no login that works yet.
        status: The field `binding` of the status.
        conditions: The condition ConnectionSecret, which exists only while the Secret is someone else's.
        is_due: Whether there is a manifest, or the status must be written.
    """
    connection, metadata, status = plain(connection), cr["metadata"], cr.get("status", {})
    name = f"{metadata['name']}-connection"
    found = [secret for secret in secrets if secret["metadata"]["name"] == name]
    # Only the annotation shows that the Secret is ours. A user's own may well have the store's labels.
    if found and not created_for(found, cr):
        message = (
            f"Secret {name} belongs to something else, so it is left as it is, and status.binding is not set. "
            "Clients are not affected. To get the store's own connection Secret, delete that one."
        )
        taken = {"type": CONDITION, "status": "False", "reason": "NameTaken", "message": message}
        return {"manifest": None, "status": {"binding": None}, "conditions": [taken], "is_due": True}

    stored, manifest = secret_texts(found).get(name, {}), None
    login = connection if connection["accepted"] else stored
    if {"username", "password"} <= login.keys():
        service = connection.get("service", metadata["name"])
        host = _host(service, metadata["namespace"], connection.get("server_certificate"))
        data = _data(connection, host, port, login)
        if not data.items() <= stored.items():
            annotations = {CREATED_FOR: _mark(cr, name), "rolecall.dev/retain": "true"}
            manifest = {
                "apiVersion": "v1",
                "kind": "Secret",
                "metadata": {"name": name, "labels": plain(labels), "annotations": annotations},
                "type": f"servicebinding.io/{connection['type']}",
                "data": {key: base64.b64encode(_as_bytes(text)).decode() for key, text in data.items()},
            }
    binding = {"name": name} if found or manifest else None
    was_taken = any(each["type"] == CONDITION for each in status.get("conditions", []))
    return {
        "manifest": manifest,
        "status": {"binding": binding},
        "conditions": [{"type": CONDITION, "status": "Absent", "reason": "None"}],
        "is_due": bool(manifest) or was_taken or binding != status.get("binding"),
    }


def created_for(secrets: Sequence[Object], cr: Object) -> list[Object]:
    """Returns those of the Secrets that a run has created for a resource of this kind and name.

    Args:
        secrets: Secrets as the Kubernetes API returns them.
        cr: The resource.
    """
    return [each for each in secrets if annotations_of(each).get(CREATED_FOR) == _mark(cr, each["metadata"]["name"])]


def _mark(cr: Object, secret: str) -> str:
    return f"{cr['kind']}.{cr['apiVersion'].partition('/')[0]}/{cr['metadata']['name']}:Secret/{secret}"


def _data(connection: Object, host: str, port: int, login: Object) -> dict[str, str]:
    """Without authentication the login is empty, not missing, so that a pod's secretKeyRef still works."""
    username, password = (login["username"], login["password"]) if login["password"] else ("", "")
    user_info = ""
    if password and connection.get("login_in_uri"):
        user_info = f"{quote(username, safe='')}:{quote(_as_bytes(password), safe='')}@"
    database = connection.get("database")
    return {
        "type": connection["type"],
        "provider": "rolecall",
        "host": host,
        "port": str(port),
        "username": username,
        "password": password,
        "uri": f"{connection['scheme']}://{user_info}{host}:{port}" + (f"/{quote(database)}" if database else ""),
        **({"database": database} if database else {}),
        **connection.get("files", {}),
    }


def _host(name: str, namespace: str, certificate: str | None) -> str:
    """The Service's name, in a form that the servers' certificate is valid for. A user's own may have only one form."""
    usual = f"{name}.{namespace}.svc"
    leaves = x509.read_certificates(certificate)[:1] if certificate else []
    covered = {re.sub(r"^\*", name, str(each.value)) for leaf in leaves for each in x509.Names.on(leaf).alternatives}
    with_domain = sorted(each for each in covered if each.startswith(f"{usual}."))
    return next((each for each in (usual, *with_domain, f"{name}.{namespace}", name) if each in covered), usual)


def _as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"connection_secret": connection_secret, "created_for": created_for}

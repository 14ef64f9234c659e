"""Filters for spec.importFrom of a MySQLCluster. plugin_utils/mysql/importing.py follows the import itself."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils.certificates import x509
from ..plugin_utils.passwords import as_typed

Secrets = Mapping[str, Mapping[str, str]]

_PASSWORD_KEYS = ("password", "mysql-root-password")
_LONGEST_PASSWORD = 32  # that MySQL's replication can store


def mysql_importing(spec: Object, record: Object) -> Object | None:
    """Returns what the record's `importing` should be. Only a cluster that has never had data begins an import.

    Args:
        spec: The spec of a MySQLCluster.
        record: The cluster's record.
    """
    state: Object | None = plain(record.get("importing"))
    if "importFrom" not in spec or (not state and {"primary", "formed", "imported"} & set(record)):
        return state
    return (state or {}) | {key: spec["importFrom"][key] for key in ("host", "port")}


def mysql_import_problems(spec: Object, record: Object, secrets: Secrets) -> list[str]:
    """Returns a message if the Secret that spec.importFrom names cannot be used.

    Args:
        spec: The spec of a MySQLCluster.
        record: The cluster's record.
        secrets: The decoded data of each Secret, by name.
    """
    if not ("importFrom" in spec and "importing" in record):
        return []
    name = spec["importFrom"]["secretName"]
    why = _why_unusable(_login(secrets.get(name, {})))
    return [f"spec.importFrom.secretName: Secret {name} {why}."] if why else []


def mysql_with_import_login(system_secret: Mapping[str, str], spec: Object, record: Object, secrets: Secrets) -> Object:
    """Adds the source's login to the system Secret during an import. The cut-over needs it after the field is gone.

    Args:
        system_secret: The wanted data of the system Secret.
        spec: The spec of a MySQLCluster.
        record: The cluster's record.
        secrets: The decoded data of each Secret, by name.
    """
    rest = {key: value for key, value in system_secret.items() if not key.startswith("import-")}
    if "importing" not in record:
        return rest
    login = _login(secrets.get(spec["importFrom"]["secretName"], {}) if "importFrom" in spec else {})
    return dict(system_secret) if _why_unusable(login) else rest | {f"import-{key}": login[key] for key in login}


def _login(secret: Mapping[str, str]) -> dict[str, str]:
    password = as_typed(next((secret[key] for key in _PASSWORD_KEYS if secret.get(key)), ""))
    login = {"username": as_typed(secret.get("username", "")) or "root", "password": password}
    return login | ({"ca.crt": secret["ca.crt"]} if secret.get("ca.crt") else {})


def _why_unusable(login: Mapping[str, str]) -> str | None:
    if not login["password"]:
        return "is missing or has nothing under the key password; add it"
    if not (login["password"] + login["username"]).isprintable():
        return "has a login that is not one line of UTF-8 text; change it"
    if len(login["password"].encode()) > _LONGEST_PASSWORD:
        return (
            f"has a password of more than {_LONGEST_PASSWORD} bytes, which replication cannot use; choose a shorter one"
        )
    if "ca.crt" in login and not x509.read_certificates(login["ca.crt"]):
        return "has no certificate in ca.crt; correct or remove that key"
    return None


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (mysql_import_problems, mysql_importing, mysql_with_import_login)
        return {function.__name__: function for function in functions}

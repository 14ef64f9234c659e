"""Filters for the passwords and the certificate of a MySQLCluster."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from cryptography.hazmat.primitives.serialization import Encoding

from ..module_utils.kube.pods import Object
from ..module_utils.mysql import accounts
from ..module_utils.mysql.client import Node
from ..plugin_utils.certificates import x509
from .certificate_problems import certificate_problems
from .workloads import new_password

_OWN_PASSWORDS = ("operator-password", "replication-password", "backup-password", "exporter-password")
_LONGEST_PASSWORD = 256


def mysql_system_secret(stored: Mapping[str, str], certificate: Mapping[str, str]) -> dict[str, str]:
    """Returns the data of the system Secret: the stored passwords or new ones, and the certificate.

    `trusted.crt` also has the previous CA, so that the operator and the replicas reach a server that still uses it.

    Args:
        stored: The decoded data of the system Secret.
        certificate: The PEM texts of ca.crt, tls.crt and tls.key. If they are not usable, the stored ones are kept.
    """
    # A replication password may have 32 characters.
    data = dict(stored) | {key: stored.get(key) or new_password(16) for key in _OWN_PASSWORDS}
    if certificate and not certificate_problems(certificate):
        if stored.get("ca.crt", certificate["ca.crt"]) != certificate["ca.crt"]:
            data["previous-ca.crt"] = stored["ca.crt"]
        data |= {key: certificate[key] for key in ("ca.crt", "tls.crt", "tls.key")}
        data["trusted.crt"] = "\n".join(filter(None, (data["ca.crt"], data.get("previous-ca.crt"))))
    return data


def mysql_secret_problems(spec: Object, secrets: Mapping[str, Mapping[str, str]], auth_secret: str) -> list[str]:
    """Returns a message for each Secret that the spec names and that cannot be used.

    Args:
        secrets: The decoded data of each Secret, by name.
        auth_secret: The name of the Secret with root's password.
    """
    problems, password = [], secrets.get(auth_secret, {}).get("password", "")
    if not password.strip() and ("secretName" in spec["auth"] or auth_secret in secrets):
        problems.append(f"spec.auth: Secret {auth_secret} is missing or has nothing under the key password; add it.")
    elif len(encoded := password.encode(errors="replace")) > _LONGEST_PASSWORD or encoded.decode() != password:
        problems.append(
            f"spec.auth: the password in Secret {auth_secret} must be UTF-8 text of at most {_LONGEST_PASSWORD} bytes; "
            "change it."
        )
    if spec["tls"]["enabled"] and (name := spec["tls"].get("secretName")):
        problems += [
            f"spec.tls.secretName: Secret {name} cannot be used ({problem}); correct it."
            for problem in certificate_problems(secrets.get(name, {}))
        ]
    return problems


def mysql_wanted_access(system_secret: Mapping[str, str], root_password: str) -> Object:
    """Returns the names of the wanted `root` password and `certificate`, which are no secrets. Each may be null.

    Args:
        system_secret: The wanted data of the system Secret.
        root_password: Empty while the spec names none that can be used.
    """
    leaves = x509.read_certificates(system_secret.get("tls.crt", ""))[:1]
    return {
        "root": accounts.revision(root_password, system_secret["operator-password"]) if root_password else None,
        "certificate": next((hashlib.sha256(leaf.public_bytes(Encoding.DER)).hexdigest() for leaf in leaves), None),
    }


def mysql_connection(system_secret: Mapping[str, str], nodes: Sequence[Node], root_password: str) -> Object:
    """Returns the key `connection` of the cluster's descriptor.

    Args:
        system_secret: The wanted data of the system Secret.
        nodes: The result of the module mysql_server_info.
        root_password: As for `mysql_wanted_access`.
    """
    wanted, answered = mysql_wanted_access(system_secret, root_password), [each for each in nodes if each["reachable"]]
    roots = [node["root"] for node in answered if node["root"] and not node["read_only"]]
    accepted = any(root["sealed"] and root["revision"] == wanted["root"] for root in roots)
    login = {"username": "root", "password": root_password, "accepted": accepted}
    connection = {"type": "mysql", "scheme": "mysql", "login_in_uri": True} | login
    if not wanted["certificate"]:
        return connection
    # Clients trust the previous CA only while a server may still show a certificate from it.
    is_switching = any(node["certificate"] != wanted["certificate"] for node in answered)
    files = {"ca.crt": system_secret["trusted.crt" if is_switching else "ca.crt"]}
    return connection | {"files": files, "server_certificate": system_secret["tls.crt"]}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (mysql_connection, mysql_secret_problems, mysql_system_secret, mysql_wanted_access)
        return {function.__name__: function for function in functions}

"""Filters that build the system Secret: ACL users, their passwords, and the servers' TLS certificate."""

from __future__ import annotations

import json
import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..module_utils.redis.cluster_state import replication_user
from ..module_utils.redis.topology import Node
from ..plugin_utils.passwords import as_typed
from ..plugin_utils.passwords import digest as _digest

# Maps each user to the hashes of its passwords, and each hash to the Unix time at which it expires. The current
# password has null.
PasswordExpiry = dict[str, dict[str, float | None]]

_OWN_USERS = ("operator", "replication", "exporter")
_LOGIN_RULE = re.compile(r"[<>#!].*|on|off|nopass|resetpass|reset", re.IGNORECASE)


def redis_passwords(
    stored: Mapping[str, str], auth: Mapping[str, Any], auth_secret: str, found: Mapping[str, Any]
) -> dict[str, str]:
    """Return the password of each user, generating the operator's own and the default user's if they are missing.

    `stored` is the data of the system Secret, and `found` maps the name of each Secret to its data.

    Args:
        auth: The cluster's spec.auth.
        auth_secret: The name of the Secret with the default user's password.
    """
    passwords = {f"rolecall-{user}": stored.get(f"{user}-password") or secrets.token_hex(16) for user in _OWN_USERS}
    if auth["enabled"]:
        passwords["default"] = found.get(auth_secret, {}).get("password") or secrets.token_hex(16)
    return passwords | {
        user["name"]: found.get(user["secretName"], {}).get("password", "") for user in auth.get("users", [])
    }


def redis_replication_users(layout: Sequence[Mapping[str, Any]]) -> list[dict[str, str]]:
    """Return one replication user for each shard, all with the same password.

    A node allows a full sync only to its own shard's user (see start.sh). The users may run all other commands, because
    Valkey's atomic migration logs in to another shard as this user and replays writes there.

    Args:
        layout: The result of `redis_layout`.
    """
    return [
        {"name": replication_user(entry["shard"]), "login": "rolecall-replication", "rules": "~* &* +@all -psync -sync"}
        for entry in layout
    ]


def redis_without_clients(users: Sequence[Mapping[str, str]], is_restoring: bool) -> list[Mapping[str, str]]:
    """Return the ACL users. During a restore in place, only the operator's own users may run any command.

    Closing the Services is not enough then, because the store's clients already know the names and addresses of pods.

    Args:
        users: The `name` and `rules` of each ACL user.
        is_restoring: Whether a RedisRestore is loading the store.
    """
    return [
        {**user, "rules": "-@all"} if is_restoring and not user["name"].startswith("rolecall-") else user
        for user in users
    ]


def redis_logins(
    stored: Mapping[str, str],
    users: Sequence[Mapping[str, str]],
    passwords: Mapping[str, str],
    now: float,
    overlap: float,
) -> dict[str, str]:
    """Return the password and ACL entries of the system Secret. A user without a password gets `nopass`.

    The last user in the ACL file is disabled, and its password hash is a checksum of the other lines. Reading it back
    from a node shows which revision of the file that node has.

    Args:
        stored: The decoded data of the store's system Secret.
        users: The `name` and `rules` of each ACL user.
        passwords: The result of `redis_passwords`.
        overlap: For how many seconds an old password keeps working.
    """
    expiry = _with_current_passwords(json.loads(stored.get("grants.json", "{}")), passwords, now, overlap)
    lines = []
    for user in users:
        digests = expiry.get(user.get("login", user["name"]), {})
        login = " ".join(f"#{digest}" for digest in sorted(digests)) or "nopass"
        lines.append(f"user {user['name']} on {login} {user['rules']}\n")
    return {f"{user}-password": passwords[f"rolecall-{user}"] for user in _OWN_USERS} | _acl(lines, expiry)


def redis_without_expired(stored: Mapping[str, str], now: float) -> dict[str, str]:
    """Return the system Secret unchanged, except that old passwords whose overlap has ended are removed.

    Args:
        stored: The decoded data of the store's system Secret.
    """
    if not stored:
        return {}
    expiry: PasswordExpiry = json.loads(stored["grants.json"])
    lines = stored["users.acl"].splitlines(keepends=True)[:-1]
    for user, ends in expiry.items():
        for digest in [digest for digest, end in ends.items() if end is not None and end <= now]:
            del ends[digest]
            lines = [line.replace(f" #{digest}", "") if line.split()[1] == user else line for line in lines]
    return {**stored, **_acl(lines, expiry)}


def _acl(lines: Sequence[str], expiry: PasswordExpiry) -> dict[str, str]:
    revision = _digest("".join(lines))
    return {
        "grants.json": json.dumps(expiry, sort_keys=True),
        "users.acl": "".join(lines) + f"user rolecall-revision off #{revision}\n",
        "acl-revision": revision,
    }


def redis_overlaps_left(stored: Mapping[str, str], now: float) -> list[float]:
    """Seconds until each old password stops working.

    Args:
        stored: The decoded data of the store's system Secret.
    """
    expiry: PasswordExpiry = json.loads(stored.get("grants.json", "{}"))
    return [max(1.0, end - now) for ends in expiry.values() for end in ends.values() if end is not None]


def _with_current_passwords(
    before: PasswordExpiry, passwords: Mapping[str, str], now: float, overlap: float
) -> PasswordExpiry:
    """Add the current passwords. A replaced one stays valid for `overlap` seconds, so that clients can switch."""
    expiry: PasswordExpiry = {}
    for user, password in passwords.items():
        ends = {digest: int(now + overlap) if end is None else end for digest, end in before.get(user, {}).items()}
        expiry[user] = {digest: end for digest, end in ends.items() if end > now}
        # Accept it with and without surrounding whitespace. A client that reads the Secret sends a trailing newline
        # too, but a person or a shell does not.
        expiry[user] |= dict.fromkeys(map(_digest, (password, as_typed(password) or password)))
    return expiry


def redis_user_problems(users: Sequence[Mapping[str, str]]) -> list[str]:
    """Reject ACL rules that would change how a user logs in. The server validates all other rules.

    Args:
        users: The cluster's spec.auth.users.
    """
    return [
        f"spec.auth.users[{index}].rules may hold only permissions: the password comes from secretName."
        for index, user in enumerate(users)
        if any(_LOGIN_RULE.fullmatch(word) for word in re.split(r"[\s()]+", user["rules"]))
    ]


def redis_tls_files(material: Mapping[str, str], stored: Mapping[str, str]) -> dict[str, str]:
    """Return the TLS entries of the system Secret for the certificate in `material`.

    The file names contain a checksum. So a server's settings show which certificate it has loaded, and it cannot load
    the old one by mistake while the mounted Secret is out of date. The previous CA is kept, so that the operator can
    still reach servers that use the old certificate.

    Args:
        material: The PEM texts of ca.crt, tls.crt and tls.key.
        stored: The decoded data of the store's system Secret.
    """
    name = "tls-" + _digest("".join(material[key] for key in ("ca.crt", "tls.crt", "tls.key")))[:12]
    old_ca = stored.get(f"{stored.get('tls-current')}-ca.crt", "")
    return {
        "tls-current": name,
        f"{name}-ca.crt": material["ca.crt"],
        f"{name}.crt": material["tls.crt"],
        f"{name}.key": material["tls.key"],
        "tls-previous-ca.crt": stored.get("tls-previous-ca.crt", "") if old_ca == material["ca.crt"] else old_ca,
    }


def redis_with_certificate(stored: Mapping[str, str], material: Mapping[str, str]) -> dict[str, str]:
    """Return the system Secret with its certificate replaced by the one in `material`.

    Args:
        stored: The decoded data of the store's system Secret.
        material: The PEM texts of ca.crt, tls.crt and tls.key.
    """
    logins = {key: value for key, value in stored.items() if not key.startswith("tls-")}
    return logins | redis_tls_files(material, stored)


def redis_certificate_changes(nodes: Sequence[Node]) -> list[Node]:
    """Return input for the redis_config module that updates only the TLS files, on each reachable node.

    Args:
        nodes: The `nodes` that the module redis_node_info returns.
    """
    return [
        {key: node[key] for key in ("pod", "ip", "id")}
        | {"settings": {name: value for name, value in node["wanted_settings"].items() if name.startswith("tls-")}}
        for node in nodes
        if node["reachable"]
    ]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (
            redis_certificate_changes,
            redis_logins,
            redis_overlaps_left,
            redis_passwords,
            redis_replication_users,
            redis_tls_files,
            redis_user_problems,
            redis_with_certificate,
            redis_without_clients,
            redis_without_expired,
        )
        return {function.__name__: function for function in functions}

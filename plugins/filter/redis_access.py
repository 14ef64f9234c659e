"""Who may log in with which passwords, and which certificate the servers use."""

from __future__ import annotations

import hashlib
import json
import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..module_utils.redis.cluster_state import replication_user
from ..module_utils.redis.topology import Node
from ..plugin_utils.passwords import as_typed

# For each user, the hash of each password, and the time at which it stops working or null for the current one.
Grants = dict[str, dict[str, float | None]]

_OWN_USERS = ("operator", "replication", "exporter")
_ABOUT_LOGIN = re.compile(r"[<>#!].*|on|off|nopass|resetpass|reset", re.IGNORECASE)


def redis_passwords(
    stored: Mapping[str, str], auth: Mapping[str, Any], auth_secret: str, found: Mapping[str, Any]
) -> dict[str, str]:
    """The password of each user. `stored` is the system Secret, and `found` has all Secrets by name."""
    passwords = {f"rolecall-{user}": stored.get(f"{user}-password") or secrets.token_hex(16) for user in _OWN_USERS}
    if auth["enabled"]:
        passwords["default"] = found.get(auth_secret, {}).get("password") or secrets.token_hex(16)
    return passwords | {
        user["name"]: found.get(user["secretName"], {}).get("password", "") for user in auth.get("users", [])
    }


def redis_replication_users(layout: Sequence[Mapping[str, Any]]) -> list[dict[str, str]]:
    """One for each shard, all with one password. A node lets only its own shard's take a copy: see start.sh.

    Valkey's atomic migration logs in to another shard as this user and replays writes, hence all the other commands.
    """
    return [
        {"name": replication_user(entry["shard"]), "login": "rolecall-replication", "rules": "~* &* +@all -psync -sync"}
        for entry in layout
    ]


def redis_logins(
    stored: Mapping[str, str],
    users: Sequence[Mapping[str, str]],
    passwords: Mapping[str, str],
    now: float,
    overlap: float,
) -> dict[str, str]:
    """The keys of the system Secret that are about logging in. A user with no password needs none.

    The ACL file's last user cannot log in. Its password is a checksum of the others, by which a node shows what it has.
    """
    grants = _grants(json.loads(stored.get("grants.json", "{}")), passwords, now, overlap)
    lines = []
    for user in users:
        digests = grants.get(user.get("login", user["name"]), {})
        login = " ".join(f"#{digest}" for digest in sorted(digests)) or "nopass"
        lines.append(f"user {user['name']} on {login} {user['rules']}\n")
    return {f"{user}-password": passwords[f"rolecall-{user}"] for user in _OWN_USERS} | _acl(lines, grants)


def redis_without_expired(stored: Mapping[str, str], now: float) -> dict[str, str]:
    """The system Secret as it is, less the old passwords whose overlap has ended."""
    if not stored:
        return {}
    grants: Grants = json.loads(stored["grants.json"])
    lines = stored["users.acl"].splitlines(keepends=True)[:-1]
    for user, ends in grants.items():
        for digest in [digest for digest, end in ends.items() if end is not None and end <= now]:
            del ends[digest]
            lines = [line.replace(f" #{digest}", "") if line.split()[1] == user else line for line in lines]
    return {**stored, **_acl(lines, grants)}


def _acl(lines: Sequence[str], grants: Grants) -> dict[str, str]:
    revision = _digest("".join(lines))
    return {
        "grants.json": json.dumps(grants, sort_keys=True),
        "users.acl": "".join(lines) + f"user rolecall-revision off #{revision}\n",
        "acl-revision": revision,
    }


def redis_overlaps_left(stored: Mapping[str, str], now: float) -> list[float]:
    """Seconds until each old password stops working."""
    grants: Grants = json.loads(stored.get("grants.json", "{}"))
    return [max(1.0, end - now) for ends in grants.values() for end in ends.values() if end is not None]


def _grants(before: Grants, passwords: Mapping[str, str], now: float, overlap: float) -> Grants:
    """A password that is replaced goes on working for `overlap` seconds, so that clients have time to move."""
    grants: Grants = {}
    for user, password in passwords.items():
        ends = {digest: int(now + overlap) if end is None else end for digest, end in before.get(user, {}).items()}
        grants[user] = {digest: end for digest, end in ends.items() if end > now}
        # A client that reads the Secret sends its newline too, and a person or a shell does not.
        grants[user] |= dict.fromkeys(map(_digest, (password, as_typed(password) or password)))
    return grants


def redis_user_problems(users: Sequence[Mapping[str, str]]) -> list[str]:
    """The server checks the rest."""
    return [
        f"spec.auth.users[{index}].rules may hold only permissions: the password comes from secretName."
        for index, user in enumerate(users)
        if any(_ABOUT_LOGIN.fullmatch(word) for word in re.split(r"[\s()]+", user["rules"]))
    ]


def redis_tls_files(material: Mapping[str, str], stored: Mapping[str, str]) -> dict[str, str]:
    """The keys of the system Secret for this certificate, given what it holds now.

    The names carry a checksum. So a server's settings show which certificate it has loaded, and it cannot load an old
    one by mistake while its mount lags. The operator also trusts the CA before, to reach servers that still use it.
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
    """The system Secret with this certificate in place of the one that it holds."""
    logins = {key: value for key, value in stored.items() if not key.startswith("tls-")}
    return logins | redis_tls_files(material, stored)


def redis_certificate_changes(nodes: Sequence[Node]) -> list[Node]:
    """The input of redis_config that changes nothing but the TLS files, for each node that answers."""
    return [
        {key: node[key] for key in ("pod", "ip", "id")}
        | {"settings": {name: value for name, value in node["wanted_settings"].items() if name.startswith("tls-")}}
        for node in nodes
        if node["reachable"]
    ]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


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
            redis_without_expired,
        )
        return {function.__name__: function for function in functions}

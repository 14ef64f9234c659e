"""Filters that validate spec.config and turn it into the lines of a Redis configuration file."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

SETTING_NAME = re.compile(r"[a-z][a-z0-9_.-]*")

# Settings that spec.config must not contain. Each key is the reason that the error message gives.
RESERVED = {
    "use spec.auth": "requirepass user aclfile masterauth masteruser primaryauth primaryuser protected-mode",
    "the operator decides who replicates whom": (
        "replicaof slaveof cluster-enabled cluster-allow-replica-migration replica-announce* slave-announce*"
    ),
    "the operator sets the addresses and ports": (
        "bind bind-source-addr port unixsocket* cluster-port cluster-announce-* cluster-preferred-endpoint-type tls-*"
    ),
    "the operator keeps the data in an append-only file on the volume": (
        "dir dbfilename appendonly appendfilename appenddirname cluster-config-file"
    ),
    "the operator runs the server process": "daemonize supervised pidfile logfile",
    "it could change or hide what the operator relies on": "include loadmodule rename-command",
}


def redis_config_problems(config: Mapping[str, Any]) -> list[str]:
    """Return one error message for each invalid setting, naming the field and the fix.

    Args:
        config: The cluster's spec.config.
    """
    return [
        f"spec.config[{name!r}] {problem}."
        for name, value in sorted(config.items())
        if (problem := _problem(name, value))
    ]


def redis_config_lines(config: Mapping[str, Any], users: Sequence[Mapping[str, str]] = ()) -> list[str]:
    """Return one line for each setting and each user. A value is always one quoted argument, as for CONFIG SET.

    Args:
        config: Settings by name, as in spec.config.
        users: The `name` and `rules` of each ACL user.
    """
    if problems := redis_config_problems(config):
        raise ValueError(" ".join(problems))
    lines = [f'{name} "{_escape(_text(value))}"' for name, value in sorted(config.items())]
    return lines + [f"user {user['name']} {user['rules']}" for user in users]


def _problem(name: str, value: Any) -> str | None:
    if not SETTING_NAME.fullmatch(name):
        return "is not the name of a setting: write it in lower case without spaces, such as maxmemory-policy"
    for reason, patterns in RESERVED.items():
        if any(fnmatchcase(name, pattern) for pattern in patterns.split()):
            return f"cannot be set: remove it ({reason})"
    if not isinstance(value, str | int | float):
        return 'must be text, a number or a boolean: write several words as one text, such as "3600 1 300 100"'
    if re.search(r"[\x00-\x1f\x7f]", _text(value)):
        return "must be one line: remove the line break or control character"
    return None


def _text(value: str | float) -> str:
    # YAML turns an unquoted yes or no into a boolean long before we see it.
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return {"true": "yes", "false": "no", '""': ""}.get(str(value), str(value))


def _escape(text: str) -> str:
    return "".join(chr(byte) if byte < 128 and byte not in b'"\\' else f"\\x{byte:02x}" for byte in text.encode())


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"redis_config_lines": redis_config_lines, "redis_config_problems": redis_config_problems}

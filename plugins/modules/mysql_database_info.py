"""Read what a server has of one application's database and account. It is also the check of a MySQLDatabase."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_database_info
short_description: Read the state of a database, and of the account that goes with it
description:
  - The account is O(user) at the host C(%).
  - A I(mark) is the key C(rolecallDatabase) in an account's attributes. It names a MySQLDatabase.
extends_documentation_fragment: rolecall.ops.mysql
options:
  node:
    description: The primary.
    type: dict
    required: true
  database:
    description: The name of the database.
    type: str
    required: true
  user:
    description: The user name of the account.
    type: str
    required: true
  character_set:
    description: A character set, for RV(collation).
    type: str
  collation:
    description: A collation, for RV(collation).
    type: str
"""

EXAMPLES = r"""
- name: Read the database and its account
  rolecall.ops.mysql_database_info:
    namespace: shop
    password: "{{ operator_password }}"
    node: {pod: db-mysql-0-0, ip: 10.244.1.5}
    database: orders
    user: orders
"""

RETURN = r"""
writable:
  description: Whether the server accepts writes, and has the replicas that must acknowledge them.
  returned: success
  type: bool
folds_case:
  description: Whether the server ignores the case of database names.
  returned: success
  type: bool
pattern:
  description: What stands for exactly this database in a GRANT.
  returned: success
  type: str
collation:
  description: The collation that the two options mean on this server. Null if they fit none, or neither is given.
  returned: success
  type: str
database:
  description: Its C(collation). Null if it does not exist.
  returned: success
  type: dict
account:
  description:
    - Null if it does not exist. C(locked) and C(has_rights), which is true with all privileges on the database.
    - C(other_rights) lists what else it has privileges on, without roles. C(password) is what
      M(rolecall.ops.mysql_password) has noted.
  returned: success
  type: dict
other_hosts:
  description: The hosts of other accounts with this user name, which clients might be taken for.
  returned: success
  type: list
marks:
  description: By user name, the marks of this account and of all others that name this database.
  returned: success
  type: dict
"""

import json
import re
from collections.abc import Generator, Mapping
from typing import Any

from ..module_utils.arguments import validated
from ..module_utils.mysql.accounts import password_state
from ..module_utils.mysql.client import (
    COMMON_OPTIONS,
    NODE_OPTION,
    Row,
    Servers,
    Session,
    run_check_module,
)

OPTIONS = {
    "node": NODE_OPTION,
    "database": {"type": "str", "required": True},
    "user": {"type": "str", "required": True},
    "character_set": {"type": "str"},
    "collation": {"type": "str"},
}
_GRANT = re.compile(r"GRANT (?!PROXY )(?P<rights>.+) ON (?P<on>.+) TO `.+`(?P<may_grant> WITH GRANT OPTION)?")
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")


def check_answers(arguments: Mapping[str, Any], environment: Mapping[str, str]) -> Generator[dict[str, Any]]:
    """Yields the module's result again and again. The operator calls this between runs.

    Each answer has a new connection, or a server would hold an idle one for each of its databases.
    """
    params = validated(COMMON_OPTIONS | OPTIONS, arguments)
    servers = Servers(params, environment)
    while True:
        with servers.session(params["node"]) as session:
            answer = _read(session, params)
        yield answer


def _read(session: Session, params: Mapping[str, Any]) -> dict[str, Any]:
    name, user = params["database"], params["user"]
    settings = session.row("SELECT @@lower_case_table_names AS folds_case, @@partial_revokes AS is_literal")
    pattern = name if settings["is_literal"] else re.sub(r"[_%\\]", r"\\\g<0>", name)
    database = session.row(
        "SELECT DEFAULT_COLLATION_NAME AS collation FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = %s", name
    )
    accounts = session.rows(
        "SELECT User, Host, account_locked, User_attributes->'$.metadata.rolecallDatabase' AS mark FROM mysql.user "
        "WHERE User = %s OR User_attributes->>'$.metadata.rolecallDatabase.database' = %s ORDER BY User, Host",
        *(user, name),
    )
    for_any_host = {row["User"]: row for row in accounts if row["Host"] == "%"}
    marks = {each: json.loads(row["mark"] or "null") for each, row in for_any_host.items()}
    return {
        "writable": _is_writable(session),
        "folds_case": bool(settings["folds_case"]),
        "pattern": pattern,
        "collation": _collation(session, params["character_set"], params["collation"]),
        "database": database or None,
        "account": _account(session, for_any_host[user], pattern) if user in for_any_host else None,
        "other_hosts": [r["Host"] for r in accounts if r["User"] == user and r["Host"] not in ("%", *_LOCAL_HOSTS)],
        "marks": {each: mark for each, mark in marks.items() if isinstance(mark, dict)},
    }


def _is_writable(session: Session) -> bool:
    """A statement about an account blocks all logins while it waits for an acknowledgement, even those of replicas."""
    values = {
        row["Variable_name"].lower(): row["Value"]
        for kind in ("VARIABLES", "STATUS")
        for row in session.rows(f"SHOW GLOBAL {kind} WHERE Variable_name RLIKE '^read_only$|^rpl_semi_sync_source_'")
    }
    waits = values.get("rpl_semi_sync_source_enabled") == "ON"
    needed = int(values["rpl_semi_sync_source_wait_for_replica_count"]) if waits else 0
    return values["read_only"] == "OFF" and int(values.get("rpl_semi_sync_source_clients", 0)) >= needed


def _collation(session: Session, character_set: str | None, collation: str | None) -> str | None:
    """A character set alone means its default collation. `utf8` is the old name of `utf8mb3`."""
    if not (character_set or collation):
        return None
    character_set, collation = (
        each and re.sub(r"^utf8(?=_|$)", "utf8mb3", each) for each in (character_set, collation)
    )
    found: str | None = session.value(
        "SELECT COLLATION_NAME FROM information_schema.COLLATIONS "
        "WHERE CHARACTER_SET_NAME = IFNULL(%s, CHARACTER_SET_NAME) AND IFNULL(COLLATION_NAME = %s, IS_DEFAULT = 'Yes')",
        *(character_set, collation),
    )
    return found


def _account(session: Session, account: Row, pattern: str) -> dict[str, Any]:
    lines = [line for row in session.rows("SHOW GRANTS FOR %s@'%%'", account["User"]) for line in row.values()]
    grants = [
        each for each in map(_GRANT.fullmatch, lines) if each and (each["rights"] != "USAGE" or each["may_grant"])
    ]
    own = f"`{pattern}`.*"
    return {
        "locked": account["account_locked"] == "Y",
        "has_rights": any(each.groups() == ("ALL PRIVILEGES", own, None) for each in grants),
        "other_rights": sorted({each["on"] for each in grants} - {own}),
        "password": password_state(session, account["User"]),
    }


def main() -> None:
    run_check_module(check_answers, **OPTIONS)


if __name__ == "__main__":
    main()

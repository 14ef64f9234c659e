"""Gives a cluster the accounts that a plain dump has in its `mysql` database, or names as definers."""

import json
import re

from rolecall_jobs.mysql.definitions import IS_APPLICATION_ACCOUNT, SYSTEM_DATABASES
from rolecall_jobs.mysql.session import Session, account, identifier, literal

_STAGE = "rolecall_accounts"
# Each grant table, and its column that names the account which has the grant.
_GRANT_TABLES = {
    "user": "user",
    "db": "user",
    "tables_priv": "user",
    "columns_priv": "user",
    "procs_priv": "user",
    "global_grants": "user",
    "default_roles": "user",
    "role_edges": "to_user",
}
_ON_TABLE = re.compile(rb"((?:CREATE TABLE(?: IF NOT EXISTS)?|(?:INSERT|REPLACE)(?: +IGNORE)? +INTO) )`(\w+)`")
_DEFINED = {
    "views": "table_schema",
    "routines": "routine_schema",
    "triggers": "trigger_schema",
    "events": "event_schema",
}


class GrantTables:
    """The dump's grant tables. They go into a database of their own, since they may be those of an older MySQL."""

    def __init__(self, session: Session, is_mariadb: bool) -> None:
        self._session, self._is_mariadb = session, is_mariadb
        self._staged: set[str] = set()

    def stage(self, statement: bytes) -> None:
        """Takes a statement for the `mysql` database, and runs it only if it creates or fills a grant table."""
        if not (found := _ON_TABLE.match(statement)) or (table := found[2].decode()) not in _GRANT_TABLES:
            return
        if found[1].startswith(b"CREATE"):
            self._staged.add(table)
            statement = re.sub(rb"(?s)\n\)[^\n]*\Z", b"\n) CHARSET=utf8mb3 COLLATE=utf8mb3_bin", statement)
        if table in self._staged and not self._is_mariadb:
            self._session.run(f"CREATE DATABASE IF NOT EXISTS {_STAGE}")
            self._session.run(found[1] + identifier(_STAGE, table).encode() + statement[found.end() :])

    def apply(self) -> list[str]:
        """Copies the applications' accounts into the server's own grant tables. Returns notes for the user."""
        if not self._staged:
            return []
        if self._is_mariadb or "password" in self._columns(_STAGE, "user"):
            self._session.run(f"DROP DATABASE IF EXISTS {_STAGE}")
            return ["The dump's accounts were left out, because this MySQL cannot read their format."]
        for table in sorted(self._staged):
            shared = ", ".join(map(identifier, sorted(self._columns(_STAGE, table) & self._columns("mysql", table))))
            wanted = re.sub(r"\buser\b", _GRANT_TABLES[table], IS_APPLICATION_ACCOUNT)
            self._session.run(
                f"REPLACE INTO mysql.{table} ({shared}) SELECT {shared} FROM {_STAGE}.{table} WHERE {wanted}"
            )
        self._session.run(f"DROP DATABASE {_STAGE}")
        self._session.run("FLUSH PRIVILEGES")
        old = self._session.rows("SELECT user FROM mysql.user WHERE plugin = 'mysql_native_password' ORDER BY 1")
        note = "These accounts use mysql_native_password, which is off by default, and need a new password"
        return [f"{note}: {_some([user for (user,) in old])}."] if old else []

    def _columns(self, database: str, table: str) -> set[str]:
        where = f"table_schema = {literal(database)} AND table_name = {literal(table)}"
        return {
            name.lower()
            for (name,) in self._session.rows(f"SELECT column_name FROM information_schema.columns WHERE {where}")
        }


def create_definers(session: Session) -> list[str]:
    """Creates the missing accounts that views, routines, triggers and events run as. Returns notes for the user.

    Each is locked, and has rights only on the databases in which it defines something. Its empty mark lets a
    MySQLDatabase with that user take it over, unless other databases need it too.
    """
    existing, created = set(session.rows("SELECT user, host FROM mysql.user")), {}
    for view, schema in _DEFINED.items():
        query = (
            f"SELECT DISTINCT definer, {schema} FROM information_schema.{view} WHERE {schema} NOT IN {SYSTEM_DATABASES}"
        )
        for definer, database in session.rows(query):
            user, _, host = definer.rpartition("@")
            if (user, host) not in existing and user != "root" and not user.startswith("rolecall_"):
                created[definer] = account(user, host)
                pattern = re.sub(r"[\\_%]", r"\\\g<0>", database)
                mark: dict[str, object] = {"rolecallDatabase": {}}
                login = f"IDENTIFIED BY RANDOM PASSWORD ACCOUNT LOCK ATTRIBUTE {literal(json.dumps(mark))}"
                session.run(f"CREATE USER IF NOT EXISTS {created[definer]} {login}")
                session.run(f"GRANT ALL ON {identifier(pattern)}.* TO {created[definer]}")
    note = "These definers were created as locked accounts, with rights on only their own databases"
    return [f"{note}: {_some(sorted(created))}."] if created else []


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if names[5:] else "")

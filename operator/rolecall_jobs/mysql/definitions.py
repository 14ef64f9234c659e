"""Reads all that a dump has besides rows: databases, tables, routines, views, triggers, events and accounts."""

import graphlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from rolecall_jobs.mysql.session import ServerError, Session, account, identifier, literal

SYSTEM_DATABASES = ("mysql", "sys", "information_schema", "performance_schema")
# The cluster has these accounts of its own. No backup holds them, and no restore brings them.
IS_APPLICATION_ACCOUNT = r"user NOT IN ('', 'root') AND user NOT LIKE 'mysql.%' AND user NOT LIKE 'rolecall\_%'"
_SYSTEM = f"({', '.join(map(literal, SYSTEM_DATABASES))})"
_INVALID_VIEW = "1356"
_EVENT_STATUS = re.compile(r"(ON COMPLETION (?:NOT )?PRESERVE) DISABLE ON (?:SLAVE|REPLICA)")
_GRANT_TARGET = re.compile(r" ON (`(?:[^`]|``)+`\.`(?:[^`]|``)+`) TO ")
_RESET = "SET NAMES utf8mb4;\nSET sql_mode = 'NO_AUTO_VALUE_ON_ZERO', time_zone = '+00:00';\n"


@dataclass(frozen=True)
class Table:
    database: str
    name: str
    engine: str

    @property
    def full_name(self) -> str:
        return identifier(self.database, self.name)

    @property
    def has_transactions(self) -> bool:
        return self.engine == "InnoDB"


@dataclass(frozen=True)
class Definitions:
    """The SQL to run before the rows are loaded, and after. Triggers come after, so that they do not fire."""

    before: str
    after: str
    invalid_views: list[str]


def tables(session: Session) -> list[Table]:
    """The tables of all applications. Those without transactions come first, because they are locked until read."""
    found = session.rows(
        "SELECT table_schema, table_name, engine FROM information_schema.tables "
        f"WHERE table_type = 'BASE TABLE' AND table_schema NOT IN {_SYSTEM} ORDER BY engine = 'InnoDB', 1, 2"
    )
    return [Table(*row) for row in found]


def read(session: Session, all_tables: list[Table], enabled_events: Collection[tuple[str, ...]]) -> Definitions:
    databases = session.rows(
        "SELECT schema_name, default_collation_name, options LIKE '%READ ONLY=1%' FROM information_schema.schemata "
        f"JOIN information_schema.schemata_extensions USING (schema_name) WHERE schema_name NOT IN {_SYSTEM} ORDER BY 1"
    )
    accounts, invalid_views = _accounts(session), list[str]()
    before = [
        _RESET,
        *(f"{session.value(f'SHOW CREATE USER {each}')};\n" for each in accounts),
        *_tablespaces(session),
        *(f"{session.rows(f'SHOW CREATE DATABASE {identifier(name)}')[0][1]};\n" for name, *_ in databases),
        *(
            f"USE {identifier(table.database)};\n{session.rows(f'SHOW CREATE TABLE {table.full_name}')[0][1]};\n"
            for table in all_tables
        ),
    ]
    programs = _Programs(session, {name: collation for name, collation, _ in databases})
    grants = [f"{grant};\n" for each in accounts for (grant,) in session.rows(f"SHOW GRANTS FOR {each}")]
    after = [
        *programs.routines(),
        *_grants_and_views(session, grants, invalid_views),
        *programs.triggers(),
        *programs.events(enabled_events),
        *(f"ALTER DATABASE {identifier(name)} READ ONLY = 1;\n" for name, _, fixed in databases if fixed == "1"),
    ]
    return Definitions("".join(before), "".join(after), invalid_views)


def _accounts(session: Session) -> list[str]:
    """Each account comes after its default roles, which its CREATE USER names."""
    found = session.rows(f"SELECT user, host FROM mysql.user WHERE {IS_APPLICATION_ACCOUNT} ORDER BY 1, 2")
    roles = session.rows("SELECT user, host, default_role_user, default_role_host FROM mysql.default_roles")
    return [account(*each) for each in _in_order(found, roles)]


def _tablespaces(session: Session) -> Iterator[str]:
    for name, size in session.rows(
        "SELECT name, IF(zip_page_size, zip_page_size, page_size) FROM information_schema.innodb_tablespaces "
        "WHERE space_type = 'General' AND name <> 'mysql' ORDER BY 1"
    ):
        yield f"CREATE TABLESPACE {identifier(name)} FILE_BLOCK_SIZE = {size};\n"


def _grants_and_views(session: Session, grants: list[str], invalid: list[str]) -> Iterator[str]:
    """A view comes after those that it reads, and after their grants. An invalid one is kept as a comment."""
    found = session.rows(
        f"SELECT table_schema, table_name FROM information_schema.views WHERE table_schema NOT IN {_SYSTEM}"
    )
    uses = session.rows(
        "SELECT view_schema, view_name, table_schema, table_name FROM information_schema.view_table_usage"
    )
    on_view: dict[str, list[str]] = {identifier(*view): [] for view in found}
    for grant in grants:
        if (target := _GRANT_TARGET.search(grant)) and target[1] in on_view:
            on_view[target[1]].append(grant)
        else:
            yield grant
    for database, name in _in_order(sorted(found), uses):
        session.run(f"USE {identifier(database)}")
        _, text, charset, collation = session.rows(f"SHOW CREATE VIEW {identifier(name)}")[0]
        if any(code == _INVALID_VIEW for _, code, _ in session.rows("SHOW WARNINGS")):
            invalid.append(f"{database}.{name}")
            yield "".join(f"-- {line}\n" for line in [f"Invalid in {database}:", *text.split("\n")])
        else:
            settings = f"character_set_client = {charset}, collation_connection = {collation}"
            yield f"USE {identifier(database)};\nSET {settings};\n{text};\n{_RESET}"
            yield from on_view[identifier(database, name)]


def _in_order(items: list[tuple[str, ...]], needs: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Sorts pairs so that each follows those that it needs. A row of `needs` is a pair, and then one that it needs."""
    graph: dict[tuple[str, ...], list[tuple[str, ...]]] = {item: [] for item in items}
    for row in needs:
        if row[:2] in graph and row[2:] in graph:
            graph[row[:2]].append(row[2:])
    try:
        return list(graphlib.TopologicalSorter(graph).static_order())
    except graphlib.CycleError:  # renaming can make views read each other, which leaves them invalid
        return items


class _Programs:
    """Routines, triggers and events. Each is created with the settings that it was first created with."""

    def __init__(self, session: Session, collations: dict[str, str]) -> None:
        self._session, self._collations = session, collations

    def routines(self) -> Iterator[str]:
        for kind, database, name in self._list("routine", "routines", "routine_type,", "routine_name"):
            _, mode, text, *charsets = self._show(kind, database, name)
            yield self._create(database, text, mode, *charsets)

    def triggers(self) -> Iterator[str]:
        for database, name in self._list("trigger", "triggers", "", "action_order, trigger_name"):
            _, mode, text, *charsets, _ = self._show("TRIGGER", database, name)
            yield self._create(database, text, mode, *charsets)

    def events(self, enabled: Collection[tuple[str, ...]]) -> Iterator[str]:
        for database, name in self._list("event", "events", "", "event_name"):
            try:
                _, mode, zone, text, *charsets = self._show("EVENT", database, name)
            except ServerError as error:
                if error.code == 1539:  # it has just run for the last time
                    continue
                raise
            text = _EVENT_STATUS.sub(r"\1 ENABLE" if (database, name) in enabled else r"\1 DISABLE", text, count=1)
            yield f"SET time_zone = {literal(zone)};\n{self._create(database, text, mode, *charsets)}"

    def _list(self, noun: str, view: str, more: str, order: str) -> list[tuple[str, ...]]:
        return self._session.rows(
            f"SELECT {more} {noun}_schema, {noun}_name FROM information_schema.{view} "
            f"WHERE {noun}_schema NOT IN {_SYSTEM} ORDER BY {noun}_schema, {order}"
        )

    def _show(self, kind: str, database: str, name: str) -> tuple[str, ...]:
        return self._session.rows(f"SHOW CREATE {kind} {identifier(database, name)}")[0]

    def _create(self, database: str, text: str, mode: str, charset: str, collation: str, of_database: str) -> str:
        created = (
            f"SET sql_mode = {literal(mode)}, character_set_client = {charset}, collation_connection = {collation};\n"
            f"DELIMITER ;;\n{text}\n;;\nDELIMITER ;\n{_RESET}"
        )
        if of_database != (current := self._collations[database]):
            created = f"ALTER DATABASE COLLATE {of_database};\n{created}ALTER DATABASE COLLATE {current};\n"
        return f"USE {identifier(database)};\n{created}"

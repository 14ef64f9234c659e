"""Loads a dump that mysqldump wrote, perhaps of MySQL 5.7 or MariaDB. docs/operate/restores.md says what changes."""

import re

from pymysql.constants import ER

from rolecall_jobs.errors import PermanentError
from rolecall_jobs.mysql import plain_accounts
from rolecall_jobs.mysql.definitions import SYSTEM_DATABASES
from rolecall_jobs.mysql.dump_file import DumpFile
from rolecall_jobs.mysql.loading import INSERT, Loader
from rolecall_jobs.mysql.session import ServerError, Session, identifier


def _statement(pattern: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"(?:/\*!\d* *)?(?:%s)" % pattern, re.IGNORECASE)


_NAME = rb"(`(?:[^`]|``)+`|[^\s`;]+)"
_REPLICATION = _statement(
    rb"SET\s+(?:@@GLOBAL\.|GLOBAL\s+)gtid_|SET\s+(?:@@SESSION\.|@@|SESSION\s+)?sql_log_bin|"
    rb"CHANGE\s+(?:MASTER|REPLICATION)|(?:START|STOP|RESET)\s+(?:ALL\s+)?(?:SLAVE|REPLICA|MASTER)"
)
_USE = _statement(rb"USE\b\s*" + _NAME)
_DATABASE = _statement(rb"(?:CREATE|DROP)\s+(?:DATABASE|SCHEMA)\s*(?:/\*.*?\*/|IF\s+(?:NOT\s+)?EXISTS)?\s*" + _NAME)
_ALTER_DATABASE = re.compile(rb"\AALTER DATABASE `(?:[^`]|``)+`")
_FOR_ANY_DATABASE = _statement(rb"(?:SET|GRANT|REVOKE|(?:CREATE|ALTER)\s+(?:USER|ROLE))\b")
_SQL_MODE = _statement(rb"SET\s+sql_mode\s*=")
_ROOT_AS_DEFINER = re.compile(rb"(?<=\bDEFINER=`root`@`)[^`]*")
_REMOVED_MODES = re.compile(rb"\bNO_AUTO_CREATE_USER\b,?|,NO_AUTO_CREATE_USER\b")
_MARIADB_COLLATIONS = {
    b"utf8mb4_uca1400_ai_ci": b"utf8mb4_0900_ai_ci",
    b"utf8mb3_uca1400_ai_ci": b"utf8mb3_unicode_520_ci",
}


class PlainLoader(Loader):
    def __init__(self, session: Session, url: str, checked: DumpFile, database: str | None) -> None:
        """`checked` has read the whole file before. `database` is the one that the user has named."""
        super().__init__(session, url)
        self._checked, self._wanted = checked, database
        self._system_database: str | None = None  # that the file has switched to
        self._accounts = plain_accounts.GrantTables(session, checked.is_mariadb)

    def run(self, statement: bytes) -> None:
        if _REPLICATION.match(statement):
            return
        if named := _USE.match(statement) or _DATABASE.match(statement):
            name = named[1].removeprefix(b"`").removesuffix(b"`").replace(b"``", b"`").decode(errors="replace")
            if named.re is _USE:
                self._system_database = name if name in SYSTEM_DATABASES else None
            if name in SYSTEM_DATABASES:
                return
            if self._wanted not in (None, name):
                raise PermanentError(
                    f"{self.url} names its own database, {name}, which is not {self._wanted}. Remove `database`."
                )
        elif self._system_database and not _FOR_ANY_DATABASE.match(statement):
            if self._system_database == "mysql":
                self._accounts.stage(statement)
            return
        statement = statement if INSERT.match(statement) else self._for_this_server(statement)
        try:
            super().run(statement)
        except ServerError as error:
            if error.code != ER.NO_DB_ERROR:
                raise
            self._use_default_database()
            super().run(statement)
        if self.session.has_warnings and INSERT.match(statement):
            self._refuse_wrong_encoding()

    def finish(self) -> list[str]:
        notes = super().finish()
        if not self.session.rows(f"SHOW DATABASES WHERE `Database` NOT IN {SYSTEM_DATABASES}"):
            raise PermanentError(f"{self.url} creates no database and no table. Name a file that mysqldump wrote.")
        return notes + self._accounts.apply() + plain_accounts.create_definers(self.session)

    def _refuse_wrong_encoding(self) -> None:
        """mysqldump turns strict mode off, so the server would cut a value at its first invalid byte, and only warn."""
        for _, code, text in self.session.rows("SHOW WARNINGS"):
            if int(code) == ER.TRUNCATED_WRONG_VALUE_FOR_FIELD and text.startswith("Incorrect string"):
                raise PermanentError(
                    f"{self.url} has text that is not in its character set, in the {text.rpartition(' for ')[2]} of "
                    f"the statement on line {self.line}. If an editor has changed its encoding, convert it back."
                )

    def _use_default_database(self) -> None:
        name = self._wanted or self._checked.database
        if not name or name in SYSTEM_DATABASES:
            raise PermanentError(f"{self.url} does not say which database it is for. Set `database` beside `path`.")
        self.session.run(f"CREATE DATABASE IF NOT EXISTS {identifier(name)}")
        self.session.run(f"USE {identifier(name)}")

    def _for_this_server(self, statement: bytes) -> bytes:
        if _SQL_MODE.match(statement):
            return _REMOVED_MODES.sub(b"", statement)
        if self._wanted:  # around a routine, mysqldump names the database that it dumped
            statement = _ALTER_DATABASE.sub(b"ALTER DATABASE", statement)
        for theirs, ours in _MARIADB_COLLATIONS.items():
            statement = statement.replace(theirs, ours)
        return _ROOT_AS_DEFINER.sub(b"%", statement, count=1)  # the cluster has no root@localhost

"""Runs the statements of a dump on the scratch server."""

import re

from pymysql.constants import ER

from rolecall_jobs.errors import JobError, PermanentError
from rolecall_jobs.mysql.session import CONNECTION_LOST, ServerError, Session
from rolecall_jobs.mysql.statements import Splitter

INSERT = re.compile(rb"(?:INSERT|REPLACE)\b", re.IGNORECASE)
_SET = re.compile(rb"(?:/\*!\d* *)?SET\b", re.IGNORECASE)
# The server's message may quote a statement's values. Only these have none that are secret.
_DEFINITION = re.compile(
    rb"(?:/\*!\d* *)?(?:USE|DROP|LOCK|SET @|(?:CREATE|ALTER)(?!\s+(?:USER|SERVER)))", re.IGNORECASE
)
_ON_ACCOUNT = re.compile(rb"(?:CREATE|ALTER|DROP)\s+USER\b", re.IGNORECASE)
_DEFINER = re.compile(rb"\bDEFINER=(`(?:[^`]|``)+`@`(?:[^`]|``)*`)")
_CREATE_TABLE = re.compile(rb"CREATE\s+TABLE\b", re.IGNORECASE)
_OTHER_ENGINE = re.compile(rb"(?<=\n\) )ENGINE=(?:MyISAM|Aria|MEMORY|ARCHIVE|CSV)\b([^\n]*)")
_OTHER_OPTIONS = re.compile(rb" (?:PAGE_CHECKSUM=\d|TRANSACTIONAL=\d|ROW_FORMAT=(?:FIXED|PAGE))")
_GLOBAL_GRANT = re.compile(rb"GRANT ([A-Z_, ]+)( ON \*\.\* TO .*)", re.DOTALL)
_NAMES_ONLY = (ER.NO_SUCH_TABLE, ER.BAD_FIELD_ERROR, ER.BAD_DB_ERROR, ER.WRONG_VALUE_COUNT_ON_ROW)
_CLIENT_COMMAND = re.compile(rb"\\.|(?:source|system|connect|tee|pager|edit)\s", re.IGNORECASE)
_NOT_FOUND = (ER.NO_SUCH_TABLE, ER.BAD_FIELD_ERROR, ER.SP_DOES_NOT_EXIST)
_DISK_FULL = (ER.DISK_FULL, ER.RECORD_FILE_FULL, 3675)
_ERROR_NAMES = {code: name for name, code in vars(ER).items() if isinstance(code, int)}


class Loader:
    """Loads a backup. Write its SQL to this, and then call `finish`."""

    def __init__(self, session: Session, url: str) -> None:
        self.session, self.url = session, url
        self._splitter = Splitter(self._run_or_explain)
        self.rows = self._skipped_grants = self._converted = 0
        self._privileges = {name.upper().encode() for name, *_ in session.rows("SHOW PRIVILEGES")}
        self._unknown_privileges: set[bytes] = set()
        self.write = self._splitter.write
        session.run("SET innodb_strict_mode = 0")  # for the ROW_FORMAT of tables that become InnoDB
        self._stand_ins: list[bytes] = []
        self._known_definers: set[bytes] = set()

    @property
    def line(self) -> int:
        """The line on which the current statement starts."""
        return self._splitter.line

    def finish(self) -> list[str]:
        """Returns what the user should know about the result, a sentence each."""
        if rest := self._splitter.finish():
            self._refuse_client_command(rest)
            raise PermanentError(
                f"{self.url} is cut short, or is not SQL: the statement on line {self.line} has no end."
            )
        for statement in ("COMMIT", "UNLOCK TABLES", "SET NAMES utf8mb4", "SET sql_mode = '', autocommit = 1"):
            self.session.run(statement)
        self._drop_stand_ins()
        unknown = b", ".join(sorted(self._unknown_privileges)).decode()
        notes = {
            f"Tables of other engines that are now InnoDB: {self._converted}.": self._converted,
            f"Grants left out, because their object does not exist: {self._skipped_grants}.": self._skipped_grants,
            f"Privileges left out, because this version does not have them: {unknown}.": unknown,
        }
        return [note for note, applies in notes.items() if applies]

    def run(self, statement: bytes) -> None:
        if _ON_ACCOUNT.match(statement):
            self._drop_stand_ins()
        elif _CREATE_TABLE.match(statement):
            statement = self._as_innodb(statement)
        elif grant := _GLOBAL_GRANT.match(statement):
            statement = b"GRANT %s%s" % (self._known_privileges(grant[1]), grant[2])
        elif not INSERT.match(statement) and (definer := _DEFINER.search(statement, 0, 1000)):
            self._stand_in_for(definer[1])
        try:
            changed = self.session.run(statement)
        except ServerError as error:
            # MySQL keeps the grants on a table that is dropped, but does not make new ones.
            if not (error.code in _NOT_FOUND and statement.startswith(b"GRANT ")):
                raise
            self._skipped_grants += 1
            return
        if INSERT.match(statement):
            self.rows += changed
        elif _SET.match(statement):
            self._splitter.has_escapes = self.session.has_backslash_escapes
            self._splitter.charset = self.session.value("SELECT @@character_set_client")

    def _as_innodb(self, create_table: bytes) -> bytes:
        """Cloning copies only InnoDB tables, so the replicas would have any other table empty."""
        changed, count = _OTHER_ENGINE.subn(lambda at: b"ENGINE=InnoDB" + _OTHER_OPTIONS.sub(b"", at[1]), create_table)
        self._converted += count
        return changed

    def _known_privileges(self, listed: bytes) -> bytes:
        """An account that got ALL from another version has privileges that this one has never heard of."""
        names = [name.strip() for name in listed.split(b",")]
        unknown = {name for name in names if b"_" in name and name not in self._privileges}
        self._unknown_privileges |= unknown
        return b", ".join(name for name in names if name not in unknown) or b"USAGE"

    def _stand_in_for(self, definer: bytes) -> None:
        """A view can be created only while the definers of what it reads exist, and a dump may lack them."""
        if definer in self._known_definers:
            return
        self._known_definers.add(definer)
        try:
            self.session.run(b"CREATE USER %s ACCOUNT LOCK" % definer)
        except ServerError as error:
            if error.code == ER.CANNOT_USER:  # it exists
                return
            raise
        self._stand_ins.append(definer)
        self.session.run(b"GRANT ALL ON *.* TO %s" % definer)

    def _drop_stand_ins(self) -> None:
        while self._stand_ins:
            self._known_definers.remove(self._stand_ins[-1])
            self.session.run(b"DROP USER %s" % self._stand_ins.pop())

    def _run_or_explain(self, statement: bytes) -> None:
        self._refuse_client_command(statement)
        try:
            self.run(statement)
        except ServerError as error:
            if error.code in CONNECTION_LOST:
                raise JobError(
                    f"The scratch server stopped while it loaded line {self.line} of {self.url}. It may have run out "
                    "of disk or memory: raise spec.storage.size, or the limits of `server` in spec.backup.podTemplate."
                ) from None
            if error.code in _DISK_FULL:
                raise PermanentError(f"The data of {self.url} does not fit. Raise spec.storage.size.") from None
            is_safe = error.code in _NAMES_ONLY or _DEFINITION.match(statement)
            text = error.text if is_safe else _ERROR_NAMES.get(error.code, "the statement was refused")
            raise PermanentError(
                f"MySQL cannot load line {self.line} of {self.url}: {text} (error {error.code})."
            ) from None

    def _refuse_client_command(self, statement: bytes) -> None:
        if command := _CLIENT_COMMAND.match(statement):
            name = command[0].decode(errors="replace").strip()
            raise PermanentError(
                f"Line {self.line} of {self.url} is `{name}`, a command of the mysql client, which a restore does not "
                "run. Remove it, or put the SQL that it stands for in its place."
            )

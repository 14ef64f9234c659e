"""One connection to a MySQL server. It passes bytes through unchanged, so a dump holds exactly what the server has."""

import contextlib
from collections.abc import Iterator
from typing import Any

import pymysql
from pymysql.constants import SERVER_STATUS

from rolecall_jobs.errors import JobError

CONNECTION_LOST = (0, 1053, 2003, 2006, 2013)
# The user's spec.config must not change or cut short what a dump reads.
_SETTINGS = (
    "SET character_set_results = binary, sql_mode = '', time_zone = '+00:00', sql_quote_show_create = 1, "
    "sql_select_limit = 18446744073709551615, sql_big_selects = 1, max_execution_time = 0, long_query_time = 31536000, "
    "net_read_timeout = 3600, net_write_timeout = 3600, wait_timeout = 86400, print_identified_with_as_hex = 1, "
    "transaction_isolation = 'REPEATABLE-READ' /*!80030 , show_gipk_in_create_table_and_information_schema = 1 */"
)


class ServerError(JobError):
    """An error from the server or the connection, with MySQL's `code` for it."""

    def __init__(self, server: str, code: int, text: str) -> None:
        super().__init__(f"{server}: {text} (error {code})")
        self.code, self.text = code, text


class Session:
    """It never reconnects, because its locks and its snapshot end with the connection."""

    def __init__(self, name: str, **login: Any) -> None:
        self.name, self.has_warnings = name, False
        with self._as_job_error():
            self._link = pymysql.connect(use_unicode=False, conv={}, autocommit=True, connect_timeout=5, **login)
        self.run(_SETTINGS)
        self.id = int(self.value("SELECT CONNECTION_ID()"))

    def run(self, statement: str | bytes) -> int:
        """Runs a statement, and returns the number of rows that it changed. Sets `has_warnings`."""
        with self._as_job_error(), self._link.cursor() as cursor:
            changed = int(cursor.execute(encoded(statement)))
            self.has_warnings = bool(cursor.warning_count)
            return changed

    def rows(self, query: str) -> list[tuple[str, ...]]:
        """The result as text. NULL is the empty string."""
        return [tuple((value or b"").decode(errors="surrogateescape") for value in row) for row in self.stream(query)]

    def value(self, query: str) -> str:
        return self.rows(query)[0][0]

    def stream(self, query: str) -> Iterator[tuple[Any, ...]]:
        """Yields rows as they arrive, with bytes or None for each value."""
        with self._as_job_error():
            cursor = self._link.cursor(_Stream)
            cursor.execute(encoded(query))  # type: ignore[call-overload]
            yield from iter(cursor.read_next, None)

    @property
    def has_backslash_escapes(self) -> bool:
        return not self._link.server_status & SERVER_STATUS.SERVER_STATUS_NO_BACKSLASH_ESCAPES  # type: ignore[attr-defined]

    def close(self) -> None:
        with contextlib.suppress(pymysql.Error):
            self._link.close()

    @contextlib.contextmanager
    def _as_job_error(self) -> Iterator[None]:
        try:
            yield
        except (pymysql.Error, OSError) as error:
            code = error.args[0] if isinstance(error, pymysql.Error) and isinstance(error.args[0], int) else 0
            raise ServerError(self.name, code, str(error.args[-1]) or "the connection is closed") from None


class _Stream(pymysql.cursors.SSCursor):
    def __del__(self) -> None:
        """Does nothing. PyMySQL would read the rest of a table that a failed backup has left unread."""
        if self._result:  # type: ignore[attr-defined]
            self._result.unbuffered_active = False  # type: ignore[attr-defined]


def encoded(text: str | bytes) -> bytes:
    return text.encode(errors="surrogateescape") if isinstance(text, str) else text


def identifier(*parts: str) -> str:
    return ".".join("`" + part.replace("`", "``") + "`" for part in parts)


def account(user: str, host: str) -> str:
    return f"{identifier(user)}@{identifier(host)}"


def literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'"

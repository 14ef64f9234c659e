"""Writes a snapshot as SQL that the mysql client can load."""

import zlib
from collections.abc import Iterable, Iterator

from rolecall_jobs.errors import JobError
from rolecall_jobs.mysql import definitions
from rolecall_jobs.mysql.definitions import Table
from rolecall_jobs.mysql.session import Session, encoded, identifier, literal
from rolecall_jobs.mysql.snapshot import Snapshot
from rolecall_jobs.mysql.sources import Source

_STATEMENT_BYTES = 2**20
_EXACT_NUMBERS = ("tinyint", "smallint", "mediumint", "int", "bigint", "decimal")
_SHORT = ("char", "varchar", "binary", "varbinary", "tinytext", "tinyblob", "enum", "set")
_TIMES = ("date", "time", "datetime", "timestamp", "year")
_ESCAPES = ((b"\\", b"\\\\"), (b"'", b"\\'"), (b"\0", b"\\0"), (b"\n", b"\\n"), (b"\r", b"\\r"), (b"\x1a", b"\\Z"))


class Dump:
    def __init__(self, snapshot: Snapshot, source: Source) -> None:
        self._snapshot, self.rows = snapshot, 0
        self._definitions = definitions.read(snapshot.reader, snapshot.tables, source.enabled_events)
        self.invalid_views = self._definitions.invalid_views
        if source.is_replica:
            snapshot.release_instance()

    def chunks(self) -> Iterator[bytes]:
        snapshot = self._snapshot
        snapshot.reader.run("SET character_set_connection = binary")  # or QUOTE would convert bytes to UTF-8
        yield encoded(
            f"-- MySQL dump by rolecall\n-- GTID set: {snapshot.gtid_executed}\n"
            f"SET foreign_key_checks = 0, unique_checks = 0;\n{self._definitions.before}"
        )
        for table in snapshot.tables:
            if table.has_transactions and snapshot.watchdog.locks_tables:
                snapshot.release_tables()
            yield from self._inserts(snapshot.reader, table)
        yield encoded(f"{self._definitions.after}-- Dump completed\n")

    def _inserts(self, reader: Session, table: Table) -> Iterator[bytes]:
        names, values = _rows(reader, table)
        start = encoded(f"INSERT INTO {table.full_name} ({','.join(map(identifier, names))}) VALUES\n(")
        for batch in _batches(values):
            self.rows += len(batch)
            text = b"".join((start, b"),\n(".join(batch), b");\n"))
            # In pieces, or several very long rows would wait in memory to be compressed.
            yield from (text[at : at + _STATEMENT_BYTES] for at in range(0, len(text), _STATEMENT_BYTES))


def compressed(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """In the gzip format, at its fastest level."""
    compressor = zlib.compressobj(1, wbits=31)
    yield from filter(None, map(compressor.compress, chunks))
    yield compressor.flush()


def _rows(reader: Session, table: Table) -> tuple[list[str], Iterator[bytes]]:
    """The table's stored columns, and for each row their values as SQL.

    The server formats the short values, because it is far faster at that than Python. It cannot format one whose text
    would be longer than max_allowed_packet, so columns that may be that long are formatted here.
    """
    columns = reader.rows(
        "SELECT column_name, data_type, character_set_name FROM information_schema.columns "
        f"WHERE table_schema = _utf8mb4{literal(table.database)} AND table_name = _utf8mb4{literal(table.name)} "
        "AND generation_expression = '' ORDER BY ordinal_position"
    )
    short = {name: text for name, *kind in columns if (text := _formatted(identifier(name), *kind))}
    long = {name: encoded(f"{_introducer(*kind)}'") for name, *kind in columns if name not in short}
    joined = f"CONCAT_WS(',', {', '.join(short.values())})" if short else "''"
    joined = rf"REPLACE(REPLACE({joined}, '\r', '\\r'), '\n', '\\n')"  # the mysql client would change CRLF to LF
    found = reader.stream(f"SELECT {', '.join([joined, *map(identifier, long)])} FROM {table.full_name}")

    def values() -> Iterator[bytes]:
        starts = list(long.values())
        for row in found:
            if row[0] is None:
                raise JobError(f"A row of {table.full_name} is longer than max_allowed_packet. Raise that setting.")
            if starts:
                yield b",".join([*row[:1] * bool(short), *map(_quoted, starts, row[1:])])
            else:
                yield row[0]

    return [*short, *long], values()


def _formatted(column: str, kind: str, charset: str) -> str | None:
    """The expression that formats a column's value as SQL, or None if the value may be long."""
    if kind in _EXACT_NUMBERS:
        return f"IFNULL(CAST({column} AS BINARY), 'NULL')"
    if kind == "bit":
        return f"IFNULL(CAST({column} + 0 AS BINARY), 'NULL')"
    if kind in ("float", "double"):  # as plain text they lose digits: a FLOAT has only six
        return f"QUOTE(CAST(CAST({column} AS JSON) AS BINARY))"
    if kind in _TIMES or (kind in _SHORT and not _introducer(kind, charset)):
        return f"QUOTE(CAST({column} AS BINARY))"
    if kind in _SHORT:
        return f"IF({column} IS NULL, 'NULL', CONCAT('_binary', QUOTE(CAST({column} AS BINARY))))"
    return None


def _introducer(kind: str, charset: str) -> str:
    """Text that is not UTF-8 is written as its bytes, because converting it and back may change it."""
    return "" if kind == "json" or charset in ("utf8mb4", "utf8mb3") else "_binary"


def _quoted(start: bytes, value: bytes | None) -> bytes:
    if value is None:
        return b"NULL"
    for character, escaped in _ESCAPES:
        value = value.replace(character, escaped)
    return b"".join((start, value, b"'"))


def _batches(values: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    size = 0
    for value in values:
        batch.append(value)
        if (size := size + len(value) + 64) >= _STATEMENT_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch

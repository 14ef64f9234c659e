"""Turns the bytes of a dump, as people save it, into plain SQL, and tells whether the dump is whole."""

import codecs
import re
import zlib
from collections.abc import Callable

from rolecall_jobs.errors import PermanentError
from rolecall_jobs.storage import CHUNK

_EDGE = 2**14  # how much of the start and of the end is looked at
_OTHER_FORMATS = {
    b"\x28\xb5\x2f\xfd": "zstd",
    b"BZh": "bzip2",
    b"\xfd7zXZ": "xz",
    b"PK\x03\x04": "zip",
    b"7z\xbc": "7z",
}
_HEADER = re.compile(rb"^-- (?:MySQL|MariaDB) dump ", re.MULTILINE)
_DATABASE = re.compile(rb"^-- Host: .*?    Database: (.+)$", re.MULTILINE)
# What `docker exec -t` and `2>&1` put before the dump.
_NOISE = re.compile(rb"\A(?:(?:\S*dump(?:\.exe)?: (?:\[Warning\]|Deprecated)|Warning: )[^\n]*\n|Enter password: \n?)+")
_DUMP_ERROR = re.compile(rb"^\S*dump(?:\.exe)?: (?:Error|Got err|Couldn't)", re.MULTILINE)
_CONSOLE_CODE_PAGES = ("cp437", "cp850", "cp852", "cp866")
_BINARY_VALUE = re.compile(r"\ufffd|[(,]_binary '(?>[^'\\\x80-\U0010ffff]|\\.)*+[\x80-\U0010ffff]")


class DumpFile:
    """A `reading.Check`. Write the file to it, and it passes the SQL on to `deliver`."""

    def __init__(self, url: str, deliver: Callable[[bytes], object] = len) -> None:
        self._url, self._deliver = url, deliver
        self._gzip = _Gunzip(url, self._decode)
        self._waiting, self._has_begun, self._has_crlf = b"", False, False
        self._undecoded: bytes | None = b""
        self._utf16: _Utf16 | None = None
        self._head = self._tail = b""

    @property
    def database(self) -> str | None:
        """The database that mysqldump's header names."""
        return (named := _DATABASE.search(self._head)) and named[1].decode(errors="replace")

    @property
    def is_mariadb(self) -> bool:
        return b"MariaDB" in self._head[:1000]

    def write(self, data: bytes) -> None:
        self._gzip.write(data)

    def problem(self) -> str | None:
        is_whole = self._gzip.finish()
        self._decode(b"", is_last=True)
        again = "Dump the database again, and check that mysqldump succeeds"
        if _DUMP_ERROR.search(self._head + self._tail):
            return f"has an error message of mysqldump in it. {again}"
        if not (is_whole and self._has_its_end()):
            return f"is cut short, so it lacks data. {again}, and that the whole file is copied"
        if not self._head.strip():
            return f"is empty. {again}"
        return self._utf16.problem() if self._utf16 else None

    def _has_its_end(self) -> bool:
        """With --skip-comments there is no last comment, but the settings of the first lines are still put back."""
        if _HEADER.search(self._head):
            return b"\n-- Dump completed" in _HEADER.split(self._tail)[-1]  # several dumps may have been joined
        return b"SET @OLD_CHARACTER_SET_CLIENT=" not in self._head or b"=@OLD_CHARACTER_SET_CLIENT" in self._tail

    def _decode(self, data: bytes, is_last: bool = False) -> None:
        if self._undecoded is not None:
            data = self._undecoded = self._undecoded + data
            if len(data) < 8 and not is_last:
                return
            self._undecoded = None
            if other := next((name for magic, name in _OTHER_FORMATS.items() if data.startswith(magic)), None):
                raise PermanentError(f"{self._url} is compressed with {other}. Unpack it, or compress it with gzip.")
            if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                self._utf16 = _Utf16()
            data = data.removeprefix(codecs.BOM_UTF8)
        self._pass_on(self._waiting + (self._utf16.decode(data, is_last) if self._utf16 else data), is_last)

    def _pass_on(self, text: bytes, is_last: bool) -> None:
        """mysqldump escapes the line ends in values, so those in the file can be changed back from CRLF."""
        if not self._has_begun:
            if len(text) < _EDGE and not is_last:
                self._waiting = text
                return
            self._has_crlf = text.partition(b"\n")[0].endswith(b"\r")
        self._waiting = b"\r" if text.endswith(b"\r") and not is_last else b""
        text = text.removesuffix(self._waiting)
        text = text.replace(b"\r\n", b"\n") if self._has_crlf else text
        if not self._has_begun:
            text = _NOISE.sub(b"", text)
            self._head, self._has_begun = text[:_EDGE], True
        self._tail = (self._tail + text[-_EDGE:])[-_EDGE:]
        self._deliver(text)


class _Gunzip:
    """Unpacks gzip in pieces of bounded size, and passes anything else through."""

    def __init__(self, url: str, deliver: Callable[[bytes], object]) -> None:
        self._url, self._deliver = url, deliver
        self._first: bytes | None = b""
        self._member: zlib._Decompress | None = None

    def write(self, data: bytes) -> None:
        if self._first is not None:
            data = self._first = self._first + data
            if len(data) < 2:
                return
            self._first, self._member = None, zlib.decompressobj(31) if data.startswith(b"\x1f\x8b") else None
        if not self._member:
            self._deliver(data)
            return
        try:
            while data := data.lstrip(b"\0") if self._member.eof else data:
                if self._member.eof:  # files that were joined with cat
                    self._member = zlib.decompressobj(31)
                self._deliver(self._member.decompress(data, CHUNK))
                data = self._member.unused_data if self._member.eof else self._member.unconsumed_tail
        except zlib.error as error:
            raise PermanentError(f"{self._url} is damaged: it cannot be unpacked ({error}).") from None

    def finish(self) -> bool:
        """Returns whether the stream was whole."""
        self._deliver(self._first or b"")
        return not self._member or self._member.eof


class _Utf16:
    """Decodes what `mysqldump > file` writes in Windows PowerShell, and notices what PowerShell has damaged.

    It reads mysqldump's output in the console's code page. Unless that is UTF-8, each character outside ASCII becomes
    several others. Binary values do not survive at all.
    """

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-16")("replace")
        self._misread_as = {page: codecs.getincrementaldecoder("utf-8")() for page in _CONSOLE_CODE_PAGES}
        self._is_ascii, self._has_lost_bytes, self._last = True, False, ""

    def decode(self, data: bytes, is_last: bool) -> bytes:
        text = self._decoder.decode(data, is_last)
        self._is_ascii &= text.isascii()
        self._has_lost_bytes |= not text.isascii() and bool(_BINARY_VALUE.search(self._last + text))
        self._last = text[-_EDGE:]
        for page, decoder in list(self._misread_as.items()):
            try:
                decoder.decode(text.encode(page), is_last)
            except UnicodeError:
                del self._misread_as[page]
        return text.encode()

    def problem(self) -> str | None:
        again = "with `mysqldump --result-file=FILE` in place of `> FILE`"
        if self._has_lost_bytes:
            return f"is in UTF-16, and PowerShell has damaged values in it. Dump the database again, {again}"
        if self._misread_as and not self._is_ascii:
            return (
                "is in UTF-16, and PowerShell has garbled its characters outside ASCII. Convert it back with "
                f"`iconv -f UTF-16 -t {next(iter(self._misread_as)).upper()}`, or dump the database again, {again}"
            )
        return None

"""Splits SQL into statements, as the mysql client does.

DELIMITER is the only command of that client that is understood. The others, which run programs and read files, are
never run: the server gets them as SQL, and refuses them.
"""

import functools
import re
from collections.abc import Callable

# In these character sets, the second byte of a character may be that of a backslash or a backtick.
_LEAD_BYTES = {
    "big5": rb"\xa1-\xf9",
    "cp932": rb"\x81-\x9f\xe0-\xfc",
    "gb18030": rb"\x81-\xfe",
    "gbk": rb"\x81-\xfe",
    "sjis": rb"\x81-\x9f\xe0-\xfc",
}
_LINE_COMMENT = rb"(?:--(?=\s)|\#)[^\n]*+\n"
# Every repeated group is atomic, because early releases of Python 3.11 mismatch `(?:...)*+`.
# MariaDB's first line is a comment for its own client, and /*M! */ is a comment to MySQL.
_BETWEEN = re.compile(rb"(?>\s++|%s|/\*(?:(?!!)|!999999).*?\*/)*+" % _LINE_COMMENT, re.DOTALL)
_DELIMITER = re.compile(rb"delimiter[ \t]+(\S+)[^\n]*\n", re.IGNORECASE)


class Splitter:
    """Calls `run` with each statement, which starts on `line`. `run` keeps `charset` and `has_escapes` up to date."""

    def __init__(self, run: Callable[[bytes], None]) -> None:
        self._run, self._text, self._delimiter = run, bytearray(), b";"
        self._wanted = 0
        self.line, self.charset, self.has_escapes = 1, "utf8mb4", True

    def write(self, data: bytes) -> None:
        self._text += data
        if len(self._text) >= self._wanted:
            self._split()
            # An unfinished statement is scanned again from its start, so a long one is not scanned for every chunk.
            self._wanted = len(self._text) * 5 // 4

    def finish(self) -> bytes:
        """Returns the start of what is left over: a statement without its end, or nothing."""
        self._text += b"\n"
        self._split()
        return bytes(self._text[:100])

    def _split(self) -> None:
        text, position = self._text, 0
        while True:
            start = _end_of(_BETWEEN, text, position)
            self.line += text.count(b"\n", position, start)
            position = start
            if bytes(text[start : start + 10]).lower() in (b"delimiter ", b"delimiter\t"):
                if not (command := _DELIMITER.match(text, start)):
                    break
                self._delimiter, position, self.line = bytes(command[1]), command.end(), self.line + 1
                continue
            end = _end_of(_body(self._delimiter, _LEAD_BYTES.get(self.charset, b""), self.has_escapes), text, start)
            if not text.startswith(self._delimiter, end):
                break
            if end > start:
                self._run(bytes(memoryview(text)[start:end]))
            self.line += text.count(b"\n", start, end)
            position = end + len(self._delimiter)
        del text[:position]


def _end_of(pattern: re.Pattern[bytes], text: bytearray, start: int) -> int:
    found = pattern.match(text, start)
    assert found  # both patterns match the empty string
    return found.end()


@functools.cache
def _body(delimiter: bytes, lead: bytes, has_escapes: bool) -> re.Pattern[bytes]:
    """Matches up to the delimiter, or up to a string or a comment whose end has not arrived."""
    wide = rb"|[%s][\x40-\x7e\x80-\xfe]?" % lead if lead else b""

    def quoted(quote: bytes, escapes: bool) -> bytes:
        backslash, escape = (rb"\\", rb"|\\.") if escapes else (b"", b"")
        return rb"%s(?>[^%s%s%s]++%s%s)*+%s" % (quote, quote, backslash, lead, escape, wide, quote)

    parts = [
        rb"[^'\"`\#/\-%s%s]++%s" % (re.escape(delimiter[:1]), lead, wide),
        quoted(b"'", has_escapes),
        rb"(?!%s)(?:%s)" % (
            re.escape(delimiter),
            b"|".join([
                quoted(b'"', has_escapes),
                quoted(b"`", False),
                _LINE_COMMENT,
                rb"/\*!|/\*.*?\*/",  # what is in /*! */ is SQL, and may have strings
                rb"-(?!-\s)|/(?!\*)|[^'\"`\#/\-]",
            ]),
        ),
    ]  # fmt: skip
    return re.compile(rb"(?>%s)*+" % b"|".join(parts), re.DOTALL)

"""A dump is decoded and split in the same way wherever its chunks end, and one that is not whole is refused."""

import codecs
import gzip
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rolecall_jobs.errors import PermanentError
from rolecall_jobs.mysql.dump_file import DumpFile
from rolecall_jobs.mysql.statements import Splitter

DUMP = (
    "-- MySQL dump 10.13  Distrib 8.0.33, for Win64 (x86_64)\n--\n-- Host: localhost    Database: shöp\n"
    "/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;\n"
    + "INSERT INTO `a` VALUES (1,'größe 😀\\r\\n');\n" * 900
    + "/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;\n\n-- Dump completed on 2026-01-01  0:00:00\n"
).encode()
CRLF = DUMP.replace(b"\n", b"\r\n")
WITHOUT_COMMENTS = b"".join(line for line in DUMP.splitlines(keepends=True) if not line.startswith(b"--"))
SAVED = {
    "clean": DUMP,
    "gzip": gzip.compress(DUMP),
    "two gzip files and padding": gzip.compress(DUMP[:999]) + gzip.compress(DUMP[999:]) + bytes(512),
    "BOM and CRLF": codecs.BOM_UTF8 + CRLF,
    "UTF-16": CRLF.decode().encode("utf-16"),
    "UTF-16 in gzip": gzip.compress(codecs.BOM_UTF16_BE + DUMP.decode().encode("utf-16-be")),
    "docker exec -t": b"mysqldump: [Warning] Using a password on the command line interface can be insecure.\r\n"
    + CRLF,
}
# Each is one whole token.
TOKENS = [
    *(b"a", b" 1 - 2 ", b" 1--2 ", b" 4/2 ", b"\n", b"'a;b'", rb"'\';'", rb"'\\'", b"'it''s;'", b'";\'"', rb"`a\`", b"`;``'`"),
    *(b" -- it's; \n", b" # it's;\n", b" /* it's; */ ", b" /*!50003 ';*/' */ ", b"'\ndelimiter x\n'", b"'\xff\xe2'", b" /**/ "),
]  # fmt: skip


def in_chunks(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


def decoded(data, size=2**20):
    parts = []
    file = DumpFile("the file", parts.append)
    for chunk in in_chunks(data, size):
        file.write(chunk)
    return file.problem(), b"".join(parts), file


def split(text, size=2**20, **settings):
    found = []
    splitter = Splitter(lambda each: found.append((each, splitter.line)))
    vars(splitter).update(settings)
    for chunk in in_chunks(text, size):
        splitter.write(chunk)
    rest = splitter.finish()
    return found, rest


@pytest.mark.parametrize("size", [1, 4099, 2**20])
@pytest.mark.parametrize("how", SAVED)
def test_a_dump_as_people_save_it_gives_the_same_sql(how, size):
    problem, text, file = decoded(SAVED[how], size)
    assert (problem, text, file.database) == (None, DUMP, "shöp")


@pytest.mark.parametrize("whole", [*SAVED.values(), WITHOUT_COMMENTS], ids=[*SAVED, "--skip-comments"])
def test_a_dump_that_is_cut_short_is_refused(whole):
    assert decoded(whole)[0] is None
    assert "is cut short" in decoded(whole.rstrip(b"\0")[: len(whole.rstrip(b"\0")) * 9 // 10])[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DUMP + DUMP[:999], "is cut short"),
        (b"", "is empty"),
        (gzip.compress(b"\n"), "is empty"),
        (b"mysqldump: Got error: 1045: Access denied for user\n", "has an error message of mysqldump"),
        (DUMP.decode("cp437").encode("utf-16"), "iconv -f UTF-16 -t CP437"),
        (DUMP.replace(b"(1,", b"(_binary 'a\\'\xff',").decode("cp850").encode("utf-16"), "--result-file"),
    ],
    ids=["the second of two", "empty", "empty gzip", "an error", "garbled by PowerShell", "binary through PowerShell"],
)
def test_a_file_that_would_give_wrong_data_is_refused(content, message):
    assert message in decoded(content)[0]


def test_other_compression_and_damage_are_named():
    with pytest.raises(PermanentError, match="compressed with zstd"):
        decoded(b"\x28\xb5\x2f\xfd" + DUMP)
    with pytest.raises(PermanentError, match="is damaged"):
        decoded(SAVED["gzip"][:-6] + b"\1\2\3\4\5\6")


def test_a_small_file_that_unpacks_to_much_takes_little_memory():
    packed, file = gzip.compress(b"SELECT 1;\n" * 2**22, 1), DumpFile("the file")
    tracemalloc.start()
    file.write(packed)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert file.problem() is None and most < 2**23


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.tuples(st.lists(st.sampled_from(TOKENS)), st.sampled_from([b";", b";;", b"//", b"$$"])), max_size=5),
    st.integers(1, 40),
)
def test_statements_and_their_lines_are_found_wherever_the_chunks_end(parts, size):
    text, expected = b"/*M!999999\\- enable the sandbox mode */ \n/*!999999\\- that's it */\n", []
    for tokens, delimiter in parts:
        text += b"-- it's next;\nDELIMITER %s\n" % delimiter
        expected.append((b"DO %s " % b"".join(tokens), text.count(b"\n") + 1))
        text += expected[-1][0] + delimiter + b"\n"
    assert split(text + b"-- no line end", size) == (expected, b"")


def test_a_backslash_is_read_as_the_server_reads_it():
    assert split(rb"DO '\'; DO 2;", has_escapes=False)[0] == [(rb"DO '\'", 1), (b"DO 2", 1)]
    assert split(b"DO '\x95\\'; DO 2;", charset="sjis")[0] == [(b"DO '\x95\\'", 1), (b"DO 2", 1)]
    assert split(rb"DO '\'; DO 2;") == ([], b"DO '\\'; DO 2;\n")

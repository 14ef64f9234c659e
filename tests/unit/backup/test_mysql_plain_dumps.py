"""Files from mysqldump, loaded into a real server and read back with the mysql client."""

import contextlib

import pytest

from rolecall_jobs.errors import PermanentError
from rolecall_jobs.mysql.dump_file import DumpFile
from rolecall_jobs.mysql.plain_dump import PlainLoader
from tests.support.mysql_dumps import local_server

SHOP = """
    CREATE DATABASE my_shop; USE my_shop; CREATE USER app IDENTIFIED BY 'secret'; GRANT ALL ON `my\\_shop`.* TO app;
    CREATE ROLE reader; GRANT reader TO app; CREATE USER rolecall_other;
    CREATE TABLE items (n INT, word VARCHAR(9), bytes BLOB) ENGINE = MyISAM ROW_FORMAT = FIXED; CREATE TABLE log (n INT);
    INSERT INTO items VALUES (1, 'größe;', 0xE9275C0D0A);
    CREATE DEFINER = app TRIGGER logs AFTER INSERT ON items FOR EACH ROW INSERT INTO log VALUES (NEW.n);
    CREATE DEFINER = app FUNCTION twice(n INT) RETURNS INT DETERMINISTIC RETURN n * 2;
    CREATE DEFINER = app VIEW a AS SELECT twice(n) n FROM items; CREATE DEFINER = app VIEW b AS SELECT n FROM a;
    ALTER DATABASE COLLATE utf8mb4_bin;
"""
USE_IT = "INSERT INTO items (n) VALUES (2); SELECT word, HEX(bytes), (SELECT SUM(n) FROM b), (SELECT n FROM log) FROM items LIMIT 1"
USED = "größe;\tE9275C0D0A\t6\t2"
FROM_5_7 = """-- MySQL dump 10.13  Distrib 5.7.44, for Linux (x86_64)
--
-- Host: localhost    Database: old
/*!40101 SET NAMES utf8 */;
CHANGE MASTER TO MASTER_LOG_FILE='mysql-bin.000002', MASTER_LOG_POS=154;
CREATE TABLE `t` (
  `n` int(11) NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=latin1;
/*!50003 SET sql_mode              = 'STRICT_TRANS_TABLES,NO_AUTO_CREATE_USER,NO_ENGINE_SUBSTITUTION' */ ;
DELIMITER ;;
/*!50003 CREATE*/ /*!50017 DEFINER=`root`@`localhost`*/ /*!50003 TRIGGER up BEFORE INSERT ON t FOR EACH ROW BEGIN SET NEW.n = 7; END */;;
DELIMITER ;
INSERT INTO `t` VALUES (1);
-- Dump completed on 2023-10-25 10:00:00
"""
FROM_MARIADB = """/*M!999999\\- enable the sandbox mode */
-- MariaDB dump 10.19-11.8.2-MariaDB, for debian-linux-gnu (x86_64)
/*M!100616 SET @OLD_NOTE_VERBOSITY=@@NOTE_VERBOSITY, NOTE_VERBOSITY=0 */;
SET GLOBAL gtid_slave_pos='0-1-5';
CREATE DATABASE /*!32312 IF NOT EXISTS*/ `old` /*!40100 DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_uca1400_ai_ci */;
USE `old`;
CREATE TABLE `t` (
  `n` int(11) NOT NULL,
  `at` timestamp NULL DEFAULT current_timestamp()
) ENGINE=Aria DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_uca1400_ai_ci PAGE_CHECKSUM=1 TRANSACTIONAL=1;
set autocommit=0;
INSERT INTO `t` VALUES
(7,NULL);
-- Dump completed on 2025-10-25 10:00:00
"""


@pytest.fixture(scope="module")
def running():
    with local_server("server") as started:
        yield started


@pytest.fixture
def server(running):
    yield running
    running.clear()


@pytest.fixture(scope="module")
def dumps(running):
    running.sql(SHOP)
    choices = {
        "one": ["my_shop"],
        "bare": ["--compact", "my_shop"],
        "named": ["-B", "my_shop"],
        "all": ["-A", "--source-data"],
    }
    found = {name: running.client("mysqldump", "--routines", *options) for name, options in choices.items()}
    running.sql("DROP USER rolecall_other")
    running.clear()
    return found


def load(server, content, database=None):
    content, checked = content.encode() if isinstance(content, str) else content, DumpFile("f.sql")
    checked.write(content)
    assert checked.problem() is None
    with contextlib.closing(server.connect("root")) as session:
        loader = PlainLoader(session, "f.sql", checked, database)
        file = DumpFile("f.sql", loader.write)
        file.write(content)
        file.problem()
        return " ".join(loader.finish())


@pytest.mark.parametrize(
    ("dump", "database", "lands_in"),
    [("one", None, "my_shop"), ("one", "other", "other"), ("bare", "other", "other"), ("named", None, "my_shop")],
)
def test_one_database_works_with_its_definers_and_is_innodb(dumps, server, dump, database, lands_in):
    assert b"GTID_PURGED" in dumps[dump] and b"SQL_LOG_BIN" in dumps[dump]
    notes = load(server, dumps[dump], database)
    assert "now InnoDB: 1" in notes and "own databases: app@%" in notes
    assert server.sql(USE_IT, lands_in) == USED
    assert "ENGINE=InnoDB" in server.sql("SHOW CREATE TABLE items", lands_in)
    assert server.sql("SELECT account_locked, select_priv FROM mysql.user WHERE user = 'app'") == "Y\tN"


def test_all_databases_brings_the_applications_accounts_and_no_others(dumps, server):
    server.sql("CREATE USER rolecall_own")
    assert "definers" not in load(server, dumps["all"])
    assert server.sql(USE_IT, "--password=secret", "my_shop", user="app") == USED
    assert "GRANT `reader`" in server.sql("SHOW GRANTS FOR app")
    assert (
        server.sql("SELECT user FROM mysql.user WHERE user LIKE 'rolecall_o%'; DROP USER rolecall_own")
        == "rolecall_own"
    )
    assert "rolecall" not in server.sql("SHOW DATABASES")


@pytest.mark.parametrize("content", [FROM_5_7, FROM_MARIADB], ids=["5.7", "MariaDB"])
def test_what_only_older_servers_understand_is_translated(server, content):
    load(server, content)
    assert server.sql("SELECT n FROM old.t") == "7"


@pytest.mark.parametrize(
    ("dump", "database", "message"),
    [
        ("bare", None, "does not say which database .* Set `database`"),
        ("named", "other", "names its own database, my_shop"),
    ],
)
def test_the_database_is_never_guessed_or_ignored(dumps, server, dump, database, message):
    with pytest.raises(PermanentError, match=message):
        load(server, dumps[dump], database)


@pytest.mark.parametrize(
    "line", ["\\! touch {}", "system touch {};", "source {}.sql", "DO 1 \\! touch {}\n;", "tee {}"]
)
def test_a_command_of_the_mysql_client_is_refused_and_not_run(server, tmp_path, line):
    (tmp_path / "ran.sql").write_text(f"\\! touch {tmp_path}/ran")
    with pytest.raises(PermanentError, match=r"[Ll]ine 2 of f\.sql"):
        load(server, f"CREATE DATABASE a;\n{line.format(tmp_path / 'ran')}\n")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "CREATE TABLE t (a CHAR(9) UNIQUE);\nINSERT INTO t VALUES ('hunter2'), ('hunter2');",
            "line 2 of f.sql: DUP_ENTRY",
        ),
        ("CREATE USER u IDENTIFIED VIA 'hunter2';", "line 1 of f.sql: PARSE_ERROR"),
        ("CREATE TABLE t (a CHAR(9) COLLATE nope);", "Unknown collation: 'nope'"),
        ("CREATE TABLE t (a CHAR(9));\nINSERT INTO t VALUES ('hunter2')", "the statement on line 2 has no end"),
        (b"CREATE TABLE t (a TEXT);\nINSERT INTO t VALUES ('\xe9hunter2');", "column 'a' at row 1 of .* line 2"),
        ("-- nothing\n", "creates no database and no table"),
    ],
)
def test_an_error_names_its_line_and_no_value(server, content, message):
    with pytest.raises(PermanentError, match=message) as raised:
        load(server, content, "shop")
    assert "hunter2" not in str(raised.value)

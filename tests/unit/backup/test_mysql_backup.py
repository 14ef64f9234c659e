"""MySQL's backup and restore commands against real servers. The mysql and mysqldump programs check the results."""

import contextlib
import gzip
import itertools
import json
import re
import threading
import tracemalloc
from pathlib import Path

import pyrage
import pytest

from rolecall_jobs.context import Context
from rolecall_jobs.encryption import Key
from rolecall_jobs.errors import JobError, PermanentError
from rolecall_jobs.mysql import commands, dumping, snapshot, sources, watchdog
from rolecall_jobs.request import Request
from rolecall_jobs.storage import Volume
from tests.support.mysql_dumps import local_server, scratch_server
from tests.support.waiting import eventually

SHOP = Path(__file__).with_name("mysql_shop.sql").read_bytes()
TABLES = "CREATE DATABASE shop; CREATE TABLE shop.a (n INT PRIMARY KEY); CREATE TABLE shop.b LIKE shop.a;"


def follow(replica, primary):
    replica.sql(
        f"""CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = {primary.port}, SOURCE_SSL = 1,
            SOURCE_USER = 'root', SOURCE_AUTO_POSITION = 1; START REPLICA; SET GLOBAL super_read_only = 1"""
    )
    eventually(lambda: replica.sql(sources.FOLLOWS))


@pytest.fixture(scope="module")
def servers():
    unusual = ("--sql-mode=ANSI", "--default-time-zone=+05:00")
    with local_server("primary", *unusual) as primary, local_server("replica") as replica:
        follow(replica, primary)
        yield primary, replica


@pytest.fixture
def primary(servers):
    yield servers[0]
    servers[1].sql("START REPLICA")
    servers[0].clear()


@pytest.fixture
def replica(servers, primary):
    return servers[1]


@pytest.fixture
def jobs(tmp_path, monkeypatch):
    return Jobs(tmp_path, monkeypatch)


class Jobs:
    def __init__(self, folder, monkeypatch):
        self.backups, self.volume, self._patch, self.key = (
            folder / "backups",
            folder / "volume",
            monkeypatch.setattr,
            None,
        )
        self.folder = self.backups / "shop/db/20300101T000000Z-one"
        self.volume.mkdir()

    def back_up(self, *servers, **more):
        self._patch(sources, "instances", lambda _: [server.connect for server in servers])
        ids = {
            key: {"namespace": "shop", "name": name, "uid": name}
            for key, name in (("cluster", "db"), ("backup", "one"))
        }
        with self._scratch() if more.get("prove") else contextlib.nullcontext():
            return commands.backup(self._context(**ids, **more))

    def restore(self, **more):
        with self._scratch():
            return commands.restore(self._context(**more))

    @contextlib.contextmanager
    def _scratch(self):
        with scratch_server(self.volume) as run:
            self._patch(commands, "SCRATCH", self.volume)
            self._patch(commands, "RUN", run)
            yield

    def _context(self, **fields):
        place = {"pvc": {"claimName": "backups"}, "path": str(self.folder.relative_to(self.backups))}
        return Context(Request(place=place, store="mysql", **fields), Volume(self.backups, "backups"), self.key)


def everything(server):
    """All data, definitions and accounts, as MySQL's own programs print them."""
    options = (
        "--routines",
        "--events",
        "--hex-blob",
        "--skip-comments",
        "--set-gtid-purged=OFF",
        "--skip-extended-insert",
    )
    dump = server.client("mysqldump", *options, "--databases", "shop", "sh`op ü")
    queries = "SET sql_mode = '', print_identified_with_as_hex = 1; CHECKSUM TABLE shop.only_long;"
    queries += "SELECT CAST(f AS DOUBLE), d FROM shop.kinds; SHOW CREATE DATABASE `sh``op ü`;"
    queries += "".join(
        f"SHOW CREATE USER {each}; SHOW GRANTS FOR {each};" for each in ("app", "writer", "`o'hara`@`10.%`")
    )
    dump = dump.replace(b"CHARACTER SET latin1 COLLATE", b"COLLATE")  # a column now states what it had inherited
    return re.split("[,\n]", dump.decode(errors="backslashreplace") + server.sql(queries))


def source_of(*servers):
    return sources.choose([server.connect for server in servers])


@contextlib.contextmanager
def in_background(server, statement):
    thread = threading.Thread(target=server.sql, args=(statement,))
    thread.start()
    yield thread
    thread.join()


def test_a_replicas_encrypted_backup_restores_to_what_the_primary_has(primary, replica, jobs):
    primary.sql(SHOP, "--comments")
    jobs.key = Key(str(pyrage.x25519.Identity.generate()))
    status = jobs.back_up(primary, replica)
    gtids = primary.sql("SELECT @@gtid_executed")
    assert (status["gtidExecuted"], status["keys"], status["version"]) == (gtids, 17, "8.4.2")
    assert json.loads((jobs.folder / "manifest.json").read_text())["gtidExecuted"] == gtids

    result = jobs.restore()
    assert (result["keys"], result["note"]) == (17, "")
    written = (jobs.volume / "data/mysql.ibd").stat().st_mtime_ns
    with pytest.raises(PermanentError, match="already holds restored data"):
        jobs.restore()
    assert (jobs.volume / "data/mysql.ibd").stat().st_mtime_ns == written
    with local_server("restored", data=jobs.volume / "data") as restored:
        assert everything(restored) == everything(primary)
        assert re.fullmatch(r"[-\w]{36}:1", restored.sql(f"SELECT GTID_SUBTRACT(@@gtid_executed, '{gtids}')"))
        assert restored.sql(f"SELECT GTID_SUBSET('{gtids}', @@gtid_executed)") == "1"
        assert restored.sql("SELECT RIGHT(short, 4) FROM shop.kinds WHERE id = 1") == "- 😀"
        assert restored.sql("SELECT CONVERT_TZ('2030-01-01', 'UTC', 'Asia/Tokyo')") == "2030-01-01 09:00:00"
        assert restored.sql("SELECT COUNT(*) FROM shop.log", "--password=the password", user="app") == "2"


@pytest.mark.slow
def test_the_mysql_client_loads_a_backup(primary, jobs):
    primary.sql(SHOP, "--comments")
    before = everything(primary)
    jobs.back_up(primary)
    primary.clear()
    primary.sql(gzip.decompress((jobs.folder / "dump.sql.gz").read_bytes()))
    assert everything(primary) == before


@pytest.mark.slow
def test_proof_passes_over_an_invalid_view_and_a_grant_on_a_dropped_table(primary, jobs):
    primary.sql(
        f"""{TABLES} CREATE VIEW shop.v AS SELECT n FROM shop.b; CREATE VIEW shop.w AS SELECT n FROM shop.v;
            CREATE DEFINER = gone VIEW shop.x AS SELECT n FROM shop.a; CREATE USER app; GRANT SELECT ON shop.b TO app;
            GRANT SELECT ON shop.x TO app; GRANT SELECT ON shop.a TO app;
            CREATE DEFINER = app VIEW shop.y AS SELECT n FROM shop.a; CREATE VIEW shop.z AS SELECT n FROM shop.y;
            CREATE TABLESPACE space; CREATE TABLE shop.c (n LONGBLOB) TABLESPACE space;
            INSERT INTO shop.c VALUES (REPEAT(0x00, 40000000)); DROP TABLE shop.b"""
    )
    status = jobs.back_up(primary, prove=True)
    primary.sql("DROP TABLE shop.c; DROP TABLESPACE space")
    assert (status["proven"], status["keys"], status["invalidViews"]) == (True, 1, ["shop.v", "shop.w"])


@pytest.mark.slow
def test_a_backup_that_cannot_be_loaded_is_not_published(primary, jobs, monkeypatch):
    primary.sql(f"{TABLES} INSERT INTO shop.a VALUES (1), (2)")
    monkeypatch.setattr(dumping, "_batches", lambda values: [list(values) * 2])
    with pytest.raises(PermanentError, match=r"cannot load line \d+ of the new backup: DUP_ENTRY \(error 1062\)"):
        jobs.back_up(primary, prove=True)
    assert not list(jobs.backups.rglob("*.*"))


@pytest.mark.parametrize("alone", [True, False], ids=["a lone primary", "a replica"])
def test_the_gtid_set_is_exactly_that_of_the_rows_under_constant_writes(primary, replica, monkeypatch, alone):
    """Each transaction adds one row, so the set says how many rows the snapshot must have."""
    primary.sql(f"{TABLES} CREATE TABLE shop.c (n INT) ENGINE = MyISAM")
    first, numbers, done = (
        int(primary.sql("SELECT @@gtid_executed").rpartition("-")[2]),
        itertools.count(),
        threading.Event(),
    )
    source = source_of(primary) if alone else source_of(primary, replica)

    def write(table):
        with contextlib.closing(primary.connect("root")) as session:
            while not done.wait(0.002) and (number := next(numbers)) < 5000:
                session.run(f"INSERT INTO shop.{table} VALUES ({number})")

    monkeypatch.setattr(watchdog.Watchdog, "_on_primary", lambda _: None)
    writers = [threading.Thread(target=write, args=(table,)) for table in "aabc"]
    for writer in writers:
        writer.start()
    try:
        for quiet_seconds in (0, 0, 0.2) * 3:  # with 0, a failed first try leads to the pause
            monkeypatch.setattr(snapshot, "QUIET_SECONDS", quiet_seconds)
            with snapshot.opened(source) as opened:
                dump = dumping.Dump(opened, source)
                list(dump.chunks())
            assert dump.rows == int(opened.gtid_executed.rpartition("-")[2]) - first
    finally:
        done.set()
        for writer in writers:
            writer.join()
    assert dump.rows > 0 and source_of(primary, replica).is_replica


def test_a_replica_that_is_stopped_or_behind_is_not_read_and_nor_is_its_primary(primary, replica, monkeypatch):
    monkeypatch.setattr(sources, "_CATCH_UP_SECONDS", 1)
    replica.sql("STOP REPLICA")
    with pytest.raises(JobError, match=r"No replica is in sync.* replica does not replicate"):
        source_of(primary, replica)
    replica.sql("START REPLICA")
    with contextlib.closing(replica.connect()) as blocker:
        blocker.run("LOCK INSTANCE FOR BACKUP")
        primary.sql(TABLES)
        with pytest.raises(JobError, match="replica is more than 1 s behind"):
            source_of(primary, replica)


def test_ddl_waits_on_a_replica_and_does_not_change_the_backup(primary, replica):
    primary.sql(f"{TABLES} INSERT INTO shop.b VALUES (7)")
    source = source_of(primary, replica)
    with snapshot.opened(source) as opened:
        dump = dumping.Dump(opened, source)
        replica.sql("STOP REPLICA; START REPLICA")
        primary.sql("TRUNCATE shop.b; RENAME TABLE shop.a TO shop.c")
        eventually(lambda: "metadata lock" in replica.sql("SHOW PROCESSLIST"))
        assert b"INSERT INTO `shop`.`b` (`n`) VALUES\n(7);" in b"".join(dump.chunks())


@pytest.mark.parametrize("statement", ["STOP REPLICA IO_THREAD", "STOP REPLICA"])
def test_a_backup_gives_way_to_a_failover(primary, replica, statement):
    primary.sql(TABLES)
    source = source_of(primary, replica)
    with pytest.raises(JobError, match=r"had to apply .* for a failover"), snapshot.opened(source) as opened:
        dump = dumping.Dump(opened, source)
        primary.sql("TRUNCATE shop.b")
        eventually(lambda: "metadata lock" in replica.sql("SHOW PROCESSLIST"))
        replica.sql(statement)
        eventually(lambda: "metadata lock" not in replica.sql("SHOW PROCESSLIST"))
        list(dump.chunks())


def test_on_a_lone_primary_writes_go_on_and_ddl_waits_only_for_a_while(primary, monkeypatch):
    monkeypatch.setattr(watchdog, "DDL_WAIT_SECONDS", 600)
    primary.sql(TABLES)
    source = source_of(primary)
    with pytest.raises(JobError, match="had waited 0 s for it"), snapshot.opened(source) as opened:
        dump = dumping.Dump(opened, source)
        list(dump.chunks())
        with in_background(primary, "ALTER TABLE shop.a ADD m INT"):
            eventually(lambda: "Waiting for backup lock" in primary.sql("SHOW PROCESSLIST"))
            primary.sql("SET lock_wait_timeout = 1; INSERT INTO shop.a (n) VALUES (1)")
            monkeypatch.setattr(watchdog, "DDL_WAIT_SECONDS", 0)
        list(dump.chunks())


def test_on_a_lone_primary_a_writer_of_a_myisam_table_stops_the_backup(primary):
    primary.sql(f"{TABLES} CREATE TABLE shop.c (n INT) ENGINE = MyISAM")
    source = source_of(primary)
    with pytest.raises(JobError, match="a table that is not InnoDB"), snapshot.opened(source) as opened:
        dump = dumping.Dump(opened, source)
        primary.sql("INSERT INTO shop.c VALUES (1)")
        list(dump.chunks())


@pytest.mark.slow
def test_memory_does_not_grow_with_the_data(primary, jobs):
    primary.sql(
        """CREATE DATABASE shop; CREATE TABLE shop.a (n INT PRIMARY KEY, body TEXT); SET cte_max_recursion_depth = 9999;
           INSERT INTO shop.a WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 5000)
           SELECT n, REPEAT(MD5(n), 1000) FROM r"""
    )
    tracemalloc.start()
    try:
        assert jobs.back_up(primary, prove=True)["keys"] == 5000
        assert tracemalloc.get_traced_memory()[1] < 30 * 2**20  # of 150 MiB
    finally:
        tracemalloc.stop()


@pytest.mark.slow
@pytest.mark.parametrize("version", ["8.0.33", "9.0.1"])
def test_a_backup_of_another_version_is_restored(jobs, version):
    with local_server("other", version=version) as other:
        other.sql(SHOP + b"CREATE USER admin; GRANT ALL ON *.* TO admin;", "--comments")
        assert jobs.back_up(other)["version"] == version
        checksums = other.sql("CHECKSUM TABLE shop.only_long, shop.log")
    result = jobs.restore()
    assert result["keys"] == 17 and ("SET_USER_ID" in result["note"]) == (version == "8.0.33")
    with local_server("restored", data=jobs.volume / "data") as restored:
        assert restored.sql("CHECKSUM TABLE shop.only_long, shop.log", user="admin") == checksums


@pytest.mark.slow
def test_a_replica_whose_myisam_table_was_emptied_by_cloning_is_not_read(tmp_path):
    plugin = "--plugin-load-add=mysql_clone.so"
    with local_server("primary", plugin) as primary:
        primary.sql(f"{TABLES} CREATE TABLE shop.c (n INT) ENGINE = MyISAM; INSERT INTO shop.c VALUES (1)")
        primary.sql(f"CLONE LOCAL DATA DIRECTORY = '{tmp_path}/data'")
        with local_server("clone", plugin, data=tmp_path / "data") as clone:
            follow(clone, primary)
            assert clone.sql("SELECT COUNT(*) FROM shop.c") == "0"
            with pytest.raises(JobError, match=r"clone was cloned, and so lacks rows of shop\.c"):
                source_of(primary, clone)


def test_a_replica_that_has_diverged_is_not_read(primary, replica):
    extra = "11111111-1111-1111-1111-111111111111:1"
    empty_transaction = f"SET gtid_next = '{extra}'; BEGIN; COMMIT;"
    replica.sql(f"SET GLOBAL super_read_only = 0; {empty_transaction} SET GLOBAL super_read_only = 1")
    with pytest.raises(JobError, match="replica has transactions that the primary lacks"):
        source_of(primary, replica)
    primary.sql(empty_transaction)
    assert source_of(primary, replica).is_replica

"""Backups of a MySQLCluster on real pods, and new clusters that are restored from them or from a mysqldump file."""

import gzip
import json

import pytest

from tests.support import s3
from tests.support.certificates import secret
from tests.support.mysql_client import ACCOUNTS, OPENING_BALANCE
from tests.support.mysql_cluster import VERSION, Mysql
from tests.support.store import DATA, resource
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

OBJECTS = (
    "CREATE USER app IDENTIFIED BY 'its own'",
    "GRANT SELECT ON test.* TO app",
    "CREATE DEFINER = app VIEW test.counted AS SELECT COUNT(*) n FROM test.pairs",
    "CREATE EVENT test.nightly ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01' DO SELECT 1",
)
LOGINS = "SELECT COUNT(*) FROM performance_schema.events_statements_summary_by_user_by_event_name "
LOGINS += "WHERE user = 'rolecall_backup' AND event_name LIKE '%lock_instance' AND count_star"


@pytest.fixture(scope="module")
def shop(restricted):
    store = Mysql(restricted, "shop").create()
    store.ask(*OBJECTS)
    yield store
    store.remove()


def declare(namespace, name, **spec):
    store = Mysql(namespace, name)
    store.apply(version=VERSION, **store.small | spec)
    return store


def test_a_proven_encrypted_backup_under_transfers_comes_from_a_replica_and_restores_beside(shop, bucket, writing):
    shop.namespace.apply(secret("age", key=s3.age("age-keygen")))
    with writing(shop):
        status = shop.back_up("sealed", s3=bucket.at("mysql"), encryption={"secretName": "age"}, prove=True)
    assert status["proven"] and bucket.files(status["location"]) == ["dump.sql.gz.age", "manifest.json"]
    assert shop.sql(shop.primary(), LOGINS) == "0" and any(shop.sql(pod, LOGINS) != "0" for pod in shop.replicas())
    gtids = json.loads(bucket.read(f"{status['location']}/manifest.json"))["gtidExecuted"]
    assert status["gtidExecuted"] == gtids

    copy = declare(shop.namespace, "copy", restoreFrom={"backup": "sealed"})
    restore = copy.wait_for(timeout=300)["status"]["restore"]
    assert (restore["phase"], restore["keys"]) == ("Completed", status["keys"])
    copy.settle()
    copy.assert_whole()
    assert copy.ask("SELECT SUM(balance) FROM bank.accounts") == [[str(ACCOUNTS * OPENING_BALANCE)]]
    assert copy.ask("SELECT n FROM test.counted", username="app", password="its own") == [[len(DATA)]]
    assert copy.ask("SELECT status FROM information_schema.events") == [["ENABLED"]]
    assert copy.ask(("SELECT GTID_SUBSET(%s, @@gtid_executed)", gtids)) == [[1]]
    assert "Access denied" in copy.ask("SELECT 1", password=shop.secret("auth", "password"), check=False).stderr
    copy.write({"later": "the copy takes writes"})
    copy.remove()


def test_a_schedule_fills_a_volume_and_prunes_it(shop):
    shop.edit(backup={"interval": "5s", "keep": 1})
    seen = set()
    eventually(lambda: seen.update(shop.backups()) or len(seen) > 1, timeout=180)
    shop.edit(backup={"interval": "24h"})
    shop.wait_for("BackupHealthy")
    eventually(lambda: len(shop.backups()) == 1)
    shop.namespace.wait_for("mysqlbackupvolume/shop-mysql-backups")
    shop.edit(backup=None)


def test_a_mysqldump_file_is_restored_once_it_is_whole(shop, bucket):
    mysqldump = ["mysqldump", "--defaults-file=/var/run/mysqld/client.cnf", "--single-transaction", "--events", "test"]
    dump = shop.namespace.kubectl("exec", shop.replicas()[0], "-c", "server", "--", *mysqldump).stdout
    saved = ("\ufeff" + dump.replace("\n", "\r\n")).encode()
    bucket.write("dumps/cut.sql", saved[: saved.index(b"UNLOCK TABLES")])
    bucket.write("dumps/whole.sql.gz", gzip.compress(saved))

    source = {"s3": bucket.at("dumps"), "path": "cut.sql", "database": "moved"}
    copy = declare(shop.namespace, "moved", instances=1, tls={"enabled": False}, restoreFrom=source)
    assert "cut.sql is cut short" in copy.message("Stalled", reason="RestoreFailed")
    assert not copy.children("statefulsets")
    copy.edit(restoreFrom={"path": "whole.sql.gz"})
    copy.wait_for(timeout=300)
    assert dict(copy.ask("SELECT k, v FROM moved.pairs")) == DATA
    assert copy.ask("SELECT n FROM moved.counted") == [[len(DATA)]]
    copy.namespace.apply(resource("MySQLDatabase", "app", {"cluster": "moved", "database": "moved", "user": "app"}))
    copy.namespace.wait_for("mysqldatabase/app")
    login = {"username": "app", "password": copy.material("app-connection")["password"]}
    assert copy.ask("SELECT n FROM moved.counted", **login) == [[len(DATA)]]
    assert "is disabled" in copy.ask("CREATE TABLE moved.old (n INT) ENGINE = MyISAM", check=False).stderr
    assert copy.back_up("alone")["keys"] == len(DATA)
    copy.remove()

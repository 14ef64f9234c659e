"""MySQLDatabase, as an application and an administrator see it. The tests share one cluster, and run in order."""

import urllib.parse

import pytest

from tests.support.cluster import condition
from tests.support.mysql_application import Database, run_sql
from tests.support.mysql_cluster import Mysql
from tests.support.store import resource
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

CLUSTER = {"version": "8.4.2", "instances": 1, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}


@pytest.fixture(scope="module")
def operator(start_module_operator):
    return start_module_operator()


@pytest.fixture(scope="module")
def ns(module_namespace, operator):
    return module_namespace


@pytest.fixture(scope="module")
def root(ns):
    """Runs statements as root, in a cluster that is created after its first database."""
    early = Database(ns, "early")
    early.apply(cluster="db")
    early.wait_for("Ready", "False", reason="ClusterNotFound")
    ns.apply(resource("MySQLCluster", "db", CLUSTER))
    early.wait_for(timeout=300)
    ns.wait_for("mysqlcluster/db")
    eventually(lambda: early.sql("SELECT 1"))
    return Database(ns, "db").sql


def locked(root, user):
    return root(f"SELECT account_locked FROM mysql.user WHERE user = '{user}'")


@pytest.mark.parametrize(
    ("name", "spec", "words"),
    [
        ("db", {}, "must differ from spec.cluster"),
        ("sys", {}, "Set spec.database"),
        ("rolecall-operator", {}, "Set spec.user"),
        ("x" * 64, {}, "at most 63"),
        ("a", {"database": "MySQL"}, "reserved"),
        ("a", {"database": "a%"}, "only letters"),
        ("a", {"database": "a_" * 22}, "counts twice"),
        ("a", {"user": "mysql.sys"}, "reserved"),
        ("a", {"user": "rolecall_backup"}, "reserved"),
    ],
)
def test_a_name_that_cannot_work_is_refused_at_once(ns, name, spec, words):
    assert words in ns.apply(resource("MySQLDatabase", name, {"cluster": "db"} | spec), check=False).stderr


def test_a_user_has_its_own_database_and_no_other(ns, root, operator):
    root("CREATE DATABASE webXshop; CREATE TABLE webXshop.t (id INT PRIMARY KEY)")
    shop = Database(ns, "web-shop").create()
    login = shop.login()
    assert login["uri"] == f"mysql://web_shop:{login['password']}@db.{ns.name}.svc:3306/web_shop"
    assert {"binding": {"name": "web-shop-connection"}, "origin": "Created"}.items() <= shop.status().items()
    assert shop.status()["database"] == "web_shop"
    shop.sql("CREATE TABLE t (id INT PRIMARY KEY); CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET NEW.id = 7")
    assert shop.sql("INSERT INTO t VALUES (1); SELECT id FROM t") == ["7"]
    for statement in ("SELECT * FROM webXshop.t", "USE early", "SELECT * FROM mysql.user", "CREATE USER x"):
        assert "denied" in shop.refusal(statement)
    assert "cannot change" in shop.edit(database="other", check=False).stderr
    before = ns.get(shop.resource)["status"], root("SELECT @@gtid_executed")
    operator.run_once_more(shop.resource)
    assert (ns.get(shop.resource)["status"], root("SELECT @@gtid_executed")) == before
    assert login["password"] not in operator.log


def test_long_names_that_start_alike_get_different_users(ns, root):
    first, second = (Database(ns, "a-" * 30 + end).create() for end in ("one", "two"))
    assert first.sql("SELECT CURRENT_USER(), DATABASE()") != second.sql("SELECT CURRENT_USER(), DATABASE()")


def test_a_password_rotates_with_an_overlap(ns, root):
    shop, new = Database(ns, "web-shop"), "it's 100% \\new/@é"
    old = shop.login()["password"]
    shop.edit(auth={"overlapSeconds": 15})
    shop.wait_for()
    shop.set_password(new)
    eventually(lambda: shop.login()["password"] == new)
    assert shop.sql("SELECT 1") == shop.sql("SELECT 1", password=old)
    assert urllib.parse.unquote(urllib.parse.urlsplit(shop.login()["uri"]).password) == new
    eventually(lambda: "denied" in shop.refusal(password=old))
    shop.set_password("")
    assert "has no password" in shop.message("Stalled")
    assert shop.sql("SELECT 1", password=new)
    shop.set_password("web_shop")  # which Ansible must not mask in the names
    eventually(lambda: shop.login()["password"] == "web_shop")
    shop.wait_for()


def test_changes_by_hand_are_undone_without_an_overlap(ns, root):
    shop = Database(ns, "web-shop")
    root(
        "REVOKE INSERT ON `web\\_shop`.* FROM web_shop; GRANT SELECT ON webXshop.t TO web_shop WITH GRANT OPTION; "
        "GRANT PROCESS, BACKUP_ADMIN ON *.* TO web_shop; ALTER USER web_shop IDENTIFIED BY 'by-hand'; "
        "CREATE ROLE reader; GRANT reader TO web_shop"
    )
    eventually(
        lambda: shop.sql("DELETE FROM t; INSERT INTO t VALUES (1); SELECT 1") and "RightsReset" in shop.reasons()
    )
    grants = " ".join(root("SHOW GRANTS FOR web_shop"))
    assert grants.count("GRANT") == 3 and "reader" in grants and "USAGE ON *.*" in grants, grants
    assert "denied" in shop.refusal(password="by-hand")


def test_the_collation_follows_the_spec(ns, root):
    latin = Database(ns, "latin").create(characterSet="latin1")
    assert latin.sql("SELECT @@collation_database") == ["latin1_swedish_ci"]
    latin.edit(collation="utf8mb4_bin")
    assert "spec.characterSet latin1 with spec.collation utf8mb4_bin" in latin.message("Stalled")
    latin.edit(characterSet=None)
    latin.wait_for()
    assert latin.sql("SELECT @@collation_database") == ["utf8mb4_bin"]


@pytest.mark.parametrize(("field", "reason"), [("database", "DatabaseTaken"), ("user", "UserTaken")])
def test_a_second_claim_changes_nothing_even_when_it_is_deleted(ns, root, field, reason):
    rival, before = Database(ns, f"rival-{field}"), root("SELECT @@gtid_executed")
    rival.apply(cluster="db", deletionPolicy="Delete", **{field: "web_shop"})
    assert "MySQLDatabase web-shop" in rival.message("Stalled", reason=reason)
    rival.delete()
    assert root("SELECT @@gtid_executed") == before
    assert not ns.get(f"secret/{rival.name}-connection")


def test_someone_elses_connection_secret_is_left_alone(ns, root):
    ns.kubectl("create", "secret", "generic", "taken-connection", "--from-literal=mine=yes")
    taken = Database(ns, "taken")
    taken.apply(cluster="db", deletionPolicy="Delete")
    taken.wait_for("Stalled", reason="NameTaken")
    taken.delete()
    assert taken.login() == {"mine": "yes"}


def test_a_deletion_ends_access_and_can_be_undone(ns, root):
    shop = Database(ns, "web-shop")
    login = shop.login()
    shop.delete()
    assert "locked" in shop.refusal()
    assert root("DELETE FROM web_shop.t; INSERT INTO web_shop.t VALUES (1); SELECT id FROM web_shop.t") == ["7"]
    shop.create()
    assert (shop.login(), shop.sql("SELECT id FROM t"), shop.status()["origin"]) == (login, ["7"], "Created")
    shop.delete("--cascade=orphan")
    assert shop.sql("SELECT id FROM t") == ["7"]


def test_the_policy_delete_drops_what_was_created_despite_an_open_transaction(ns, root):
    shop = Database(ns, "web-shop").create(deletionPolicy="Delete")
    hold = (
        "MYSQL_PWD=web_shop mysql -h db -u web_shop -e 'BEGIN; SELECT * FROM t; DO SLEEP(200)' web_shop &> /dev/null &"
    )
    ns.kubectl("exec", "mysql-application", "-c", "client", "--", "bash", "-c", hold)
    eventually(lambda: root("SELECT 1 FROM performance_schema.processlist WHERE info LIKE 'DO SLEEP%'"))
    shop.delete()
    assert (root("SHOW DATABASES LIKE 'web%'"), locked(root, "web_shop")) == (["webXshop"], [])
    assert not ns.get("secret/web-shop-connection") and not ns.get("secret/web-shop-password")


def test_what_was_there_first_is_adopted_only_with_its_password_and_never_dropped(ns, root):
    root("CREATE USER legacy IDENTIFIED BY 'the-old-one'; GRANT SELECT ON early.* TO legacy")
    legacy = Database(ns, "legacy")
    legacy.apply(cluster="db", database="webXshop", deletionPolicy="Delete")
    assert "rights on `early`.*" in legacy.message("Stalled", reason="UserTaken")
    root("REVOKE SELECT ON early.* FROM legacy")
    legacy.set_password("a-wrong-one")
    eventually(lambda: "with another password" in legacy.message("Stalled"))
    legacy.set_password("the-old-one")
    assert "A deletion would keep" in legacy.message()
    assert (legacy.status()["origin"], legacy.sql("SHOW TABLES")) == ("Adopted", ["t"])
    legacy.delete()
    assert (root("SHOW TABLES FROM webXshop"), locked(root, "legacy")) == (["t"], ["Y"])
    assert ns.get("secret/legacy-password")


def test_a_dropped_database_comes_back_with_a_warning(ns, root):
    root("DROP DATABASE latin; DROP USER latin")
    latin = Database(ns, "latin")
    eventually(lambda: latin.sql("SELECT @@collation_database") == ["utf8mb4_bin"])
    eventually(lambda: "DatabaseRecreated" in latin.reasons())


def test_the_secret_follows_a_new_ca(ns, root):
    early = Database(ns, "early")
    old = early.login()["ca.crt"]
    secrets = [each["metadata"]["name"] for each in ns.list("secrets")]
    ns.kubectl("delete", "secret", *(name for name in secrets if name.startswith("db-") and name.endswith("-ca")))
    eventually(lambda: early.login()["ca.crt"] != old and early.sql("SELECT 1"))


def test_a_database_is_made_during_a_failover_and_reaches_the_replicas(ns, root):
    ns.patch("mysqlcluster/db", {"spec": {"instances": 3}})
    primary = ns.wait_for("mysqlcluster/db", timeout=400)["status"]["primary"]
    ns.kubectl("delete", "pod", primary, "--force", "--grace-period=0")
    late = Database(ns, "late").create()
    eventually(lambda: late.sql("SELECT DATABASE()", host=f"db-replicas.{ns.name}.svc") == ["late"])
    eventually(lambda: condition(ns.get("mysqldatabase/early"), "Ready")["status"] == "True")


def test_after_a_restore_in_place_the_current_password_works_and_later_databases_exist(ns, root):
    cluster, early = Mysql(ns, "db"), Database(ns, "early")
    cluster.edit(instances=1)
    cluster.wait_for(timeout=300)
    early.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    old = early.login()["password"]
    cluster.back_up("first")
    early.sql("INSERT INTO t VALUES (2)")
    early.set_password("after-the-backup")
    newer = Database(ns, "newer").create()
    eventually(lambda: early.login()["password"] != old)
    ns.apply(resource("MySQLRestore", "back", {"cluster": "db", "backup": "first", "force": True}))
    ns.wait_for("mysqlrestore/back", timeout=400)
    eventually(lambda: early.sql("SELECT id FROM t") == ["1"] and newer.sql("SELECT 1"))
    assert "denied" in early.refusal(password=old)
    assert early.wait_for()["status"]["origin"] == "Created"


def test_a_copy_of_the_cluster_is_adopted_with_a_password_of_its_own(ns, root):
    ns.apply(resource("MySQLCluster", "copy", CLUSTER | {"restoreFrom": {"backup": "first"}}))
    copy = Database(ns, "late-copy").create(cluster="copy", database="late", user="late")
    eventually(lambda: copy.sql("SELECT DATABASE()") == ["late"])
    assert "denied" in copy.refusal(password=Database(ns, "late").login()["password"])
    assert copy.status()["origin"] == "Adopted"
    ns.kubectl("delete", "mysqlcluster/copy", copy.resource)


def test_a_deletion_does_not_wait_for_a_cluster_that_is_gone(ns, root):
    early, late = Database(ns, "early"), Database(ns, "late")
    late.edit(deletionPolicy="Delete")
    login = early.login()
    ns.kubectl("delete", "mysqlcluster/db")
    early.delete()
    late.delete()
    assert early.login() == login and not ns.get("secret/late-connection")
    eventually(lambda: run_sql(ns, login, "SELECT 1").returncode)

"""Moving in from a server that the official image has set up."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.cluster import condition
from tests.support.mysql_cluster import VERSION, Mysql
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

PASSWORD = 'it\'s a "pass" #\\'
COUNT = "SELECT COUNT(*) FROM old.orders"


class Source:
    def __init__(self, namespace, name):
        self.namespace, self.name = namespace, name
        container = {
            "name": "mysql",
            "image": f"mysql:{VERSION}",
            "args": ["--character-set-server=utf8mb4", "--plugin-load-add=semisync_source.so"],
            "env": [{"name": "MYSQL_ROOT_PASSWORD", "value": "old-root"}],
            "readinessProbe": {"tcpSocket": {"port": 3306}, "periodSeconds": 1},
            "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
            "volumeMounts": [{"name": "data", "mountPath": "/var/lib/mysql"}],
        }
        user = {"runAsNonRoot": True, "runAsUser": 999, "fsGroup": 999, "seccompProfile": {"type": "RuntimeDefault"}}
        pod = {"containers": [container], "securityContext": user, "volumes": [{"name": "data", "emptyDir": {}}]}
        head = {"apiVersion": "v1", "metadata": {"name": name, "labels": {"app": name}}}
        namespace.apply(
            head | {"kind": "Pod", "spec": pod},
            head | {"kind": "Service", "spec": {"selector": {"app": name}, "ports": [{"port": 3306}]}},
            head | {"kind": "Secret", "stringData": {"username": "mover", "password": PASSWORD}},
        )

    def sql(self, text):
        client = ["env", "MYSQL_PWD=old-root", "mysql", "-uroot", "-BN"]
        return self.namespace.kubectl("exec", "-i", self.name, "--", *client, input=text).stdout.strip()

    def create_data(self):
        self.namespace.kubectl("wait", f"pod/{self.name}", "--for=condition=Ready", "--timeout=5m")
        quoted = PASSWORD.replace("\\", "\\\\").replace("'", "''")
        self.sql(f"""CREATE USER mover IDENTIFIED BY '{quoted}'; CREATE USER app IDENTIFIED BY 'app-password';
            CREATE DATABASE old; GRANT ALL ON old.* TO app; CREATE TABLE old.orders (id SERIAL) ENGINE = MyISAM;""")
        self.write(10)

    def prepare(self):
        modes = "".join(f"SET GLOBAL gtid_mode = {mode};" for mode in ("OFF_PERMISSIVE", "ON_PERMISSIVE", "ON"))
        self.sql(f"""SET GLOBAL enforce_gtid_consistency = ON; {modes} INSTALL PLUGIN clone SONAME 'mysql_clone.so';
            ALTER TABLE old.orders ENGINE = InnoDB; GRANT SELECT, REPLICATION SLAVE, BACKUP_ADMIN ON *.* TO mover;
            SET GLOBAL rpl_semi_sync_source_timeout = 1, GLOBAL rpl_semi_sync_source_enabled = ON;""")

    def write(self, count, pause=0):
        self.sql(f"INSERT INTO old.orders VALUES (); DO SLEEP({pause});" * count)

    def acknowledgers(self):
        return int(self.sql("SHOW GLOBAL STATUS LIKE 'Rpl_semi_sync_source_clients'").split()[1])


@pytest.fixture
def start(restricted):
    started = []

    def start(name, **spec):
        source, store = Source(restricted, f"old-{name}"), Mysql(restricted, name)
        started.append(store)
        store.apply(version=VERSION, importFrom={"host": source.name, "secretName": source.name}, **store.small, **spec)
        source.create_data()
        return source, store

    yield start
    for store in started:
        store.remove()
        restricted.kubectl("delete", "pod", f"old-{store.name}", "--ignore-not-found", "--wait=false")


def has_all(store, source):
    return {store.sql(pod, COUNT) for pod in store.pods()} == {source.sql(COUNT)}


def test_it_follows_through_a_lost_primary_and_cuts_over_with_every_commit(start, operator):
    source, store = start("moved")
    needs = ("gtid_mode", "INSTALL PLUGIN clone", "GRANT SELECT, REPLICATION SLAVE, BACKUP_ADMIN")
    eventually(lambda: all(each in store.message("Stalled", reason="ImportFailed") for each in needs))
    source.prepare()
    found = store.wait_for(timeout=300)
    assert found["status"]["import"]["phase"] == "Following" and not found["status"]["formed"]
    assert condition(found, "Available")["reason"] == "Importing" and source.acknowledgers() == 0
    login = {"username": "app", "password": "app-password", "ca": store.material("moved-tls")["ca.crt"]}
    assert eventually(lambda: store.ask(COUNT, **login)) == [[10]]
    assert "read-only" in store.ask("DELETE FROM old.orders", check=False, **login).stderr

    with ThreadPoolExecutor() as pool:
        writes = pool.submit(source.write, 2000, 0.01)
        store.delete_pods(first := store.primary(), grace=0)
        eventually(lambda: store.primary() not in (None, first))
        writes.result()
        store.wait_for(timeout=300)
        eventually(lambda: has_all(store, source))
        assert source.acknowledgers() == 0

        writes = pool.submit(source.write, 1500, 0.01)
        store.edit(importFrom=None)
        store.namespace.kubectl("delete", "secret", source.name)
        eventually(lambda: "still takes writes" in store.message("Ready", "False"))
        writes.result()
    store.settle()
    assert has_all(store, source) and store.ask(COUNT) == [[3510]] and store.status()["import"]["phase"] == "Completed"
    store.ask("INSERT INTO old.orders VALUES ()", **login)
    assert store.status()["acknowledgements"] == 1 and "import-password" not in store.material("moved-mysql-system")
    assert {
        store.sql(pod, "SELECT COUNT(*) FROM mysql.slave_master_info WHERE User_name = 'mover'") for pod in store.pods()
    } == {"0"}
    assert PASSWORD not in operator.current.log
    assert "cannot be added" in store.edit(importFrom={"host": "a", "secretName": "a"}, check=False).stderr


def test_a_lost_copy_is_made_again_and_only_a_person_cuts_over_from_a_source_that_is_gone(start):
    source, store = start("alone", instances=1)
    source.prepare()
    store.wait_for(timeout=300)
    store.namespace.kubectl(
        "exec", store.primary(), "-c", "server", "--", "mv", "/var/lib/mysql/data", "/var/lib/mysql/x"
    )
    store.delete_pods(store.primary(), grace=0)
    source.write(5)
    eventually(lambda: store.is_ready() and has_all(store, source), timeout=300)

    store.namespace.rolecall("pause", store.resource)
    store.sql(store.primary(), "STOP REPLICA")
    source.write(5)
    source.sql("FLUSH BINARY LOGS; DO SLEEP(2); PURGE BINARY LOGS BEFORE NOW();")
    store.namespace.rolecall("resume", store.resource)
    eventually(lambda: "do not continue the copy" in store.message("Stalled", reason="ImportFailed"))

    store.namespace.kubectl("delete", "pod", source.name)
    store.edit(importFrom=None)
    command = eventually(lambda: re.search("`kubectl (annotate .*)`", store.message("Stalled", reason="ImportFailed")))
    assert store.sql(store.primary(), "SELECT @@super_read_only") == "1"
    store.namespace.kubectl(*command[1].split())
    store.settle()
    assert eventually(lambda: store.ask(COUNT)) == [[15]]

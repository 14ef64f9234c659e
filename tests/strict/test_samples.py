"""Every file in deploy/samples, applied to one namespace of a strict sandbox, does what its kind is for."""

import json
import subprocess
import sys
import urllib.parse

import pytest
import yaml

from tests.support import web
from tests.support.cluster import ROLECALL, ROOT, run
from tests.support.etcd_cluster import KEYS, Etcd
from tests.support.mysql_application import Database
from tests.support.mysql_cluster import Mysql
from tests.support.redis_cluster import DATA, Store
from tests.support.redis_replication import Replicated
from tests.support.waiting import eventually

pytestmark = [pytest.mark.contract, pytest.mark.xdist_group("samples")]

SAMPLES = ROOT / "deploy/samples"
HOST = "10.200.0.1"  # where pods reach a command that runs under `sandbox exec`


@pytest.fixture(scope="module")
def repository(cluster, tmp_path_factory):
    """The URL of a chart repository that has the example's chart."""
    folder = tmp_path_factory.mktemp("charts")
    run(["helm", "package", ROOT / "examples/bookstore/charts/bookstore", "-d", folder], env=cluster.environment)
    run(["helm", "repo", "index", folder], env=cluster.environment)
    command = [ROLECALL, "sandbox", "exec", "--", sys.executable, "-u", "-m", "http.server", f"--bind={HOST}", "0"]
    with subprocess.Popen(command, cwd=folder, env=cluster.environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f"http://{HOST}:{server.stdout.readline().partition(' port ')[2].split()[0]}"
        finally:
            server.kill()


@pytest.fixture(scope="module")
def ns(module_namespace, start_module_operator, repository):
    start_module_operator(deployed=True, pod_environment={"ROLECALL_ALLOWED_URLS": repository})
    return module_namespace


def apply(ns, sample):
    ns.kubectl("apply", "-f", SAMPLES / f"{sample}.yaml")


def get(ns, service, path="/", body=None):
    """The text of the answer. The first try may come before kube-proxy has the Service."""
    name, colon, port = service.partition(":")
    answer = eventually(lambda: web.fetch(ns.cluster, f"{name}.{ns.domain}{colon}{port}", path, body))
    assert answer["status"] < 300, answer
    return answer["text"]


def test_every_sample_has_a_test():
    assert [path.name for path in SAMPLES.iterdir() if f"test_{path.stem}" not in globals()] == []


def test_app(ns):
    apply(ns, "app")
    assert ns.wait_for("app/web")["status"]["availableReplicas"] == 2
    assert "Welcome to nginx" in get(ns, "web")
    ns.kubectl("delete", "app/web")  # to free its node port


def test_prometheus(ns):
    apply(ns, "prometheus")
    ns.wait_for("prometheus/metrics")
    query = "/api/v1/query?" + urllib.parse.urlencode({"query": "up == 1"})
    (target,) = eventually(lambda: json.loads(get(ns, "metrics:9090", query))["data"]["result"])
    assert target["metric"]["namespace"] == ns.name
    ns.kubectl("delete", "prometheus/metrics")


def test_chartrelease(ns, repository):
    *rights, release = yaml.safe_load_all((SAMPLES / "chartrelease.yaml").read_text())
    release["spec"]["chart"]["repository"] = repository
    release["spec"]["values"]["fixedUser"] = False  # as the sample's comment says for OpenShift
    ns.apply(*rights, release)
    ns.wait_for("chartrelease/books", timeout=300)
    book = {"title": "Emma", "author": "Jane Austen"}
    get(ns, "books", "/books", book)
    assert book["title"] in get(ns, "books", "/books")
    ns.kubectl("delete", "chartrelease/books")


def test_stack(ns):
    apply(ns, "stack")
    ns.wait_for("stack/shop", timeout=300)
    assert "Welcome to nginx" in get(ns, "shop-web")
    assert Store(ns, "shop-cache").ask(write=DATA)["values"] == list(DATA.values())
    ns.kubectl("delete", "stack/shop")


def test_redis(ns):
    apply(ns, "redis")
    queue = Replicated(ns, "queue")
    queue.wait_for(timeout=300)
    eventually(lambda: queue.ask(write=DATA))
    queue.assert_whole()
    ns.kubectl("delete", queue.resource)


def test_rediscluster(ns):
    apply(ns, "rediscluster")
    cache = Store(ns, "cache")
    cache.wait_for(timeout=300)
    eventually(lambda: cache.ask(write=DATA))
    assert cache.assert_whole()["config"]["maxmemory-policy"] == "allkeys-lru"


def test_redisbackup(ns):
    apply(ns, "redisbackup")
    assert ns.wait_for("redisbackup/by-hand", timeout=300)["status"]["phase"] == "Completed"


@pytest.mark.slow
def test_redisrestore(ns):
    cache = Store(ns, "cache")
    cache.delete_pods("cache-shard-0-0", "cache-shard-0-1", volumes=True, grace=0)
    cache.wait_for("Stalled", reason="SlotsLost")
    apply(ns, "redisrestore")
    assert ns.wait_for("redisrestore/recovery", timeout=400)["status"]["phase"] == "Completed"
    eventually(cache.assert_whole)


def test_the_redis_backup_is_restored_into_a_new_cluster(ns):
    Store(ns, "cache").remove()
    copy = Store(ns, "copy")
    copy.apply(replicasPerShard=0, restoreFrom={"backup": "by-hand"})
    copy.wait_for(timeout=300)
    eventually(copy.assert_whole)
    copy.remove()


def test_etcdcluster(ns):
    apply(ns, "etcdcluster")
    store = Etcd(ns, "store")
    store.wait_for(timeout=300)
    eventually(lambda: store.put(KEYS) or True)
    store.assert_whole()


def test_etcdbackup(ns):
    apply(ns, "etcdbackup")
    status = ns.wait_for("etcdbackup/by-hand", timeout=300)["status"]
    assert (status["phase"], status["clusterId"]) == ("Completed", Etcd(ns, "store").status()["clusterId"])


def test_etcdrestore(ns):
    store = Etcd(ns, "store")
    store.put({"key:later": "written after the backup"})
    store.delete_pods(*list(store.members())[:2], volumes=True, grace=0)
    store.wait_for("Stalled", reason="QuorumLost")
    apply(ns, "etcdrestore")
    assert ns.wait_for("etcdrestore/recovery", timeout=400)["status"]["phase"] == "Completed"
    store.assert_whole()


def test_mysqlcluster(ns):
    apply(ns, "mysqlcluster")
    store = Mysql(ns, "shop")
    store.wait_for()
    eventually(lambda: store.write(DATA) or True)
    eventually(lambda: store.lookup(DATA, service="-replicas") == DATA)


def test_mysqldatabase(ns):
    apply(ns, "mysqldatabase")
    orders = Database(ns, "orders")
    orders.wait_for()
    assert orders.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (7); SELECT id FROM t") == ["7"]
    assert "denied" in orders.refusal("SELECT * FROM test.pairs")
    orders.delete()
    assert "locked" in orders.refusal()
    assert Mysql(ns, "shop").ask("SELECT id FROM orders.t") == [[7]]


def test_mysqlbackup(ns):
    Mysql(ns, "shop").ask("DROP DATABASE IF EXISTS orders")
    apply(ns, "mysqlbackup")
    assert ns.wait_for("mysqlbackup/by-hand", timeout=300)["status"]["keys"] == len(DATA)


@pytest.mark.slow
def test_mysqlrestore(ns):
    store = Mysql(ns, "shop")
    store.delete_pods(*store.pods(), volumes=True, grace=0)
    store.wait_for("Stalled", reason="DataLost")
    apply(ns, "mysqlrestore")
    assert ns.wait_for("mysqlrestore/recovery", timeout=400)["status"]["phase"] == "Completed"
    assert store.lookup(DATA) == DATA

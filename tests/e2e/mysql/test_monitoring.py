"""A MySQLCluster's slow statements, and its alerts and dashboard in a real Prometheus. The tests run in order."""

import json
import re
import urllib.parse

import pytest

from tests.support import monitoring, web
from tests.support.cluster import ROOT
from tests.support.mysql_application import Database
from tests.support.mysql_cluster import Mysql
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

PRIVATE = "alice@example.com"


@pytest.fixture(scope="module")
def operator(start_module_operator):
    return start_module_operator(deployed=True)


@pytest.fixture(scope="module")
def shop(module_namespace, operator):
    ns = module_namespace
    ns.kubectl("apply", "-f", ROOT / "deploy/samples/prometheus.yaml")
    ns.patch("prometheus/metrics", {"spec": {"scrapeInterval": "5s", "evaluationInterval": "5s"}})
    store = Mysql(ns, "shop").create(monitoring={"enabled": True, "prometheusOperator": True})
    orders = Database(ns, "orders").create(cluster="shop")
    orders.sql("CREATE TABLE t (id INT PRIMARY KEY, email TEXT); INSERT INTO t VALUES (1, 'x')")
    orders.sql(f"SELECT SLEEP(3), '{PRIVATE}' FROM t")
    orders.sql(f"SELECT id FROM t WHERE SLEEP(2) OR email = '{PRIVATE}'", host=f"shop-replicas.{ns.name}.svc")
    store.sql(store.primary(), "USE orders; DO SLEEP(4)")
    ns.wait_for("prometheus/metrics")
    return store


def prometheus(store, path):
    address = f"metrics.{store.namespace.domain}:9090"
    return json.loads(web.fetch(store.namespace.cluster, address, f"/api/v1/{path}")["text"])["data"]


def query(store, expression):
    return [each["metric"] for each in prometheus(store, f"query?query={urllib.parse.quote(expression)}")["result"]]


def alerts(store):
    """Those that fire, or will if nothing changes."""
    return {each["labels"]["alertname"] for each in prometheus(store, "alerts")["alerts"]}


def test_status_lists_the_applications_slowest_statements_without_values(shop, operator):
    def texts():
        return [(each["text"], each["milliseconds"]) for each in shop.status().get("slowStatements", [])]

    wanted = [
        ("SELECT `SLEEP` (?) , ? FROM `t`", 3000),
        ("SELECT `id` FROM `t` WHERE `SLEEP` (?) OR `email` = ?", 2000),
    ]
    eventually(lambda: texts()[:2] == wanted, timeout=150)
    assert shop.status()["slowStatements"][0]["database"] == "orders"
    assert PRIVATE not in json.dumps(shop.status()) + operator.log
    before = shop.status()
    Database(shop.namespace, "orders").sql("SELECT SLEEP(3.1), 'another value' FROM t")
    operator.run_once_more(shop.resource)
    assert shop.status() == before


def test_every_panel_and_every_metric_of_the_alerts_has_data(shop):
    job = f"{shop.namespace.name}/shop-mysql"
    panels = json.loads((ROOT / "deploy/monitoring/mysql-dashboard.json").read_text())["panels"]
    rules = shop.namespace.get("prometheusrule/shop-mysql")["spec"]
    asked = [each["targets"][0]["expr"].replace("$cluster", job).replace("$__rate_interval", "1m") for each in panels]
    asked += set(re.findall(r"\bmysql_\w+\{.*?\}", " ".join(each["expr"] for each in rules["groups"][0]["rules"])))
    orders = Database(shop.namespace, "orders")

    def all_have_data():
        orders.sql("SELECT id FROM t")
        assert [each for each in asked if not query(shop, each)] == []
        return True

    eventually(all_have_data, timeout=180)
    eventually(lambda: len(query(shop, "mysql_up == 1")) == 3 and not alerts(shop))
    assert not query(shop, "mysql_exporter_collector_success == 0")
    digests = str(query(shop, "mysql_perf_schema_events_statements_total"))
    assert "SLEEP" in digests and PRIVATE not in digests and "DO " not in digests
    assert "SUCCESS: 7 rules" in monitoring.check_rules(shop.namespace.cluster, rules)
    series = {"kubelet_volume_stats_available_bytes": "5x20", "kubelet_volume_stats_capacity_bytes": "100x20"}
    labels = {"namespace": shop.namespace.name, "persistentvolumeclaim": "data-shop-mysql-0-0"}
    assert monitoring.fires(shop.namespace.cluster, rules, "MySQLVolumeNearlyFull", series, labels, "10m")


def test_the_exporters_password_is_of_no_use_outside_its_pod(shop):
    login = {"username": "rolecall_exporter", "password": shop.secret("mysql-system", "exporter-password")}
    assert "Access denied for user" in Database(shop.namespace, "shop").refusal(**login)


def test_the_alerts_notice_real_faults(shop):
    shop.namespace.kubectl("annotate", shop.resource, "rolecall.dev/paused=true")
    shop.wait_for("Paused")
    first, second = shop.replicas()
    shop.sql(first, "STOP REPLICA")
    eventually(lambda: alerts(shop) == {"MySQLReplicationStopped"})
    shop.sql(second, "STOP REPLICA")
    eventually(lambda: alerts(shop) == {"MySQLReplicationStopped", "MySQLWritesBlocked"})
    shop.sql(shop.primary(), "SET GLOBAL super_read_only = ON")
    eventually(lambda: alerts(shop) == {"MySQLReplicationStopped", "MySQLWithoutPrimary"})
    shop.namespace.kubectl("annotate", shop.resource, "rolecall.dev/paused-")
    eventually(lambda: not alerts(shop))


def test_all_of_it_can_be_turned_off(shop):
    shop.edit(monitoring={"prometheusOperator": False, "slowStatements": 0})
    assert "slowStatements" not in shop.wait_for()["status"]
    assert not shop.namespace.list("podmonitors,prometheusrules")

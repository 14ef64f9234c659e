"""spec.config on real servers."""

import pytest

from tests.support.mysql_cluster import VERSION, Mysql
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

AT_CREATION = {"lower_case_table_names": 1, "default-time-zone": "Europe/Berlin", "max_connections": 200}


@pytest.fixture(scope="module")
def store(restricted):
    store = Mysql(restricted, "tuned")
    store.apply(version=VERSION, config=AT_CREATION | {"max_conections": 5}, **store.small)
    yield store
    store.remove()


def everywhere(store, variables):
    """The values, if all servers have the same."""
    query = "SELECT " + ", ".join(f"@@global.{name}" for name in variables.split())
    (values,) = {store.sql(pod, query) for pod in store.pods()}
    return values.split("\t")


def test_a_new_cluster_quotes_what_its_pods_refuse_and_is_cured_by_the_spec(store):
    eventually(lambda: "spec.config.max_conections: MySQL refuses this (unknown variable" in store.message("Stalled"))
    store.edit(config={"max_conections": None})
    store.settle()
    assert everywhere(store, "lower_case_table_names time_zone max_connections") == ["1", "Europe/Berlin", "200"]


def test_settings_change_online_return_to_their_defaults_and_are_put_back(store):
    pods = store.uids("pods")
    store.edit(config={"max_connections": None, "slow_query_log": True, "tmp_table_size": "32Mi"})
    store.settle()
    assert everywhere(store, "max_connections slow_query_log tmp_table_size") == ["151", "1", str(32 << 20)]
    for pod in (store.primary(), store.replicas()[0]):
        store.sql(pod, "SET GLOBAL slow_query_log = OFF")
        eventually(lambda pod=pod: store.sql(pod, "SELECT @@slow_query_log") == "1")
    assert store.uids("pods") == pods


def test_a_bad_setting_is_named_and_healing_goes_on_with_the_last_valid_ones(store):
    for key, value, undone in (("Skip-Log-Bin", True, None), ("lower_case_table_names", 0, 1)):
        store.edit(config={key: value})
        eventually(lambda key=key: f"spec.config.{key}:" in store.message("Stalled"))
        store.edit(config={key: undone})
    store.edit(config={"sql_mode": "STRICT"})
    eventually(lambda: "spec.config.sql_mode:" in store.message("Stalled"))
    store.delete_pods(replica := store.replicas()[0])
    eventually(lambda: replica in store.endpoints("-replicas"), timeout=120)
    assert everywhere(store, "tmp_table_size") == [str(32 << 20)]
    store.edit(config={"sql_mode": None})
    store.settle()


def test_the_other_settings_restart_the_pods_and_old_clients_can_log_in(store, writing):
    before = set(store.uids("pods").values())
    with writing(store, pause=10):
        store.edit(config={"default_authentication_plugin": "mysql_native_password"})
        eventually(lambda: not before & set(store.uids("pods").values()), timeout=300)
        store.settle()
    plugin = "SELECT plugin FROM mysql.user WHERE user = 'old'"
    assert store.ask("CREATE USER old IDENTIFIED BY 'secret'", plugin) == [["mysql_native_password"]]
    assert store.ask("SELECT 1", username="old", password="secret") == [[1]]

"""What spec.config means, what it may not say, and which pods lack it."""

import json

import pytest

from plugins.filter.mysql_settings import mysql_settings
from plugins.module_utils.kube.manifests import checksum_of
from plugins.module_utils.mysql.settings import APPLIED, SETTINGS, as_lines, from_lines
from plugins.plugin_utils.mysql.pod_settings import with_settings

DEFAULTS = {"character_set_server": "utf8mb4", "collation_server": "utf8mb4_0900_ai_ci"}
POOL, NATIVE, MIB = "innodb_buffer_pool_size", "mysql_native_password", 2**20


def read(config, version="8.4.2", record=None, **spec):
    return mysql_settings({"version": version, "config": config} | spec, DEFAULTS, record or {})


@pytest.mark.parametrize(
    ("key", "given", "name", "value"),
    [
        ("Slow-Query-Log", True, "slow_query_log", "ON"),
        ("loose-local_infile", "off", "local_infile", "OFF"),
        ("skip-innodb-adaptive-hash-index", "", "innodb_adaptive_hash_index", "OFF"),
        ("skip_show_database", True, "skip_show_database", "ON"),
        ("tmp_table_size", "1.5Gi", "tmp_table_size", 1536 * MIB),
        ("max_allowed_packet", "64MB", "max_allowed_packet", 64 * MIB),
        ("max_connections", "500", "max_connections", 500),
        ("max_connect_errors", 1e6, "max_connect_errors", 1000000),
        ("long_query_time", "0.5", "long_query_time", 0.5),
        ("slave_parallel_workers", 8, "replica_parallel_workers", 8),
        ("sql_mode", ["ANSI", "TRADITIONAL"], "sql_mode", "ANSI,TRADITIONAL"),
        ("time_zone", "+01:00", "default_time_zone", "+01:00"),
        ("lower_case_table_names", True, "lower_case_table_names", 1),
        ("init_connect", 'SET @a = "\u00e9 # \\"', "init_connect", 'SET @a = "\u00e9 # \\"'),
    ],
)
def test_values_are_read_as_people_mean_them(key, given, name, value):
    found = read({key: given})
    assert not found["problems"] and found["wanted"][name] == value and from_lines(found["lines"]) == found["wanted"]


RELIED_ON = """
    sync_binlog innodb_flush_log_at_trx_commit log_bin binlog_format log_slave_updates slave_skip_errors slave_start
    rpl_semi_sync_master_timeout replicate_wild_ignore_table binlog_do_db init_file init_slave port admin_port mysqlx
    innodb_force_recovery gtid_mode read_only grant_tables networking relay_log_recovery server_id datadir tmpdir
    plugin_load plugin_innodb_force_recovery persisted_globals_load ssl_ca require_secure_transport innodb_doublewrite
"""


@pytest.mark.parametrize("name", RELIED_ON.split())
def test_what_the_operator_relies_on_is_refused_in_every_spelling(name):
    for prefix in ("", "loose_", "skip_", "loose_skip_", "disable_", "enable_", "maximum_", "skip_loose_"):
        for key in (prefix + name, (prefix + name).upper().replace("_", "-")):
            found = read({key: True})
            assert found["problems"][0].startswith(f"spec.config.{key}: cannot be set, because ")
            assert found["wanted"] == read({})["wanted"]


@pytest.mark.parametrize(
    "config",
    [
        {"init_connect": "DO 0\nskip-grant-tables"},
        {"init_connect": "DO 0\rx"},
        {"a\nskip-grant-tables": 1},
        {"default.sync_binlog": 0},
        {"!include /x": 1},
        {"max_connections": None},
        {"max_connections": {"a": 1}},
        {"max_connections": 1, "max-connections": 2},
        {"skip_local_infile": False},
        {"default_storage_engine": "MyISAM"},
        {"innodb_flush_method": "nosync"},
        {"tls_version": ""},
        {"innodb_page_size": 5000},
        {"max_allowed_packet": "1M"},
        {"init_connect": "x" * 20000},
    ],
)
def test_bad_input_gets_one_message_of_one_line(config):
    (problem,) = read(config)["problems"]
    assert problem.startswith("spec.config") and problem.isprintable()


@pytest.mark.parametrize(("limit", "pool"), [("512Mi", 64), ("1Gi", 384), ("2Gi", 1024), ("8Gi", 5120)])
def test_the_buffer_pool_follows_the_memory_limit(limit, pool):
    resources = {"limits": {"memory": limit}}
    template = {"spec": {"containers": [{"name": "server", "resources": resources}]}}
    assert read({}, resources=resources)["wanted"][POOL] == read({}, podTemplate=template)["wanted"][POOL] == pool * MIB
    assert read({POOL: "200M"}, resources=resources)["wanted"][POOL] == 200 * MIB
    assert "of the memory limit" in read({POOL: limit}, resources=resources)["problems"][0]


def test_a_character_set_and_a_collation_follow_each_other():
    assert "collation_server" not in read({"character_set_server": "latin1"})["wanted"]
    assert read({"collation_server": "latin1_bin"})["wanted"]["character_set_server"] == "latin1"


def test_one_spec_serves_old_clients_on_8_0_and_8_4():
    config = {"default_authentication_plugin": NATIVE, NATIVE: True}
    assert config.keys() & read(config, "8.0.33")["wanted"].keys() == {"default_authentication_plugin"}
    wanted = read({"default_authentication_plugin": NATIVE})["wanted"]
    assert (wanted[NATIVE], wanted["authentication_policy"]) == ("ON", f"*:{NATIVE},,")
    assert len(read(config, "9.0.1")["problems"]) == 2


def test_what_the_data_was_created_with_cannot_change():
    record = {"dataSettings": {"lower_case_table_names": 1, "innodb_page_size": 16384}}
    assert not read({"lower_case_table_names": 1, "innodb_page_size": "16K"}, record=record)["problems"]
    assert "was created with 1" in read({}, record=record)["problems"][0]


def member(has, wanted, applied="", outdated=False):
    facts = {"terminating": False, "crashed": False, "outdated": outdated, "template": "t"}
    pod = {"metadata": {"annotations": {SETTINGS: as_lines(has), APPLIED: applied}}}
    return with_settings(facts, pod, {SETTINGS: as_lines(wanted)})


def test_a_pod_with_the_old_memory_limit_keeps_its_buffer_pool():
    assert member({POOL: 1}, {POOL: 9, "a": 1}, outdated=True)["settings"] == {POOL: 1, "a": 1}


def test_a_pod_restarts_only_for_settings_that_are_still_wanted():
    applied = json.dumps({"of": checksum_of({"back_log": 9}), "restart": ["back_log"], "values": "v"})
    assert member({}, {"back_log": 9}, applied)["outdated"]
    assert not member({}, {}, applied)["outdated"] and not member({}, {"back_log": 9}, "[broken")["outdated"]

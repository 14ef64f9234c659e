"""Checking and applying settings, with a real server on loopback."""

import os
import subprocess

import pytest

from plugins.module_utils.mysql import settings, settings_check
from plugins.module_utils.mysql.client import Servers
from tests.support.mysql_dumps import local_server, programs

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server():
    with local_server("settings", "--innodb-buffer-pool-size=128M") as server:
        (server.folder / "my.cnf").write_text("[mysqld]\nuser = root\n")
        (server.folder / "client.cnf").write_text(f"[client]\nuser = root\nsocket = {server.socket}\n")
        yield server


@pytest.fixture
def session(server):
    login = {"namespace": "", "username": "root", "password": "", "port": server.port, "timeout": 30}
    with Servers(login, {"ROLECALL_POD_NETWORK": "direct"}).session({"pod": "local", "ip": "127.0.0.1"}) as session:
        yield session


def run(server, command):
    folders = {"CONFIG": server.folder, "RUN": server.folder, "PATH": f"{programs()}:{os.environ['PATH']}"}
    return subprocess.run(command, env=folders, capture_output=True, text=True, check=True).stdout


def check(server, **given):
    return settings_check.check(given, lambda command: run(server, command))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("max_conections", 5),
        ("max_connections", "many"),
        ("max_connections", 0),
        ("innodb_flush_method", "fast"),
        ("slow_query_log", "maybe"),
        ("sql_mode", "STRICT"),
        ("character_set_server", "klingon"),
        ("collation_server", "utf8mb4_klingon"),
        ("default_time_zone", "Mars/Olympus"),
        ("authentication_policy", "*:nothing,,"),
        ("default_tmp_storage_engine", "none"),
    ],
)
def test_a_bad_setting_is_named(server, name, value):
    (problem,) = check(server, **{"wait_timeout": 60, name: value}).problems
    assert problem.startswith(f"spec.config.{name}: ")


def test_good_settings_pass_and_are_not_applied(server):
    given = {"sql_mode": "", "slow_query_log": "ON", "long_query_time": 0.5, "default_time_zone": "+01:00"}
    given |= {"mysql_native_password": "ON", "authentication_policy": "*:mysql_native_password,,"}
    given |= {
        "innodb_flush_method": "O_DIRECT",
        "optimizer_switch": "mrr=off",
        "transaction_isolation": "READ-COMMITTED",
    }
    assert check(server, **given) == ([], True)
    assert server.sql("SELECT @@slow_query_log, @@time_zone") == "0\tSYSTEM"


@pytest.mark.parametrize("text", ['a "b" # c', "ends in \\", "it's \\n 100% \u00e9", "!include /etc/passwd", '" ; x'])
def test_text_is_the_same_in_the_file_and_online(server, session, tmp_path, text):
    (tmp_path / "my.cnf").write_text("[mysqld]\n" + settings.as_lines({"init_connect": text}))
    shown = run(server, ["my_print_defaults", f"--defaults-file={tmp_path}/my.cnf", "mysqld"])
    settings.apply_settings(session, {}, {"init_connect": text})
    assert shown == f"--init_connect={text}\n" and session.value("SELECT @@init_connect") == text


def test_what_cannot_change_online_is_left(session):
    first = {"innodb_io_capacity": 200, "innodb_io_capacity_max": 400, "optimizer_switch": "mrr=off"}
    first |= {"max_connections": 10, "thread_cache_size": 3}
    assert settings.apply_settings(session, {}, first) == first
    online = {"innodb_io_capacity": 900, "innodb_io_capacity_max": 1000, "optimizer_switch": "hash_join=off"}
    online |= {"innodb_buffer_pool_size": 256 << 20}
    has = settings.apply_settings(session, first, online | {"back_log": 7})
    assert has == online | {"thread_cache_size": 3}
    found = session.row("SELECT @@innodb_io_capacity a, @@max_connections b, @@global.optimizer_switch c")
    assert (found["a"], found["b"]) == (900, 151) and "mrr=on" in found["c"] and "hash_join=off" in found["c"]

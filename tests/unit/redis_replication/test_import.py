"""spec.importFrom: when it begins, how its lag is measured, and when it cuts over. Also the other checks of the spec."""

import re

import pytest

from plugins.filter.redis_replication_spec import redis_replication_problems, redis_source_login
from plugins.modules.redis_import_info import SEPARATOR, measure
from tests.unit.redis_replication.servers import (
    BLANK,
    IMPORTING,
    ORPHANED,
    P0,
    RESTARTED,
    SOURCE,
    STOPPED,
    health,
    importing,
    record,
    servers,
    successor,
    view,
)

CAUGHT_UP = {"error": None, "lag_bytes": 0, "is_cluster": False, "server": "redis 7.4.7"}
CAUGHT_UP |= {"missed_commands": 0, "lacks_database": None}
DISCONNECTED = IMPORTING | ORPHANED


def unable(why):
    return {"error": f"Could not connect to Redis at old:6379: {why}"}


@pytest.mark.parametrize(
    ("changes", "source", "cuts_over"),
    [
        (IMPORTING, CAUGHT_UP, True),
        (IMPORTING, CAUGHT_UP | {"lag_bytes": 1}, False),
        (IMPORTING, CAUGHT_UP | {"is_cluster": True}, False),
        (IMPORTING, CAUGHT_UP | {"lacks_database": 20}, False),
        (DISCONNECTED, unable("Connection refused") | {"missed_commands": 1}, False),
        (DISCONNECTED | {"follows": ["odl", 6379]}, unable("Name or service not known"), False),
        (IMPORTING, {"failed": True}, False),
        (IMPORTING, unable("Name or service not known"), False),  # Only its Service is gone.
        (DISCONNECTED, unable("Connection refused"), True),
        (DISCONNECTED, unable("Name or service not known"), True),
        (DISCONNECTED, unable("Name does not resolve"), True),
        (DISCONNECTED, unable("Connection timed out"), False),
        (DISCONNECTED, unable("No route to host"), False),
        (DISCONNECTED, unable("Network is unreachable"), False),
        (DISCONNECTED, unable("Temporary failure in name resolution"), False),
        (DISCONNECTED, {"error": "it does not answer"}, False),
        (DISCONNECTED | {"silent_seconds": None}, unable("Connection refused"), False),
        (RESTARTED, {}, False),
        (BLANK, {}, False),
    ],
)
def test_a_cut_over_needs_every_write_of_the_source_or_consent(changes, source, cuts_over):
    nodes = servers(changes, ORPHANED)
    assert successor(nodes, importing(), source_state=source) == (P0 if cuts_over else None)
    if not cuts_over:
        message = health(nodes, importing(), source_state=source)["message"]
        consent = re.search(r"The cut-over waits.*accept-data-loss=([\w-]+)", message)[1]
        assert successor(nodes, importing(), source_state=source, consent=consent)


def test_a_replica_takes_over_an_import_but_not_a_cut_over():
    nodes = servers(STOPPED, ORPHANED)
    assert successor(nodes, importing(), source=SOURCE) and not successor(nodes, importing())


def test_a_pod_that_loads_a_new_copy_of_the_source_stays_the_primary():
    assert not successor(servers(DISCONNECTED | {"loading": True}, ORPHANED), importing(), source=SOURCE)


@pytest.mark.parametrize(
    ("second", "begins"), [(BLANK, True), (RESTARTED, False), (STOPPED, False), (BLANK | {"loading": True}, False)]
)
def test_an_import_is_recorded_only_once_every_server_is_seen_to_be_empty(second, begins):
    facts = view(servers(BLANK | {"in_service": False}, second), {"id": "demo"}, SOURCE)
    assert ("import" in facts["record_changes"]) == begins


def test_an_import_ends_in_the_record_and_does_not_begin_again():
    done = importing() | view(servers({}), importing())["record_changes"]
    assert done["import"]["done"]
    for known in (done, record()):
        assert view(servers({}), known, SOURCE)["import_stage"] == "none"
        assert health(servers({}), known, SOURCE)["reason"] == "PartlyApplied"


@pytest.mark.parametrize(
    ("changes", "source", "reason", "phase"),
    [
        (IMPORTING, CAUGHT_UP, "Healthy", "Following"),
        (IMPORTING, CAUGHT_UP | {"is_cluster": True}, "ImportFailed", "Following"),
        (IMPORTING | {"follows": ["older", 6379]}, CAUGHT_UP, "Syncing", "Following"),
        (DISCONNECTED | {"syncing": True}, CAUGHT_UP, "Importing", "Copying"),
        (DISCONNECTED, {"error": "AUTH failed"}, "ImportFailed", "Disconnected"),
    ],
)
def test_the_status_of_an_import(changes, source, reason, phase):
    shown = health(servers(changes), importing(), SOURCE, source)
    assert (shown["reason"], shown["status"]["import"]["phase"]) == (reason, phase)
    assert (shown["conditions"][0]["status"], shown["status"]["formed"]) == ("False", False)


def output(source, ours="master_replid:a\r\nmaster_repl_offset:90\r\n"):
    return f"{source}\n{SEPARATOR}\n{ours}"


@pytest.mark.parametrize(("history", "offset", "lag"), [("a", 100, 10), ("a", 80, 0), ("b", 90, None)])
def test_the_lag_is_known_only_within_one_history(history, offset, lag):
    info = f"# Server\r\nredis_version:7.4.7\r\nmaster_replid:{history}\r\nmaster_repl_offset:{offset}\r\n"
    assert measure(output(info)) == CAUGHT_UP | {"lag_bytes": lag}
    assert measure(output(info, ""))["lag_bytes"] is None


def test_the_source_is_described():
    info = "redis_version:7.2.4\nvalkey_version:9.1.0\ncluster_enabled:1\nmaster_replid:a\nmaster_repl_offset:90"
    assert measure(output(info)) == CAUGHT_UP | {"is_cluster": True, "server": "valkey 9.1.0"}


@pytest.mark.parametrize(
    ("said", "error"),
    [("", "it does not answer"), ("NOAUTH Log in.\nmore", "NOAUTH Log in"), ("x" * 999, "x" * 200)],
    ids=["nothing", "a refusal", "a long line"],
)
def test_a_source_that_gives_no_offset_is_quoted(said, error):
    assert measure(output(said)) == {"error": error, "missed_commands": 0}


def problems(secrets=None, **spec):
    cr = {"metadata": {"name": "demo", "namespace": "shop"}, "spec": spec}
    return redis_replication_problems(cr, secrets or {}, 16, {})


@pytest.mark.parametrize("key", ["password", "redis-password", "valkey-password"])
def test_the_login_of_the_source(key):
    assert redis_source_login({"password": "", key: "secret\n"}) == {"username": "", "password": "secret"}
    assert not problems({"old": {key: "secret"}}, importFrom={"secretName": "old"})


@pytest.mark.parametrize("secrets", [{}, {"old": {"pass": "secret"}}, {"old": {"password": "\n"}}])
def test_a_secret_without_a_password_is_refused(secrets):
    (problem,) = problems(secrets, importFrom={"secretName": "old"})
    assert problem.startswith("spec.importFrom.secretName: Secret old ")


@pytest.mark.parametrize(
    "host", ["demo", "Demo.shop", "demo-replicas.shop.svc.cluster.local", "demo-redis-1.demo-redis-nodes"]
)
def test_the_store_itself_is_refused_as_the_source(host):
    (problem,) = problems(importFrom={"host": host})
    assert problem.startswith(f"spec.importFrom.host: {host} is this Redis itself")


@pytest.mark.parametrize("host", ["demo-master", "demo.old", "demo.shop.svc.clusterset.local", "demo.shop.example"])
def test_a_source_of_a_similar_name_is_accepted(host):
    assert not problems(importFrom={"host": host})


def test_settings_that_a_failover_relies_on_are_refused():
    (problem,) = problems(config={"slave-read-only": False, "hz": 20}, importFrom=SOURCE)
    assert problem.startswith("spec.config['slave-read-only'] cannot be set")

"""What a source must offer, and what an import does in each state."""

import pytest

from plugins.filter.mysql_health import mysql_health
from plugins.filter.mysql_import import mysql_import_problems, mysql_importing, mysql_with_import_login
from plugins.filter.mysql_view import mysql_view
from plugins.module_utils.mysql import guards, outside
from plugins.plugin_utils.messages import MessageContext
from plugins.plugin_utils.mysql.importing import Import
from rolecall_tools.model_check.stores.mysql.observation import HEALING
from tests.unit.mysql.servers import Servers
from tests.unit.mysql.versioned_servers import HISTORY, group, link, node, pod

OWN = {"version": "8.4.2", "mysql_native_password": "OFF"} | dict.fromkeys(outside.SHARED, "same")
GOOD = OWN | {"gtid_mode": "ON", "log_bin": "ON", "gtid_executed": HISTORY, "plugin": ["clone"], "table": []}
GOOD |= {"version": "8.4.0-log", "grants": ["SELECT", "REPLICATION SLAVE", "BACKUP_ADMIN"]}
FROM = {"host": "old", "port": 3306}
COPIED = FROM | {"copying": True}
REMOVED = {"healing": {"maxLagSeconds": 30}}
SPEC = REMOVED | {"importFrom": FROM | {"secretName": "old"}}


@pytest.mark.parametrize(
    ("difference", "cure"),
    [
        ({"version": "8.0.40"}, "with the source's version"),
        ({"gtid_mode": "ON_PERMISSIVE"}, "gtid_mode"),
        ({"log_slave_updates": "OFF"}, "log_replica_updates"),
        ({"gtid_executed": ""}, "commit one"),
        ({"plugin": []}, "INSTALL PLUGIN"),
        ({"plugin": ["clone", "mysql_native_password"]}, "spec.config.mysql_native_password"),
        ({"grants": ["SELECT", "REPLICATION SLAVE"]}, "GRANT BACKUP_ADMIN ON"),
        ({"table": ["a.b"]}, "a.b empty"),
        ({"validate_password.policy": "MEDIUM"}, "uninstall"),
        ({"collation_server": "latin1_bin"}, "set spec.config.collation_server: latin1_bin"),
        ({"lower_case_table_names": "1"}, "create it with spec.config.lower_case_table_names: 1"),
    ],
)
def test_each_obstacle_has_its_cure(difference, cure):
    assert not list(outside.obstacles(GOOD, OWN))
    (found,) = outside.obstacles(GOOD | difference, OWN)
    assert cure in found


@pytest.mark.parametrize(
    ("output", "said"),
    [
        ("ERROR 2026 (HY000): SSL connection error: SSL is required but the server doesn't support it", "offer TLS"),
        ("ERROR 1045 (28000): Access denied for user 'a'@'b' (using password: YES)", "Correct the Secret"),
        ("version\t11.8.9-MariaDB\nERROR 1193 (HY000) at line 3: Unknown system variable", "mysqldump"),
        ("", "cannot be read"),
    ],
)
def test_a_source_that_cannot_be_asked(output, said):
    with pytest.raises(outside.SourceError, match=said):
        outside.read_answer(output)


def test_only_a_cluster_without_data_begins_an_import():
    assert mysql_importing(SPEC, {}) == FROM and mysql_importing(REMOVED, {"importing": COPIED}) == COPIED
    assert not any(mysql_importing(SPEC, {key: "x"}) for key in ("formed", "primary", "imported"))


def test_the_login_is_kept_until_the_cut_over():
    record = {"importing": FROM}
    stored = mysql_with_import_login({"a": "b"}, SPEC, record, {"old": {"password": "secret\n"}})
    assert stored == {"a": "b", "import-username": "root", "import-password": "secret"}
    assert mysql_with_import_login(stored, REMOVED, record, {}) == stored
    assert mysql_with_import_login(stored, REMOVED, {}, {}) == {"a": "b"}
    for secret in ({}, {"password": "x" * 33}, {"password": "a\nb"}, {"password": "a", "ca.crt": "no"}):
        assert mysql_import_problems(SPEC, record, {"old": secret})[0].startswith("spec.importFrom.secretName")


def primary(**changes):
    following = link("old", "outside", acknowledges=False) | changes
    return node(0, read_only=True, super_read_only=True) | {"import": following}


def empty(number, **changes):
    return node(number, None, executed="", source=None, **changes)


def test_one_clone_runs_at_a_time_and_no_empty_server_becomes_the_primary():
    def plan(**last):
        return Import(group(empty(0), empty(1), empty(2, **last), primary=None, importing=COPIED), SPEC)

    assert [each["pod"] for each in plan().nodes_to_copy_onto()] == [pod(0)]
    for busy in (plan(reachable=False), plan(clone={"state": "In Progress"})):
        assert busy.awaits_copy and not busy.nodes_to_copy_onto()


def test_a_primary_that_could_acknowledge_the_source_is_set_up_again():
    assert not Import(group(primary(), importing=COPIED), SPEC).must_follow
    assert Import(group(primary(acknowledges=True), importing=COPIED), SPEC).must_follow


def test_the_modules_neither_open_an_importing_primary_nor_import_into_other_data():
    assert "cut over" in guards.refuse_opening(group(primary(), importing=COPIED), pod(0), 0).why
    assert not guards.refuse_import(group(primary(), importing=COPIED), pod(0))
    for refused in (group(primary()), group(primary(), importing=FROM), group(node(0), importing=COPIED)):
        assert guards.refuse_import(refused, pod(0))


def test_a_replica_that_is_a_moment_ahead_does_not_depose_the_primary():
    ahead = HISTORY.replace("1-9", "1-10")
    assert group(primary(received=ahead), node(1, source=link(received=ahead)), node(2), importing=COPIED).primary


def test_consent_counts_only_once_the_field_is_removed():
    state = group(primary(receiving="connecting"), importing=COPIED)
    message = Import(state, REMOVED).finding("no route", MessageContext()).message
    consent = message.rpartition("=")[2].rstrip("`.")
    assert Import(state, REMOVED, consent).is_accepted
    assert not Import(state, SPEC, consent).is_accepted and not Import(state, REMOVED, "other").is_accepted


def report(servers, spec=SPEC, problem=""):
    """Returns the view, and what status says after a run that took a step."""
    spec = spec | {"healing": HEALING, "version": "8.4.2", "instances": 3}
    view = mysql_view(servers.nodes, servers.record, spec, instances=3, selected=servers.term["pod"])
    inputs = {"record": servers.record, "steps": [{"reason": "Importing"}], "source_problem": problem, "now": 0}
    inputs |= {key: [] for key in ("problems", "warnings", "failures", "kept_volumes", "dry_run", "restore")}
    nodes = [{"pinned": False, "zone": None, "dormant_events": 0} | each for each in servers.nodes]
    return view, mysql_health(nodes, view, {"metadata": {"name": "demo", "namespace": "n"}, "spec": spec}, inputs)


def importing(**outside_link):
    following = link("old", "outside", acknowledges=False, **outside_link)
    servers = Servers().restart_primary(**{"import": following})
    servers.record["importing"] = COPIED
    return servers


def test_a_cluster_that_follows_is_ready_and_stays_read_only():
    view, health = report(importing())
    assert health["ready"] and health["conditions"][0]["reason"] == "Importing"
    assert not (view["primary_is_read_only"] or view["can_cut_over"] or view["must_follow_source"])
    view, health = report(importing(), REMOVED)
    assert view["can_cut_over"] and not view["primary_is_read_only"] and health["reason"] == "Importing"


def test_purged_logs_and_a_silent_source_stall_it():
    assert "do not continue" in report(importing(receiving="off", receive_errno=13114))[1]["message"]
    health = report(importing(), REMOVED, "no route")[1]
    assert health["stalled"] and "accept-data-loss" in health["message"]


def test_when_every_copy_is_lost_the_source_is_copied_again():
    servers = importing()
    for number in range(3):
        servers.change(number, id=f"new{number}", executed="", source=None, **{"import": None})
    view, health = report(servers)
    assert view["record_changes"]["primary"] is None and not health["stalled"]
    del servers.record["primary"]
    view, health = report(servers, problem="it lacks rights")
    assert view["nodes_to_copy_source_onto"] and not view["successors"] and health["reason"] == "ImportFailed"

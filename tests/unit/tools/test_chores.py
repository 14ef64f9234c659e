"""When a command for a store stops waiting, and what the bundled kinds declare."""

import pytest
import yaml

from rolecall.kube.annotations import PAUSED, RESTART
from rolecall.kube.objects import Key, Kind
from rolecall_tools.chores import progress
from rolecall_tools.chores.progress import Stage
from rolecall_tools.install import bundled_kinds
from tests.support.cluster import ROOT

KEY = Key(Kind("example.com", "v1", "Store", "stores", namespaced=True, has_status=True), "shop", "db")
COMMANDS = {"shell", "restart", "failover", "backup", "restore"}


def resource(annotations=None, true=(), **status):
    conditions = [{"type": "Ready", "status": str("Ready" in true), "reason": "Why", "message": "Because."}]
    conditions += [{"type": name, "status": "True"} for name in true if name != "Ready"]
    metadata = {"name": "db", "creationTimestamp": "", "annotations": annotations or {}}
    return {"metadata": metadata, "status": {"conditions": conditions} | status}


@pytest.mark.parametrize(
    ("annotations", "answered", "phase", "stage", "text"),
    [
        ({RESTART: "2"}, "1", "Completed", Stage.UNANSWERED, ""),
        ({RESTART: "2"}, "2", "Running", Stage.RUNNING, "Why: Because."),
        ({RESTART: "2"}, "2", "Completed", Stage.DONE, "The answer."),
        ({RESTART: "2"}, "2", "Refused", Stage.FAILED, "The answer."),
        ({RESTART: "2"}, "2", "Stalled", Stage.FAILED, "kubectl annotate store/db -n shop rolecall.dev/restart-"),
        ({RESTART: "3"}, "3", "Completed", Stage.FAILED, "replaced or removed"),
        ({RESTART: "2", PAUSED: "true"}, "2", "Running", Stage.FAILED, "The request stands"),
    ],
)
def test_only_the_answer_to_its_own_request_ends_a_command_well(annotations, answered, phase, stage, text):
    found = resource(annotations, requests={"restart": {"request": answered, "phase": phase, "message": "The answer."}})
    result = progress.of_request(KEY, found, RESTART, "2")
    assert result.stage is stage and text in result.message


def test_a_backup_that_stalls_ends_the_command_and_is_said_to_stay():
    assert progress.of_operation(KEY, resource()).stage is Stage.RUNNING
    stalled, failed = (
        progress.of_operation(KEY, resource(true=["Stalled"], phase=each)) for each in ("Pending", "Failed")
    )
    assert stalled.stage is failed.stage is Stage.FAILED
    assert "may still go on" in stalled.message and failed.message == "Why: Because."


def test_a_pause_says_that_clients_stay_shut_out():
    paused = resource({PAUSED: "true"}, ["Paused"])
    paused["status"]["conditions"].append({"type": "Available", "status": "False", "message": "It is being restored."})
    assert progress.of_pause(KEY, paused, True).message.endswith("Clients are not served. It is being restored.")


def test_a_pause_is_done_only_when_the_operator_has_seen_it():
    paused = {PAUSED: "true"}
    assert progress.of_pause(KEY, resource(paused, ["Ready"]), True).stage is Stage.UNANSWERED
    assert progress.of_pause(KEY, resource(paused, ["Paused"]), True).stage is Stage.DONE
    assert progress.of_pause(KEY, resource({}, ["Ready", "Paused"]), False).stage is Stage.UNANSWERED


@pytest.mark.parametrize("family", bundled_kinds.families(), ids=lambda family: family.kinds[0])
def test_a_kind_declares_the_commands_that_its_role_reports(family):
    crd = yaml.load(bundled_kinds.crd_file(family.kinds[0]).read_bytes(), yaml.CSafeLoader)
    declared = set(crd["metadata"]["annotations"]["rolecall.dev/abilities"].split(", ")) & COMMANDS
    file = ROOT / f"roles/{family.role}/vars/main.yml"
    reported = yaml.safe_load(file.read_text()).get("store_descriptor", {}).get("commands", {}) if file.exists() else {}
    assert declared == reported.keys()
    assert {entry["kind"] for entry in reported.values() if "kind" in entry} <= set(family.kinds)

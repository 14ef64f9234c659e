"""A quick sample of drills. test_drill_planted_bugs.py has the other bugs, and `make drill` runs every case."""

import json
from xml.etree import ElementTree

from tests.support import planted
from tests.support.cluster import ROOT


def test_a_failure_names_the_task_shows_the_difference_and_is_in_the_junit_file(cluster, project):
    bug = planted.BUGS["the second step is skipped if the first is done"]
    output = planted.assert_found(cluster, project, bug, "--junit=out/junit.xml", "--seed=7")
    assert "replay: rolecall drill drill.yaml --seed=7 --case=kill-1" in output
    cases = ElementTree.parse(project.folder / "out/junit.xml").iter("testcase")
    failures = {case.get("name"): [each.get("type") for each in case.iter("failure")] for case in cases}
    assert failures == {"clean": [], "clean-again": [], "kill-1": ["same-end"]}


def test_an_app_survives_a_kill_at_every_step_and_every_lost_reply(cluster, tmp_path):
    flags = ["--case=kill-all", "--case=api-lost-reply", "--jobs=2", f"--journals={tmp_path}", "-o", "json"]
    cases = json.loads(cluster.rolecall("drill", "drills/app.yaml", *flags, cwd=ROOT).stdout)["cases"]
    faults = {case["name"]: sum(len(stage["faults"]) for stage in case["stages"]) for case in cases}
    # The module k8s also reports a change if a status is updated while it applies, so a task can be listed again.
    changes = sum(len(set(stage["changes"])) for stage in cases[0]["stages"])
    assert changes > 4 and min(faults["kill-all"], faults["api-lost-reply"]) >= changes


def test_another_cluster_is_refused(cluster, tmp_path):
    config = json.loads(cluster.kubectl("config", "view", "--minify", "--flatten", "-o", "json").stdout)
    config["clusters"][0]["cluster"]["server"] = "https://127.0.0.1:1"
    (tmp_path / "other").write_text(json.dumps(config))
    result = cluster.rolecall("drill", "drills/app.yaml", f"--kubeconfig={tmp_path}/other", cwd=ROOT, check=False)
    assert result.returncode and "is not the sandbox" in result.stderr and "--outside-sandbox" in result.stderr

"""Each oracle finds a planted bug, and none fails a correct role."""

import json

import pytest

from tests.support import planted
from tests.support.project import config_map, probe

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", planted.BUGS)
def test_a_planted_bug_is_found(cluster, project, name):
    planted.assert_found(cluster, project, planted.BUGS[name])


@pytest.mark.parametrize("name", [name for name, bug in planted.BUGS.items() if bug.corrected])
def test_the_corrected_role_passes_every_kill(cluster, project, name):
    bug = planted.BUGS[name]
    result = planted.drill(cluster, project, bug.corrected, "--case=kill-*")
    assert result.returncode == 0 and f"{bug.case}: passed (1 fault" in result.stdout, result.stdout + result.stderr


def test_a_correct_role_passes_every_case_and_leaves_nothing(cluster, project):
    more = {"verify": "verify.yml", "bad": [{"spec": {"text": "bad"}, "hold": "1s"}]}
    result = planted.drill(cluster, project, planted.PAGE, "-n", "sound", "-o", "json", **planted.EDIT, **more)
    cases = json.loads(result.stdout)["cases"]
    assert result.returncode == 0 and {case["result"] for case in cases} == {"passed"} and len(cases) > 15
    left = json.loads(cluster.kubectl("get", "namespaces", "-o", "json").stdout)["items"]
    assert all(
        each["status"]["phase"] == "Terminating" for each in left if each["metadata"]["name"].startswith("sound-")
    )


def test_cases_past_the_budget_are_reported_as_skipped(cluster, project):
    result = planted.drill(cluster, project, planted.PAGE, "--budget=1s", "--outside-sandbox", "--engine=stock")
    assert result.returncode == 0 and "kill-all: skipped, as the budget was spent" in result.stdout, result.stderr


def test_a_case_that_would_test_nothing_is_reported_as_skipped(cluster, project):
    result = planted.drill(cluster, project, "- debug:", "--case=kill-all", "--case=hand-edit")
    assert result.stdout.count("skipped, as there was nowhere to inject its fault") == 2, result.stdout


def test_a_cluster_scoped_object_is_cleaned_up_and_an_existing_one_is_refused(cluster, project):
    role = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "drilled"}}
    scenario = {"resource": [role, probe(text="one")], "edits": [{"delete": ["configmap/pa*"]}]}
    assert planted.drill(cluster, project, planted.PAGE, "--case=down", **scenario).returncode == 0
    cluster.kubectl(
        "create", "clusterrole", "drilled", "--verb=get", "--resource=pods"
    )  # fails if the drill left its own
    assert "ClusterRole drilled exists already" in planted.drill(cluster, project, planted.PAGE, **scenario).stderr
    cluster.kubectl("delete", "clusterrole", "drilled")


def test_an_operator_sdk_role_can_be_drilled(cluster, project):
    project.watch(profile="sdk")
    # No server-side apply: in this profile it sets no owner, and hand-delete skips objects that have none.
    page = {"namespace": "{{ ns }}", "definition": config_map("page", text="{{ text }}")}
    cases = ("--case=kill-all", "--case=api-5xx", "--case=hand-delete")
    result = planted.drill(cluster, project, json.dumps([{"kubernetes.core.k8s": page}]), *cases, **planted.EDIT)
    assert "5 passed" in result.stdout, result.stdout + result.stderr

"""Each oracle can fail, and none does on a sound role."""

import json

import pytest

from tests.support import planted


@pytest.mark.parametrize("name", planted.BUGS)
def test_a_planted_bug_is_found(cluster, project, name):
    planted.assert_found(cluster, project, planted.BUGS[name])


def test_a_sound_role_passes_every_case_and_leaves_nothing(cluster, project):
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

import pytest

from tests.support.cluster import ROOT

SCENARIOS = sorted(path.parent.name for path in ROOT.glob("molecule/*/molecule.yml"))


def test_every_role_has_a_scenario():
    assert {path.parents[1].name for path in ROOT.glob("roles/*/tasks/main.yml")} <= set(SCENARIOS)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario_passes(cluster, scenario):
    result = cluster.inside("molecule", "test", "-s", scenario, cwd=ROOT)
    assert "successful=5" in result.stdout + result.stderr  # a step with no playbook would only be skipped

"""Runs the molecule scenarios in the sandbox."""

import pytest

from tests.support.cluster import ROOT

SCENARIOS = sorted(path.parent.name for path in ROOT.glob("molecule/*/molecule.yml"))
IN_CI = ("app", "certificates", "etcd_cluster", "redis_cluster")


def test_every_role_has_a_scenario():
    assert {path.parents[1].name for path in ROOT.glob("roles/*/tasks/main.yml")} <= set(SCENARIOS)


@pytest.mark.parametrize(
    "scenario", [*IN_CI, *(pytest.param(name, marks=pytest.mark.slow) for name in SCENARIOS if name not in IN_CI)]
)
def test_scenario_passes(cluster, scenario):
    result = cluster.inside("molecule", "test", "-s", scenario, cwd=ROOT)
    # Molecule skips a step that has no playbook and still exits with 0, so check that all five steps ran.
    assert "successful=5" in result.stdout + result.stderr

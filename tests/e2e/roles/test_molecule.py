"""Runs the molecule scenarios in the sandbox."""

import pytest
import yaml

from tests.support.cluster import ROOT

SCENARIOS = sorted(path.parent.name for path in ROOT.glob("molecule/*/molecule.yml"))
IN_CI = ("etcd_cluster", "redis_cluster")


def steps_of(scenario):
    own, base = (
        yaml.safe_load((ROOT / file).read_text())["scenario"]
        for file in (f"molecule/{scenario}/molecule.yml", ".config/molecule/config.yml")
    )
    return (base | own)["test_sequence"]


def test_every_role_has_a_scenario():
    assert {path.parents[1].name for path in ROOT.glob("roles/*/tasks/main.yml")} <= set(SCENARIOS)


@pytest.mark.parametrize(
    "scenario", [*IN_CI, *(pytest.param(name, marks=pytest.mark.slow) for name in SCENARIOS if name not in IN_CI)]
)
def test_scenario_passes(cluster, scenario):
    result = cluster.inside("molecule", "test", "-s", scenario, cwd=ROOT, timeout=1200)
    # Molecule skips a step that has no playbook and still exits with 0, so check that all steps ran.
    assert f"successful={len(steps_of(scenario))}" in result.stdout + result.stderr

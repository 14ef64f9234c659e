import pytest

from tests.support.cluster import ROOT

SCENARIOS = sorted(path.parent.name for path in ROOT.glob("molecule/*/molecule.yml"))


def test_every_role_has_a_scenario():
    assert {role.name for role in (ROOT / "roles").iterdir()} <= set(SCENARIOS)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario_passes(cluster, scenario):
    result = cluster.inside("molecule", "test", "-s", scenario, cwd=ROOT)
    assert "ansible.builtin.assert" in (ROOT / "molecule" / scenario / "verify.yml").read_text()
    assert "PLAY [Verify" in result.stdout

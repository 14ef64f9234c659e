import pytest

from tests.support import molecule
from tests.support.cluster import ROOT


def test_every_role_has_a_scenario():
    assert {path.parents[1].name for path in ROOT.glob("roles/*/tasks/main.yml")} <= set(molecule.ALL)


@pytest.mark.parametrize("scenario", molecule.QUICK)
def test_scenario_passes(cluster, scenario):
    molecule.run_scenario(cluster, scenario)

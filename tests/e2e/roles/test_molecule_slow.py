import pytest

from tests.support import molecule

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("scenario", [each for each in molecule.ALL if each not in molecule.QUICK])
def test_scenario_passes(cluster, scenario):
    molecule.run_scenario(cluster, scenario)

"""The molecule scenarios."""

from tests.support.cluster import ROOT

ALL = sorted(path.parent.name for path in ROOT.glob("molecule/*/molecule.yml"))
QUICK = ["app", "certificates"]  # the others run with `make test-long`


def run_scenario(cluster, scenario):
    result = cluster.inside("molecule", "test", "-s", scenario, cwd=ROOT)
    assert "successful=5" in result.stdout + result.stderr  # a step with no playbook would only be skipped

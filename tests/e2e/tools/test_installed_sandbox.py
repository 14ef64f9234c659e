"""Installs rolecall from a wheel and from a git URL, each into a new venv with all its dependencies."""

import sys

import pytest

from tests.support.cluster import ROOT, run
from tests.support.redis_cluster import DATA, Store

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_install_and_run_bring_a_redis_cluster_to_ready(namespace, start_operator, tmp_path, source):
    requirement = f"git+file://{ROOT}"
    if source == "wheel":
        run([sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}"], cwd=ROOT)
        (requirement,) = tmp_path.glob("*.whl")
    run([sys.executable, "-m", "venv", tmp_path / "venv"])
    clean = {"PYTHONPATH": "", "PATH": "/usr/bin:/bin"}
    environment = namespace.cluster.environment | clean
    run([tmp_path / "venv/bin/pip", "install", "--no-compile", requirement], env=environment, timeout=1500)
    rolecall = tmp_path / "venv/bin/rolecall"
    assert "redisclusters" in run([rolecall, "install"], cwd=tmp_path, env=environment).stdout
    operator = start_operator(program=[rolecall], project=tmp_path, environment=clean)
    store = Store(namespace, "cache")
    store.apply(replicasPerShard=0)
    store.wait_for()
    store.assert_whole(write=DATA)
    assert "left to stock" not in operator.log

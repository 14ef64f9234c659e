"""Runs every case of each scenario in drills/. Set DRILL for more flags, such as `--case kill-all --jobs 2`."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from tests.campaign.results import FOLDER, SEED
from tests.support.cluster import ROLECALL, ROOT

SCENARIOS = sorted(ROOT.glob("drills/*.yaml"))


@pytest.fixture
def repository(cluster, tmp_path):
    """A Helm repository with the example's chart, at the address that drills/chartrelease.yaml uses."""
    cluster.inside("helm", "package", ROOT / "examples/bookstore/charts/bookstore", "-d", tmp_path)
    cluster.inside("helm", "repo", "index", tmp_path)
    server = [sys.executable, "-m", "http.server", "--bind=127.0.0.1", f"--directory={tmp_path}", "8879"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([ROLECALL, "sandbox", "exec", "--", *server], env=cluster.environment, **quiet) as process:
        yield "http://127.0.0.1:8879"
        process.kill()


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda path: path.stem)
def test_every_case_passes(cluster, scenario, request):
    allowed = {"ROLECALL_ALLOWED_URLS": request.getfixturevalue("repository")} if "chart" in scenario.stem else {}
    flags = [f"--seed={SEED}", f"--journals={FOLDER}", f"--junit={FOLDER / scenario.stem}.xml", "-o", "json"]
    command = [ROLECALL, "drill", scenario, *flags, *shlex.split(os.environ.get("DRILL", ""))]
    result = subprocess.run(command, cwd=ROOT, env=cluster.environment | allowed, stdout=subprocess.PIPE)
    cases = json.loads(result.stdout)["cases"]
    (FOLDER / f"{scenario.stem}.json").write_bytes(result.stdout)
    assert not [case["failure"] for case in cases if "failure" in case] and result.returncode == 0

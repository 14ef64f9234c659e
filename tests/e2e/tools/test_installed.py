"""The wheel, as a user installs it."""

import os
import shutil
import site
import sys
import zipfile
from pathlib import Path

from tests.support.cluster import ROOT, run


def test_the_wheel_works_away_from_the_checkout(namespace, tmp_path):
    run([sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}"], cwd=ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    tops = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert tops == {"rolecall", "rolecall_jobs", "rolecall_sandbox", "rolecall_tools", "ansible_collections"}

    # The new venv uses this one's dependencies. Python does not follow this one's .pth link to the checkout.
    run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"])
    python = tmp_path / "venv/bin/python"
    run([sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel])
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(os.linesep.join(site.getsitepackages()))

    shutil.copy(ROOT / "molecule/app/resource.yaml", tmp_path)
    role = packages / "ansible_collections/rolecall/ops/roles/app/tasks/main.yml"
    role.write_text(role.read_text().replace("replicas are available", "replicas from the wheel are available"))
    options = {"cwd": tmp_path, "env": namespace.cluster.environment}
    rolecall = Path(python).with_name("rolecall")
    assert "apps.rolecall.dev" in run([rolecall, "install"], **options).stdout
    result = run([rolecall, "converge", "-f", "resource.yaml", "-n", namespace.name], **options)
    assert "2 of 2 replicas from the wheel are available" in result.stdout

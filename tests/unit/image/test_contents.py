"""What the operator's image leaves out, both in deploy/Dockerfile and in the sandbox's equivalent of it."""

import fnmatch
import re
import subprocess
import sys

import pytest

from rolecall_sandbox.packages import installed
from tests.support.cluster import ROOT


@pytest.fixture(scope="module")
def site_packages():
    """Maps each path in the site-packages of the sandbox's image to its source file."""
    files = [*installed.Libraries().files(), *installed.OwnCode().files()]
    prefix = f"{installed.SITE}/"
    return {name.removeprefix(prefix): source for name, source in files if name.startswith(prefix)}


def removed_by_dockerfile():
    text = (ROOT / "deploy/Dockerfile").read_text().replace("\\\n", "")
    return re.search(r"&& rm -r ([^&]+)", text)[1].split()


def test_the_image_has_no_sandbox_drill_or_molecule(site_packages):
    assert {"rolecall/__main__.py", "rolecall_jobs/__main__.py", "rolecall_tools/__init__.py"} <= site_packages.keys()
    unwanted = ("rolecall_sandbox/", "rolecall_tools/drill/", "molecule", "ansible_collections/rolecall/ops/molecule/")
    assert [path for path in site_packages if path.startswith(unwanted)] == []


def test_the_dockerfile_removes_nothing_that_the_sandbox_keeps(site_packages):
    for pattern in removed_by_dockerfile():
        assert fnmatch.filter(site_packages, f"{pattern}/*") == []


def test_the_dockerfile_removes_exactly_the_libraries_that_the_sandbox_leaves_out(site_packages):
    files = [file for each in installed.dependencies(without=()).values() for file in each.files]
    folders = {file.parts[0] for file in files} - {"..", "__pycache__"}
    removed = {folder for pattern in removed_by_dockerfile() for folder in fnmatch.filter(folders, pattern)}
    assert removed == folders - {path.partition("/")[0] for path in site_packages}


def test_the_operator_and_the_jobs_import_only_what_the_image_has(site_packages, tmp_path):
    for path, source in site_packages.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).symlink_to(source)
    modules = "rolecall.cli.ansible_operator, rolecall.loop.service, rolecall_jobs.__main__"
    # With -S, Python ignores this environment's site-packages, and finds only the files in the current folder.
    subprocess.run([sys.executable, "-S", "-B", "-c", f"import {modules}"], cwd=tmp_path, env={}, check=True)

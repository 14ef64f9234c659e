"""pip can install only versions that are tested, or later ones that promise to be compatible with them."""

import json
import re
import tomllib
from importlib import metadata

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from rolecall.config import ansible_core
from rolecall.engine.warm import supported_versions
from tests.support.cluster import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
REQUIRED = map(Requirement, [*PYPROJECT["project"]["dependencies"], *PYPROJECT["build-system"]["requires"]])
RANGES = {canonicalize_name(each.name): each.specifier for each in REQUIRED}
PINNED = dict(re.findall(r"(?m)^([\w.-]+)==(\S+)", (ROOT / "constraints.txt").read_text()))
PATCHED = {"aiohttp", "ansible-core", "kopf"}  # we use their internals, which a minor release may change
CORES = [name for name in supported_versions.TESTED if name != ansible_core.SDK]  # that one is installed apart


def ansible_for(core):
    """The major version of the package `ansible` that brings this ansible-core."""
    return Version(core).minor - 7


@pytest.mark.parametrize("name", RANGES)
def test_a_range_starts_at_the_tested_version(name):
    assert f">={PINNED[name]}" in map(str, RANGES[name]), "Make pyproject.toml and constraints.txt agree."


@pytest.mark.parametrize("name", sorted(RANGES.keys() - {"certifi", "tzdata"}))
def test_a_range_ends_before_a_release_that_may_break_it(name):
    tested = Version(PINNED[name])
    end = f"{tested.major}.{tested.minor + 1}" if name in PATCHED or tested.major == 0 else tested.major + 1
    assert f"<{end}" in map(str, RANGES[name])


def test_pip_installs_only_an_ansible_that_the_warm_engine_runs_on():
    assert PINNED["ansible-core"].rpartition(".")[0] in CORES
    assert Version(PINNED["ansible"]).major == ansible_for(PINNED["ansible-core"])


def test_make_test_newest_runs_the_newest_ansible_that_the_warm_engine_runs_on():
    assert f"'ansible=={ansible_for(CORES[-1])}.*' 'ansible-core=={CORES[-1]}.*'" in (ROOT / "Makefile").read_text()


@pytest.mark.parametrize("name", ["community.mysql", "kubernetes.core"])
def test_the_collection_asks_for_the_tested_version_of_another(name):
    file = metadata.distribution("ansible").locate_file(f"ansible_collections/{name.replace('.', '/')}/MANIFEST.json")
    tested = Version(json.loads(file.read_text())["collection_info"]["version"])
    wanted = yaml.safe_load((ROOT / "galaxy.yml").read_text())["dependencies"][name]
    assert SpecifierSet(wanted) == SpecifierSet(f">={tested},<{tested.major + 1}.0.0")

from itertools import pairwise

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from plugins.plugin_utils.etcd.upgrade_paths import ImpossiblePath, minor, numbers, upgrade_path
from tests.support.cluster import ROOT

FLOORS = yaml.safe_load((ROOT / "roles/etcd_cluster/defaults/main.yml").read_text())["etcd_cluster_upgrade_floors"]
releases = st.builds("3.{}.{}".format, st.integers(4, 7), st.sampled_from([6, 10, 11, 16, 23, 31, 32, 33, 45]))


def is_allowed(before, after):
    """etcd's own rules, written out."""
    if minor(before) == minor(after):
        return before != after
    lowest = {4: (3, 4, 0), 5: (3, 5, 32), 6: (3, 6, 11)}
    return minor(after) == minor(before) + 1 and numbers(before) >= lowest[minor(before)]


@given(releases, releases, st.lists(releases, max_size=3))
def test_a_path_has_only_steps_that_etcd_allows_and_is_the_same_from_each_of_them(running, target, via):
    try:
        path = upgrade_path(running, target, via, FLOORS)
    except ImpossiblePath as refusal:
        assert str(refusal).startswith("spec.version" if minor(target) < minor(running) else "spec.upgrade.via")
        assert via or minor(target) < minor(running)
        return
    assert [running, *path][-1] == target
    assert all(is_allowed(*step) for step in pairwise([running, *path]))
    for number, reached in enumerate(path, 1):
        assert upgrade_path(reached, target, via, FLOORS) == path[number:]
    assert {step for step in via if numbers(running) < numbers(step) < numbers(target)} <= set(path)


@given(releases, releases)
def test_the_default_path_has_no_unnecessary_step(running, target):
    if minor(target) >= minor(running):
        stops = [running, *upgrade_path(running, target, [], FLOORS)]
        assert not any(is_allowed(before, after) for before, after in zip(stops, stops[2:], strict=False))


@pytest.mark.parametrize(
    ("running", "target", "via", "path"),
    [
        ("3.4.16", "3.5.16", [], ["3.5.16"]),
        ("3.4.16", "3.5.16", ["3.4.23"], ["3.4.23", "3.5.16"]),
        ("3.4.16", "3.7.1", [], ["3.5.32", "3.6.11", "3.7.1"]),
        ("3.5.19", "3.6.14", [], ["3.5.32", "3.6.14"]),
        ("3.5.33", "3.7.1", ["3.4.23", "3.6.14", "3.7.1"], ["3.6.14", "3.7.1"]),
        ("3.5.33", "3.5.16", ["3.4.23"], ["3.5.16"]),
    ],
)
def test_known_paths(running, target, via, path):
    assert upgrade_path(running, target, via, FLOORS) == path


def test_a_minor_version_with_no_floor_is_not_skipped():
    with pytest.raises(ImpossiblePath, match=r"name a release of 3\.5"):
        upgrade_path("3.4.16", "3.6.14", [], {})

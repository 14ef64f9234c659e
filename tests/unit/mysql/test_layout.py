"""Which instances a MySQLCluster should have, for any objects that it has."""

import random

import pytest

from plugins.filter.mysql_instances import mysql_layout

NOW, PAST, FUTURE = 1_800_000_000, "2020-01-01T00:00:00Z", "2040-01-01T00:00:00Z"


def made(name, deleted=None, **metadata):
    return {"metadata": {"name": name, "uid": name, **metadata} | ({"deletionTimestamp": deleted} if deleted else {})}


def pvc(number, component="server", deleted=None, until=None):
    labels = {"app.kubernetes.io/component": component}
    notes = {"rolecall.dev/keep-until": until} if until else {}
    return made(f"data-a-mysql-7-mysql-{number}-0", deleted, labels=labels, annotations=notes)


def layout(size, pvcs=(), statefulsets=(), pods=()):
    found = {"pvcs": list(pvcs), "statefulsets": [made(f"a-mysql-7-mysql-{number}") for number in statefulsets]}
    found["pods"] = [made(f"a-mysql-7-mysql-{number}-0", deleted) for number, deleted in pods]
    return mysql_layout(found, size, NOW)


def test_a_new_instance_takes_no_number_that_has_a_volume_or_a_pod():
    found = layout(3, [pvc(0, "replaced"), pvc(1), pvc(3, "restoring")], [0, 1], [(2, FUTURE)])
    assert (found["numbers"], found["free_number"]) == ([1, 4, 5], 6)
    assert found["retired_statefulsets"] == ["a-mysql-7-mysql-0"]


def test_one_more_instance_receives_the_data_if_every_pvc_is_deleted():
    doomed = [pvc(number, deleted=PAST) for number in range(3)]
    assert layout(3, doomed, range(3))["numbers"] == [0, 1, 2, 3]
    assert layout(3, doomed, range(4))["numbers"] == [0, 1, 2, 3]


def test_only_the_pod_of_a_retired_instance_is_stuck_and_only_after_its_grace_period():
    found = layout(1, [pvc(0), pvc(1, "replaced"), pvc(2, "replaced")], [0], [(0, PAST), (1, PAST), (2, FUTURE)])
    assert [each["pod"] for each in found["stuck_pods"]] == ["a-mysql-7-mysql-1-0"]


@pytest.mark.parametrize("until", [None, "never", "1", "2020-01-01", "2020-13-01T00:00:00Z", "2020-02-31T00:00:00Z"])
def test_a_time_that_cannot_be_read_keeps_the_volume(until):
    (kept,) = layout(1, [pvc(0, "replaced", until=until)])["kept_volumes"]
    assert "until" not in kept


def test_no_volume_in_use_is_dropped_no_retired_one_is_used_and_the_next_run_agrees():
    for seed in range(500):
        chance = random.Random(seed)
        size, statefulsets = chance.choice((1, 3, 5)), chance.sample(range(6), chance.randint(0, 6))
        volumes = {
            number: (chance.choice(("server", "server", "replaced", "restoring")), chance.choice((None, None, PAST)))
            for number in chance.sample(range(6), chance.randint(0, 6))
        }
        pvcs = [pvc(number, *facts) for number, facts in volumes.items()]
        found = layout(size, pvcs, statefulsets)
        numbers = set(found["numbers"])
        assert len(numbers) >= size, seed
        assert {number for number, facts in volumes.items() if facts == ("server", None)} <= numbers, seed
        assert all(volumes.get(number, ("server",))[0] == "server" for number in numbers), seed
        assert found["free_number"] not in {*numbers, *volumes, *statefulsets}, seed
        assert layout(size, pvcs, numbers)["numbers"] == found["numbers"], seed

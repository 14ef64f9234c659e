"""The planner of spec.storage.maxSize."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.filter.store_volumes import volume_plan, volume_refusal, with_chosen_sizes
from plugins.module_utils.redis.usage import usage
from plugins.plugin_utils.quantities import quantity

MIB, GIB = 2**20, 2**30


def store(size="1Gi", most="10Gi", **status):
    storage = {"size": size} | ({"maxSize": most} if most else {})
    return {"metadata": {"name": "s", "generation": 2}, "spec": {"storage": storage}, "status": status}


def pvc(pod, size, **status):
    spec = {"volumeName": "pv", "resources": {"requests": {"storage": size}}}
    return {"metadata": {"name": f"data-{pod}"}, "spec": spec, "status": {"capacity": {"storage": size}} | status}


def reason(plan):
    return plan["notice"]["condition"]["reason"]


@pytest.mark.parametrize(
    ("size", "needed", "grown"),
    [
        ("1Gi", 0.79, "1Gi"),
        ("1Gi", 0.8, "2Gi"),
        ("4Gi", 3.5, "6Gi"),
        ("1Gi", 2.9, "5Gi"),
        ("8Gi", 7, "10Gi"),
        ("1G", 0.8, "2Gi"),
    ],
)
def test_one_full_volume_grows_them_all(size, needed, grown):
    plan = volume_plan(store(size), {}, [pvc("a", size), pvc("b", size)], {"b": int(needed * GIB) + 1})
    assert plan["size"] == grown and plan["pvcs"] == ([] if grown == size else ["data-b", "data-a"])


def test_a_growth_that_was_interrupted_is_finished_and_not_repeated():
    plan = volume_plan(store(), {}, [pvc("a", "2Gi"), pvc("b", "1Gi")], {"a": GIB})
    assert (plan["pvcs"], plan["record"]) == (["data-b"], {"volumeSize": "2Gi"})
    plan = volume_plan(store(), {}, [pvc("a", "2Gi"), pvc("b", "2Gi")], {"a": GIB})
    assert (plan["pvcs"], plan["record"]) == ([], {"volumeSize": "2Gi"})


def test_a_new_volume_of_the_first_size_causes_no_further_growth():
    plan = volume_plan(store(), {"volumeSize": "4Gi"}, [pvc("a", "4Gi"), pvc("b", "1Gi")], {"a": GIB, "b": GIB})
    assert (plan["size"], plan["record"], reason(plan)) == ("4Gi", {}, "EnoughRoom")


@pytest.mark.parametrize(
    ("size", "most", "wanted"),
    [("1Gi", "10Gi", "4Gi"), ("1Gi", None, "4Gi"), ("1Gi", "3Gi", "3Gi"), ("5Gi", None, "5Gi")],
)
def test_new_volumes_get_the_grown_size(size, most, wanted):
    cr = store(size, most)
    record = {"of": "None/None/s", "id": "1", "created": "", "volumeSize": "4Gi"}
    assert with_chosen_sizes(cr, record)["spec"]["storage"]["size"] == wanted
    cr["metadata"]["annotations"] = {"rolecall.dev/record": json.dumps(record)}
    assert with_chosen_sizes(cr)["spec"]["storage"]["size"] == wanted and cr["spec"]["storage"]["size"] == size


def test_expansion_is_tried_once_for_each_edit():
    def trial(**found):
        return volume_plan(store(conditions=[{"type": "VolumesHaveRoom"} | found]), {}, [pvc("a", "1Gi")], {})["trial"]

    assert trial(status="True", observedGeneration=2) is None
    assert trial(status="True", observedGeneration=1) == trial(status="False", observedGeneration=2) is not None


def test_a_driver_that_is_slow_or_fails_is_named():
    slow = pvc("a", "1Gi", capacity={"storage": "512Mi"})
    assert "not finished expanding data-a" in volume_plan(store(), {}, [slow], {})["notice"]["condition"]["message"]
    slow["status"]["conditions"] = [{"type": "ControllerResizeError", "message": "the pool is full"}]
    notice = volume_plan(store(), {}, [slow], {})["notice"]
    assert notice["is_unmet"] and "PVC data-a: the pool is full." in notice["condition"]["message"]


def test_a_quota_is_quoted_and_a_passing_fault_stalls_nothing():
    refusal = volume_refusal(
        {"msg": "One or more items failed", "results": [{"failed": True, "msg": "exceeded quota: q"}]}
    )
    assert refusal["is_unmet"] and "exceeded quota: q" in refusal["condition"]["message"]
    assert not volume_refusal({"msg": "Too many requests"})["is_unmet"]


@given(
    st.integers(1, 5000),
    st.integers(0, 50_000),
    st.lists(st.lists(st.integers(0, 40 * GIB), min_size=2, max_size=2), max_size=8),
)
def test_volumes_have_room_or_the_maximum_and_never_shrink(first, more, history):
    size, most, record = f"{first}Mi", (first + more) * MIB, {}
    cr = store(size, f"{first + more}Mi")
    for needs in (dict(zip("ab", each, strict=True)) for each in history):
        plan = volume_plan(cr, record, [pvc("a", size), pvc("b", size)], needs)
        before, after = quantity(size), quantity(plan["size"])
        assert before <= after <= most and (after in (before, most) or after >= before * 3 / 2)
        size, record = plan["size"], record | plan["record"]
        again = volume_plan(cr, record, [pvc("a", size), pvc("b", size)], needs)
        assert not again["pvcs"] and again["limits"] == plan["limits"]
        if max(needs.values()) >= 0.8 * int(after):
            assert after == most and reason(again) == "AtMaxSize"
        for pod, limit in again["limits"].items():  # the check starts a run exactly when there is something to do
            below, at = (volume_plan(cr, record, [pvc(pod, size)], {pod: need}) for need in (limit - 1, limit))
            assert needs[pod] < limit and reason(below) == "EnoughRoom" != reason(at)


def test_redis_needs_room_for_its_log_and_two_snapshots_and_buffers_are_not_data():
    info = {"used_memory": "130", "mem_not_counted_for_evict": "20", "mem_clients_normal": "10", "aof_enabled": "1"}
    assert usage(info | {"aof_current_size": "500"}) == {"memory": 100, "disk": 700}
    assert usage(info | {"aof_current_size": "30"})["disk"] == 90


def test_volumes_above_a_lowered_max_size_are_not_said_to_have_shrunk():
    plan = volume_plan(store(most="3Gi"), {"volumeSize": "4Gi"}, [pvc("a", "4Gi")], {"a": GIB})
    assert plan["notice"]["condition"]["message"] == "The volumes have up to 4Gi, and cannot shrink. New ones get 3Gi."

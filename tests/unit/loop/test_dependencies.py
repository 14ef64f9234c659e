import pytest

from rolecall.config.profile import NATIVE, SDK
from rolecall.kube.objects import Key, Kind
from rolecall.loop.dependents.dependencies import Dependencies
from rolecall.loop.dependents.metadata_watches import Change
from rolecall.proxy.ownership import Owner

PODS = Kind("", "v1", "Pod", "pods", True)
KEY = Key(Kind("example.com", "v1", "Widget", "widgets", True), "ns", "one")
OWNED = {"ownerReferences": [{"uid": "u"}]}


def pod(version, **metadata):
    return {"namespace": "ns", "name": "p", "resourceVersion": str(version), **metadata}


def change(version, event_type="MODIFIED", **metadata):
    return Change(PODS, event_type, pod(version, **metadata))


def test_only_a_change_after_the_first_read_is_relevant():
    dependencies = Dependencies(Owner(KEY, "u", profile=NATIVE))
    dependencies.add_object(PODS, "ns", "p", pod(5))
    dependencies.add_object(PODS, "ns", "p", pod(7))
    assert [dependencies.is_relevant(change(version)) for version in (4, 5, 6, 7)] == [False, False, True, True]


def test_a_child_that_the_run_never_touched_is_relevant_unless_it_has_another_owner():
    dependencies = Dependencies(Owner(KEY, "u", profile=NATIVE))
    assert dependencies.is_relevant(change(1, **OWNED))
    assert not dependencies.is_relevant(change(1, ownerReferences=[{"uid": "older", "name": "one"}]))


@pytest.mark.parametrize(
    ("happened", "relevant"),
    [
        (change(6, generation=1, **OWNED), False),
        (change(6, "ADDED", generation=1, **OWNED), False),
        (change(6, generation=2, **OWNED), True),
        (change(6, generation=1, labels={"a": "b"}, **OWNED), True),
        (change(6, "DELETED", generation=1, **OWNED), True),
        (change(6, generation=2), False),
    ],
)
def test_the_sdk_profile_ignores_creation_status_and_objects_of_others(happened, relevant):
    dependencies = Dependencies(Owner(KEY, "u", profile=SDK))
    dependencies.add_object(PODS, "ns", "p", pod(5, generation=1, **OWNED))
    assert dependencies.is_relevant(happened) is relevant

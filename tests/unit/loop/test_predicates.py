import pytest

from rolecall.config.watch import Watch
from rolecall.kube.objects import Key, Kind
from rolecall.loop.predicates import Predicates

WATCH = Watch(version="v1", kind="Widget", role="unused", profile="native")
KEY = Key(Kind("", "v1", "Widget", "widgets", True), "ns", "one")


@pytest.mark.parametrize(
    ("change", "has_canaries", "cause"),
    [
        ({"resourceVersion": "2"}, True, None),  # as after a status write
        ({"generation": 2}, False, "an edit"),
        ({"uid": "other"}, False, "a new resource of the same name"),
        ({"deletionTimestamp": "now"}, False, "its deletion"),
        ({"annotations": {"rolecall.dev/paused": "True"}}, False, "a pause or resume"),
        ({"annotations": {"team": "a"}}, False, None),
        ({"labels": {"ring": "first"}}, False, None),
        ({"labels": {"ring": "first"}}, True, "a label that may make it a canary"),
    ],
)
def test_which_changes_queue_a_resource(change, has_canaries, cause):
    predicates, metadata = Predicates(lambda: has_canaries), {"uid": "u", "generation": 1, "resourceVersion": "1"}
    assert predicates.evaluate(WATCH, KEY, {"metadata": metadata}, deleted=False)
    found = predicates.evaluate(WATCH, KEY, {"metadata": metadata | change}, deleted=False)
    assert (found and found[1]) == cause


@pytest.mark.parametrize(
    ("change", "queues"),
    [
        ({"annotations": {"team": "a"}}, True),
        ({"labels": {"a": "b"}}, True),
        ({"annotations": {"rolecall.dev/x": ""}}, False),
    ],
)
def test_with_a_long_period_a_user_s_label_or_annotation_queues_a_resource(change, queues):
    watch, predicates = WATCH.model_copy(update={"reconcile_period_with_checks": 3600}), Predicates(lambda: False)
    metadata = {"uid": "u", "generation": 1, "resourceVersion": "1"}
    predicates.evaluate(watch, KEY, {"metadata": metadata}, deleted=False)
    assert bool(predicates.evaluate(watch, KEY, {"metadata": metadata | change}, deleted=False)) == queues

import pytest

from rolecall.kube.objects import Key, Kind
from rolecall.proxy import flapping


@pytest.mark.parametrize(
    ("values", "minutes_apart", "gives_up"),
    [([1, 1], 1, False), ([1, 1, 1], 1, True), ([1, 1, 1], 8, False), ([1, 2, 1, 2, 1, 2, 1], 0, False)],
)
def test_only_the_same_value_put_back_often_is_a_fight(monkeypatch, values, minutes_apart, gives_up):
    key, now = Key(Kind("", "v1", "Widget", "widgets", True), "ns", "one"), 0
    record = flapping.FlapDetector().history_for(key, {"metadata": {"uid": "owner"}})
    monkeypatch.setattr(flapping.time, "monotonic", lambda: now)
    for value in values:
        record.overwrote({"metadata": {"uid": "child"}, "size": value}, [("size",)])
        now += 60 * minutes_apart
    assert record.gives_up({"metadata": {"uid": "child"}, "size": 1}, ("size",), "label") == gives_up
    assert not record.gives_up({"metadata": {"uid": "child"}, "size": 3}, ("size",), "label")

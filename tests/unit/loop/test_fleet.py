import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.filter.maintenance import roll_gate
from rolecall.kube import deep_json
from rolecall.loop import rollout_limiter
from rolecall.sdk import go_flags


@given(st.integers(1, 3), st.lists(st.tuples(st.integers(0, 5), st.booleans())))
def test_no_more_than_the_cap_have_a_turn_and_none_waits_for_a_free_one(most, reports):
    woken, wanting = [], set()
    fleet = rollout_limiter.RolloutLimiter(most, lambda key, _: woken.append(key))
    for key, wanted in reports:
        fleet.update(key, wanted)
        wanting = wanting | {key} if wanted else wanting - {key}
        holders = set(filter(fleet.has_turn, range(6)))
        assert holders <= wanting & set(woken) and len(holders) == min(most, len(wanting))


def test_a_turn_that_lasts_too_long_goes_to_the_next(monkeypatch):
    monkeypatch.setattr(rollout_limiter, "LONGEST_TURN", -1)
    fleet = rollout_limiter.RolloutLimiter(1, lambda *_: None)
    for key in "ab":
        fleet.update(key, True)
    assert (fleet.has_turn("a"), fleet.has_turn("b")) == (False, True)


@pytest.mark.parametrize(
    ("time", "is_open"),
    [("26T21:59:59", False), ("26T22:00:00", True), ("27T00:59:59", True), ("27T01:00:00", False)],
)
def test_a_window_follows_its_time_zone_past_midnight(time, is_open):
    spec = {"maintenanceWindow": {"schedule": "0 23 * * sat", "duration": "3h", "timeZone": "Europe/Paris"}}
    now = datetime.fromisoformat(f"2026-12-{time}Z").timestamp()
    assert (roll_gate(spec, True, now)["allowed"], roll_gate(spec, False, now)["allowed"]) == (is_open, False)


def test_json_of_any_depth_keeps_what_lies_beside_it():
    text = '{"deep":' + "[" * 50_000 + json.dumps('"]}') + "]" * 50_000 + ',"after":"[{"}'
    assert deep_json.loads(text)["after"] == "[{"


def test_flags_may_be_written_as_for_a_go_program():
    given = [
        "run",
        "--enable-leader-election=True",
        "--inject-owner-ref=false",
        "--metrics-addr",
        "0",
        "--selector=a=true",
    ]
    assert go_flags.translated(given)[1:] == [
        "--leader-elect",
        "--no-inject-owner-ref",
        "--metrics-bind-address",
        "0",
        "--selector=a=true",
    ]

from hypothesis import given
from hypothesis import strategies as st

from rolecall.loop import rollout_limiter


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

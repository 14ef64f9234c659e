import pytest

from plugins.plugin_utils import schedule
from rolecall.config import durations


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90s", 90), ("1h30m", 5400), ("1.5h", 5400), ("250ms", 0.25), ("10ms", 0.01), ("1ns", 1e-6), ("0s", 0), ("0", 0)],
)
def test_durations(text, seconds):
    assert durations.parse(text) == schedule.seconds(text) == seconds


@pytest.mark.parametrize("text", ["3000000h", "99999999h"])
def test_a_duration_that_stands_for_never_is_the_longest_there_is(text):
    assert durations.parse(text) == schedule.seconds(text) == 2**63 / 1e9


@pytest.mark.parametrize(
    "text", [30, "30", "", "5 m", "1d", "-1s", "+1s", "10mm", "1.2.3s", "s", "1s\n", "9" * 400 + "h", None]
)
def test_what_is_no_duration(text):
    with pytest.raises(ValueError, match="such as 30s"):
        durations.parse(text)

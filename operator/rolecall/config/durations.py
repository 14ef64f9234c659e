"""Parses durations in the format of Go and Kubernetes: `90s`, `1h30m`, `1.5h`.

The loop, the commands and the collection's plugins all parse them here.
"""

import contextlib
import re

import durationpy

# durationpy also takes a sign, days, weeks and years, and reads `10mm` as months. Go and Helm take none of those.
_GO_UNITS = {"ns", "us", "µs", "ms", "s", "m", "h"}
_MAX_SECONDS = 2**63 / 1e9  # about 292 years, as in Go; longer durations mean "never" and are capped
_MIN_SECONDS = 1e-6  # durationpy rounds anything shorter to 0, which often means "never"


def parse(text: object) -> float:
    """The duration in seconds. Raises ValueError with a message that says what to write."""
    if isinstance(text, str) and set(re.findall(r"[^0-9.]+", text)) <= _GO_UNITS:
        with contextlib.suppress(ValueError):
            seconds: float = durationpy.from_str(text).total_seconds()
            return min(max(seconds, _MIN_SECONDS), _MAX_SECONDS) if re.search("[1-9]", text) else 0.0
    raise ValueError(f"{text!r} is not a duration; write a number with a unit, such as 30s, 5m or 1h30m")

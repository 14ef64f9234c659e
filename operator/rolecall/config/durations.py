"""Durations as Go writes them, which is how Kubernetes users do: `90s`, `1h30m`, `1.5h`.

The loop, the commands and the collection's plugins all parse them here.
"""

import contextlib
import re

import durationpy

# durationpy also takes a sign, days, weeks and years, and reads `10mm` as months. Go and Helm take none of those.
_GO_UNITS = {"ns", "us", "µs", "ms", "s", "m", "h"}
_LONGEST = 2**63 / 1e9  # as in Go: about 292 years. More is a way to say "never", and is cut to this
_SHORTEST = 1e-6  # durationpy rounds less to 0, which often means "never"


def parse(text: object) -> float:
    """The duration in seconds. Raises ValueError, with what to write."""
    if isinstance(text, str) and set(re.findall(r"[^0-9.]+", text)) <= _GO_UNITS:
        with contextlib.suppress(ValueError):
            seconds: float = durationpy.from_str(text).total_seconds()
            return min(max(seconds, _SHORTEST), _LONGEST) if re.search("[1-9]", text) else 0.0
    raise ValueError(f"{text!r} is not a duration; write a number with a unit, such as 30s, 5m or 1h30m")

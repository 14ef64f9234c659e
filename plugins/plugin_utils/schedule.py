"""Times that recur."""

from __future__ import annotations

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from rolecall.config import durations

from ..module_utils.kube.pods import Object

_MACROS = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


class Rhythm:
    """An interval or a cron schedule. Raises ValueError with what to correct."""

    def __init__(self, settings: Object, field: str) -> None:
        self.interval = seconds(settings.get("interval", ""))
        schedule: str = settings.get("schedule", "")
        self._cron = _MACROS.get(schedule, schedule)
        try:
            self._zone = ZoneInfo(settings.get("timeZone", "UTC"))
        except (LookupError, ValueError, OSError):
            raise ValueError(f"{field}.timeZone is unknown: write one such as Europe/Paris.") from None
        try:
            self.after(0)
        except (CronSimError, StopIteration) as error:
            why = str(error) or "it never comes"
            raise ValueError(f"{field}.schedule cannot be used ({why}): write it as for cron.") from None

    def after(self, time: float) -> float:
        if self.interval:
            return time + self.interval
        return next(CronSim(self._cron, datetime.fromtimestamp(time, self._zone))).timestamp()

    def latest(self, missed: float, now: float) -> float:
        """The one time that stands for all that were missed."""
        return now - (now - missed) % self.interval if self.interval else now


def seconds(duration: str) -> float:
    """0 for an empty text. Whole seconds are an int, so that they print without a fraction. Raises ValueError."""
    parsed = durations.parse(duration) if duration else 0.0
    return int(parsed) if parsed.is_integer() else parsed


def time_text(time: float) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%dT%H:%M:%SZ}"

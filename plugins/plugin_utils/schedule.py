"""Recurring times, for backup schedules and maintenance windows."""

from __future__ import annotations

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from rolecall.config import durations

from ..module_utils.kube.pods import Object

_MACROS = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


class Schedule:
    """An interval or a cron schedule. Invalid settings raise ValueError with a message that says what to correct."""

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
            why = str(error) or "it matches no date"
            raise ValueError(f"{field}.schedule cannot be used ({why}): write it in cron format.") from None

    def after(self, time: float) -> float:
        if self.interval:
            return time + self.interval
        return next(CronSim(self._cron, datetime.fromtimestamp(time, self._zone))).timestamp()

    def latest(self, missed: float, now: float) -> float:
        """The most recent due time, given the first one that was `missed`. All missed times are caught up as one."""
        return now - (now - missed) % self.interval if self.interval else now


def seconds(duration: str) -> float:
    """A Go duration in seconds, or 0 for "".

    Whole seconds are an int, to print without a fraction. Raises ValueError.
    """
    parsed = durations.parse(duration) if duration else 0.0
    return int(parsed) if parsed.is_integer() else parsed


def time_text(time: float) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%dT%H:%M:%SZ}"

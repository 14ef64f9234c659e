from datetime import datetime

import pytest

from plugins.filter.maintenance import rollout_gate


@pytest.mark.parametrize(
    ("time", "is_open"),
    [("26T21:59:59", False), ("26T22:00:00", True), ("27T00:59:59", True), ("27T01:00:00", False)],
)
def test_a_window_follows_its_time_zone_past_midnight(time, is_open):
    spec = {"maintenanceWindow": {"schedule": "0 23 * * sat", "duration": "3h", "timeZone": "Europe/Paris"}}
    now = datetime.fromisoformat(f"2026-12-{time}Z").timestamp()
    assert (rollout_gate(spec, True, now)["allowed"], rollout_gate(spec, False, now)["allowed"]) == (is_open, False)

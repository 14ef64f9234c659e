"""Whether a store's deletion policy covers the volumes that it has found."""

import pytest

from plugins.filter.store_record import has_accepted_volumes


@pytest.mark.parametrize(
    ("available", "claim_year", "expected"),
    [
        ({"status": "True", "reason": "Serving"}, 2025, True),
        ({"status": "False", "reason": "NotRestored"}, 2025, False),
        ({"status": "Unknown", "reason": "Paused"}, 2025, False),
        ({"status": "Unknown", "reason": "Paused"}, 2027, True),
        (None, 2025, False),
    ],
)
def test_older_volumes_count_only_once_a_run_has_accepted_them(available, claim_year, expected):
    cr = {
        "metadata": {"name": "c", "creationTimestamp": "2026-01-01T00:00:00Z"},
        "spec": {"restoreFrom": {"backup": "nightly"}},
        "status": {"conditions": [available | {"type": "Available"}] if available else []},
    }
    claim = {"metadata": {"name": "data-c-etcd-0-0", "creationTimestamp": f"{claim_year}-01-01T00:00:00Z"}}
    assert has_accepted_volumes(cr, [claim]) is expected

"""Whether a store's deletion policy covers the volumes that it has found."""

import json

import pytest

from plugins.filter.store_record import has_accepted_volumes

LABELS = {f"app.kubernetes.io/{part}": "c" for part in ("name", "instance", "component")}
CREATED = "2026-01-01T00:00:00Z"


@pytest.mark.parametrize("available", ["True", "False", "Unknown"])
@pytest.mark.parametrize(
    ("record", "has_run", "expected"),
    [
        ({"id": "earlier", "origin": {"asked": "the backup nightly"}}, True, True),
        ({"id": "earlier", "origin": {"asked": "the backup nightly"}}, False, False),
        ({"id": "earlier", "origin": {"asked": "the backup weekly"}}, True, False),
        ({"id": "earlier"}, True, False),
        ({"id": "earlier", "of": "EtcdCluster/n/cloned"}, False, False),
        ({"id": "this", "origin": {"asked": "the backup weekly"}}, False, True),
        (None, False, False),
    ],
)
def test_the_policy_covers_an_earlier_clusters_pvcs_once_this_one_ran_on_them(record, has_run, expected, available):
    cr = {
        "kind": "EtcdCluster",
        "metadata": {"namespace": "n", "name": "c", "uid": "this", "creationTimestamp": CREATED},
        "spec": {"restoreFrom": {"backup": "nightly"}},
        "status": {"formed": has_run, "conditions": [{"type": "Available", "status": available}]},
    }
    annotations = record and {"rolecall.dev/record": json.dumps({"of": "EtcdCluster/n/c", "created": CREATED} | record)}
    metadata = {
        "name": "data-c-etcd-0-0",
        "creationTimestamp": CREATED,
        "labels": LABELS,
        "annotations": annotations or {},
    }
    assert has_accepted_volumes(cr, [{"metadata": metadata}], []) is expected

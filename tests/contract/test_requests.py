"""A restart or a failover that an annotation asks for is carried out once, and loses no write."""

import uuid

import pytest

from tests.support.cluster import condition
from tests.support.waiting import eventually

pytestmark = pytest.mark.contract


def ask(store, name, value):
    """Sets the annotation with kubectl, and returns the final answer."""
    store.namespace.kubectl("annotate", "--overwrite", store.resource, f"rolecall.dev/{name}={value}")

    def answer():
        found = store.status().get("requests", {}).get(name, {})
        assert found.get("request") == value and found["phase"] != "Running", store.status()
        return found

    return eventually(answer, timeout=600)


def run_again(store):
    """Drops the status, as a backup tool would, and waits until a whole run has written it again."""
    store.namespace.kubectl(
        "patch", store.resource, "--subresource=status", "--type=json", "-p", '[{"op":"remove","path":"/status"}]'
    )
    store.namespace.kubectl("annotate", "--overwrite", store.resource, f"rolecall.dev/reconcile={uuid.uuid4()}")
    return store.wait_for()["status"]


@pytest.mark.slow
def test_each_request_is_carried_out_once(store, writing):
    store.start(**store.REDUNDANT).settle()
    assert ask(store, "failover", "elsewhere-0")["phase"] == "Refused"
    with writing(store):
        target = store.secondary()
        assert ask(store, "failover", f"{target}@1")["phase"] == "Completed"
        assert target in store.primaries()
        chosen = store.primaries()
        assert run_again(store)["requests"]["failover"]["phase"] == "Completed"
        assert store.primaries() == chosen and condition(store.wait_for(), "Ready")["reason"] == "Healthy"

        assert ask(store, "failover", "any@2")["phase"] == "Completed"
        assert len(store.primaries() - chosen) == len(chosen)

        before = store.uids("pods")
        assert ask(store, "restart", "1")["phase"] == "Completed"
        after = store.uids("pods")
    assert after.keys() == before.keys() and not set(after.values()) & set(before.values())
    assert run_again(store)["requests"]["restart"]["phase"] == "Completed"
    assert store.uids("pods") == after
    store.assert_holds(store.DATA)

    store.namespace.kubectl("annotate", store.resource, "rolecall.dev/restart-", "rolecall.dev/failover-")
    eventually(lambda: "requests" not in store.status())

"""A setting either takes effect, or the status says why it does not."""

import pytest

from tests.support.cluster import condition
from tests.support.waiting import eventually

pytestmark = pytest.mark.contract


def test_a_password_with_a_newline_works_as_typed_or_status_names_it(store):
    secret = {"apiVersion": "v1", "kind": "Secret", "stringData": {"password": "typed by hand\n"}}
    store.namespace.apply(secret | {"metadata": {"name": f"{store.name}-login"}})
    store.declare(auth={"enabled": True, "secretName": f"{store.name}-login"})
    ready = condition(store.wait_for("Reconciling", "False"), "Ready")
    eventually(lambda: store.accepts("typed by hand\n"))
    assert store.accepts("typed by hand") if ready["status"] == "True" else "newline" in ready["message"]
    assert not store.accepts("another")

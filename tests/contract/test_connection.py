"""The Secret NAME-connection is all that a client needs, through every rotation."""

import pytest

from tests.support.certificates import secret
from tests.support.cluster import condition
from tests.support.pods import BUSYBOX, admissible
from tests.support.waiting import eventually

pytestmark = pytest.mark.contract

NEW_PASSWORD = "n3w p@ss:/word%"


def connection(store):
    assert "binding" in store.status()
    return store.material(store.status()["binding"]["name"])


@pytest.mark.store_kit
def test_a_secret_of_the_user_is_left_alone_and_ours_follows_the_password(store):
    namespace, name = store.namespace, f"{store.name}-connection"
    namespace.apply(secret(name, mine="written by hand"))
    theirs = namespace.get(f"secret/{name}")
    ready = store.declare(deletionPolicy="Delete").wait_for()
    assert "binding" not in ready["status"] and condition(ready, "ConnectionSecret")["reason"] == "NameTaken"
    assert namespace.get(f"secret/{name}") == theirs

    namespace.kubectl("delete", "secret", name)
    first = eventually(lambda: connection(store))
    assert first["password"] == store.secret("auth", "password") and first["port"] == str(store.PORT)
    assert namespace.get(f"secret/{name}")["type"] == f"servicebinding.io/{first['type']}"
    assert not condition(namespace.get(store.resource), "ConnectionSecret")
    eventually(lambda: store.connects_with(first))

    # No server gets a new password while the spec is invalid, so clients must not get it either.
    store.edit(podTemplate={"spec": {"containers": [{"image": "unnamed"}]}})
    store.wait_for("Stalled", reason="InvalidSpec")
    namespace.patch(f"secret/{store.name}-auth", {"stringData": {"password": NEW_PASSWORD}})
    namespace.patch(f"secret/{name}", {"stringData": {"port": "1"}})
    eventually(lambda: connection(store)["port"] != "1")
    assert connection(store) == first

    store.edit(podTemplate=None)
    eventually(lambda: connection(store)["password"] == NEW_PASSWORD)
    assert store.connects_with(connection(store))


@pytest.mark.slow
def test_the_certificates_in_it_are_renewed_and_a_pod_gets_it_as_variables(store):
    store.declare(tls={"enabled": True, "duration": "60s"}).wait_for()
    first = connection(store)
    eventually(lambda: store.connects_with(first))

    container = {"name": "app", "image": BUSYBOX, "command": ["env"]}
    container["envFrom"] = [{"prefix": "DB_", "secretRef": {"name": f"{store.name}-connection"}}]
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": f"{store.name}-app"}}
    user = {} if store.namespace.cluster.strict else {"runAsUser": 1000}
    pod["spec"] = {"restartPolicy": "Never", "securityContext": user, "containers": [container]}
    store.namespace.apply(admissible(pod))
    eventually(lambda: f"DB_uri={first['uri']}\n" in store.namespace.kubectl("logs", f"{store.name}-app").stdout)

    store.namespace.kubectl("delete", "secret", f"{store.name}-{store.CA}")
    eventually(lambda: connection(store)["ca.crt"] != first["ca.crt"])
    eventually(lambda: store.connects_with(connection(store)))

"""The status of a cluster that has lost its quorum says how to recover. Following it to the letter must work."""

import re
import shlex

import pytest

from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


def lose_quorum(store):
    survivor, *lost = store.ids()
    store.delete_pods(*lost, volumes=True, grace=0)
    eventually(lambda: "Too few volumes" in store.message("Stalled", reason="QuorumLost"))
    return survivor, store.message("Stalled", reason="QuorumLost")


def test_with_auth_no_snapshot_is_advised_since_no_login_works(create_etcd):
    store = create_etcd("locked", auth={"enabled": True})
    survivor, message = lose_quorum(store)
    assert "snapshot save" not in message and f"keepOldVolumes: true, since the PVC data-{survivor}" in message
    login = "--user=root:" + store.material("locked-auth")["password"]
    save = ("exec", survivor, "--", "etcdctl", login, "snapshot", "save", "/var/lib/etcd/survivor.db")
    assert "deadline exceeded" in store.namespace.kubectl(*save, check=False).stderr
    store.remove()


def test_the_survivors_data_is_saved_and_restored_as_the_message_says(create_etcd):
    store = create_etcd("open")
    _, message = lose_quorum(store)
    assert "There is no completed EtcdBackup" in message

    command = re.search(r"`kubectl (.*?)`", message)[1]
    store.namespace.cluster.kubectl(*shlex.split(command))
    pvc, path = re.search(r"pvc.claimName: (\S+), path: (\S+)\)", message).groups()
    store.namespace.wait_for(store.restore(f"{store.name}-recovery", pvc={"claimName": pvc}, path=path))
    store.assert_whole()
    store.remove()

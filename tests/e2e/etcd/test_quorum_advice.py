"""The status of a cluster that has lost its quorum says how to recover. Following it to the letter must work."""

import re
import shlex

import pytest

from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("auth", [False, True], ids=["open", "auth"])
def test_the_survivors_data_is_saved_and_restored_as_the_message_says(create_etcd, auth):
    store = create_etcd("locked" if auth else "open", auth={"enabled": auth})
    _, *lost = store.ids()
    store.delete_pods(*lost, volumes=True, grace=0)
    eventually(lambda: "Too few volumes" in store.message("Stalled", reason="QuorumLost"))
    message = store.message("Stalled", reason="QuorumLost")
    assert "There is no completed EtcdBackup" in message

    command = re.search(r"`kubectl (.*?)`", message)[1]
    store.namespace.cluster.kubectl(*shlex.split(command))
    pvc, path = re.search(r"pvc.claimName: (\S+), path: (\S+)\)", message).groups()
    store.namespace.wait_for(store.restore(f"{store.name}-recovery", pvc={"claimName": pvc}, path=path))
    store.assert_whole()
    store.remove()

"""The sandbox provisions, expands, wipes and reclaims volumes."""

from tests.sandbox.driver import pod, pvc
from tests.support.waiting import eventually

UNPRIVILEGED = {"securityContext": {"runAsUser": 1234, "fsGroup": 2345}}


def test_a_volume_is_made_kept_wiped_and_reclaimed(sandbox):
    sandbox.apply(pvc("disk"))
    assert "no volume" in sandbox.run("volume", "wipe", "disk", status=1).stderr
    sandbox.apply(pod("writer", node="node-2", volume="disk", spec=UNPRIVILEGED))
    sandbox.wait_ready("writer")
    sandbox.in_pod("writer", "mkdir /data/folder; echo kept > /data/folder/file; touch /data/.hidden")
    sandbox.kubectl("delete", "pod", "writer")

    sandbox.apply(pod("reader", volume="disk", spec=UNPRIVILEGED))
    sandbox.wait_ready("reader")
    assert sandbox.get("pod", "reader")["spec"]["nodeName"] == "node-2"
    assert sandbox.in_pod("reader", "cat /data/folder/file") == "kept"

    assert "has no PVC disk" in sandbox.run("volume", "wipe", "disk", "-n", "kube-system", status=1).stderr
    sandbox.run("volume", "wipe", "disk")
    assert sandbox.in_pod("reader", "touch /data/new; ls -A /data") == "new"

    volume = sandbox.get("pvc", "disk")["spec"]["volumeName"]
    folder = sandbox.folder / "cluster/node-2/var/lib/volumes" / volume
    assert folder.is_dir()
    sandbox.kubectl("delete", "pod/reader", "pvc/disk")
    eventually(lambda: not sandbox.kubectl("get", "pv", volume, "--ignore-not-found").stdout)
    assert not folder.exists()


def test_an_unsupported_pvc_gets_an_event_with_the_reason(sandbox):
    sandbox.apply(pvc("shared", "ReadWriteMany"), pod("sharer", volume="shared"))
    eventually(lambda: "use ReadWriteOnce" in sandbox.kubectl("describe", "pvc", "shared").stdout)
    sandbox.kubectl("delete", "pod/sharer", "pvc/shared", "--wait=false")


def test_a_volume_expands_while_its_pod_runs(sandbox):
    sandbox.apply(pvc("growing"), pod("grower", volume="growing"))
    sandbox.wait_ready("grower")
    sandbox.in_pod("grower", "echo kept > /data/file")
    sandbox.kubectl("patch", "pvc", "growing", "-p", '{"spec": {"resources": {"requests": {"storage": "3Gi"}}}}')
    eventually(lambda: sandbox.get("pvc", "growing")["status"]["capacity"] == {"storage": "3Gi"})
    grown = sandbox.get("pvc", "growing")
    assert not grown["status"].get("conditions")
    assert sandbox.get("pv", grown["spec"]["volumeName"])["spec"]["capacity"] == {"storage": "3Gi"}
    assert sandbox.in_pod("grower", "cat /data/file") == "kept"
    sandbox.kubectl("delete", "pod/grower", "pvc/growing", "--wait=false")

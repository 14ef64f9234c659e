"""A user's own kind gets commands as docs/write-roles/commands.md says."""

import re

import pytest

from tests.support.cluster import ROOT
from tests.support.pods import BUSYBOX
from tests.support.project import applying, probe

pytestmark = pytest.mark.slow

POD = {
    "metadata": {
        "labels": {"app": "one"},
        "annotations": {"restart": "{{ cr.metadata.annotations['rolecall.dev/restart'] | default('') }}"},
    },
    "spec": {
        "terminationGracePeriodSeconds": 0,
        "containers": [{"name": "server", "image": BUSYBOX, "args": ["sleep", "900"]}],
    },
}
DEPLOYMENT = {
    "apiVersion": "apps/v1",
    "kind": "Deployment",
    "metadata": {"name": "one"},
    "spec": {"selector": {"matchLabels": {"app": "one"}}, "strategy": {"type": "Recreate"}, "template": POD},
}
OBSERVE = """- set_fact:
    rolled_out: "{{ found.status.observedGeneration | default(0) == found.metadata.generation
                    and found.status.updatedReplicas | default(0) == found.status.readyReplicas | default(-1) }}"
  vars: {found: "{{ lookup('kubernetes.core.k8s', api_version='apps/v1', kind='Deployment', namespace=ns, resource_name='one') }}"}
- rolecall.ops.report: {ready: "{{ rolled_out }}"}
"""


def test_the_tasks_in_the_manual_give_a_kind_a_shell_and_a_restart(namespace, operate):
    crd, *tasks = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/write-roles/commands.md").read_text(), re.DOTALL)
    operate(applying(DEPLOYMENT) + OBSERVE + "".join(tasks).replace("[psql]", "[sh]"))
    namespace.apply(probe())
    namespace.wait_for("probe/one")

    def run(command, *arguments):
        return namespace.rolecall(command, "probe/one", *arguments, input="", check=False)

    assert "declares: nothing" in run("restart").stderr
    namespace.kubectl("patch", "crd/probes.test.rolecall.dev", "--type=merge", "-p", crd)
    try:
        assert "has no `failover`" in run("failover").stderr
        before = run("shell", "--", "-c", "hostname; exit 7")
        assert before.returncode == 7 and before.stdout.startswith("one-")
        assert run("restart").returncode == 0
        assert run("shell", "--", "-c", "hostname").stdout not in ("", before.stdout)
    finally:
        namespace.kubectl("annotate", "crd/probes.test.rolecall.dev", "rolecall.dev/abilities-")
    assert "not a kind that rolecall operates" in namespace.rolecall("pause", "deployment/one", check=False).stderr

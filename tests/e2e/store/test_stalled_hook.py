"""The hook for becoming Stalled, when it is the loop that sets that condition because the runs fail."""

import pytest

from tests.support import hooks
from tests.support.project import probe
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

ROLE = """
- include_role: {name: rolecall.ops.store}
- rolecall.ops.report: {status: {reached: "{{ cr.metadata.generation }}"}}
- include_tasks: broken.yml
  when: cr.spec.broken
"""


def test_it_is_retried_until_it_passes_and_one_that_aborts_does_not_stop_the_role(namespace, project, operate):
    def calls():
        return hooks.calls(namespace, "probe/one", "after_stalled")

    def status():
        return namespace.get("probe/one")["status"]

    hooks.write(project.folder, "probe", ["after_stalled"])
    hooks.refuse(namespace, "after_stalled")
    project.write("roles/probe/tasks/broken.yml", "- no_such_module: {}")
    operator = operate(ROLE, hooks=["after_stalled"])
    namespace.apply(probe(broken=True))
    eventually(lambda: any(event["reason"] == "HookFailed" for event in namespace.events("probe/one")))
    hooks.refuse(namespace)
    assert [call["reason"] for call in eventually(calls)] == ["PlaybookError"]
    assert "becoming Stalled" in operator.started("one")
    operator.run_once_more("probe/one")
    assert len(calls()) == 1

    namespace.apply(probe(broken=False))
    namespace.wait_for("probe/one")
    hooks.refuse(namespace, "abort_after_stalled")
    namespace.apply(probe(broken=True))
    eventually(lambda: status().get("hooksResume", 0) > 0)
    namespace.apply(probe(broken=False))
    eventually(lambda: status()["reached"] == 4)
    assert len(calls()) == 1
    hooks.refuse(namespace)
    eventually(lambda: operator.run_once_more("probe/one") or len(calls()) > 1, 200, interval=10)

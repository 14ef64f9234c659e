"""What `rolecall publish` refuses before it sends anything. The cluster is a stub that records what it gets."""

import asyncio
import types

import pytest
from typer.testing import CliRunner

from rolecall import bundle, cli
from rolecall.cli import cluster, common
from rolecall.overlay import sources
from rolecall_tools.model_check import checking
from tests.support.overlay import record, write

MAIN = "roles/etcd_cluster/tasks/main.yml"
RUNBOOK = (bundle.ROOT / MAIN).read_text()


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Publishes a runbook, and returns the output and the files that were sent."""
    sent = {}

    async def get(_):
        return None

    async def save(_, manifest, exists):
        sent.update(sources.tree_in(manifest))

    def run(_, __, work):
        with common.explained_errors():
            return asyncio.run(work(types.SimpleNamespace(get=get, save=save)))

    def publish(runbook, *flags):
        folder = record(write(tmp_path, {MAIN: runbook}))
        arguments = ["publish", str(folder), "--to=roles", "--namespace=ns", "--timeout=0s", *flags]
        result = CliRunner().invoke(cli.app, arguments, catch_exceptions=False)
        assert result.exit_code == (0 if sent else 1)
        return result.output, sent

    monkeypatch.setattr(cluster, "run", run)
    for model in checking.models().values():
        monkeypatch.setattr(model, "depth", 1)
    return publish


def test_an_unsafe_runbook_is_sent_only_with_skip_check(publish):
    delete = "{state: absent, kind: PersistentVolumeClaim, namespace: a, name: 'data-{{ item.name }}'}"
    pods = "{state: absent, kind: Pod, namespace: a, name: '{{ item.name }}'}"
    tasks = "".join(f"- {{kubernetes.core.k8s: {each}, loop: '{{{{ etcd.members }}}}'}}\n" for each in (delete, pods))
    output, sent = publish(RUNBOOK + tasks)
    assert "etcd_cluster is not safe" in output and "--skip-check" in output and not sent
    assert MAIN in publish(RUNBOOK + tasks, "--skip-check")[1]


def test_a_runbook_that_never_reaches_the_spec_is_sent_with_a_warning(publish):
    hold = "- rolecall.ops.hold: {step: roll_member, reason: Never, message: Never.}\n"
    output, sent = publish(RUNBOOK.replace("---\n", f"---\n{hold}", 1))
    assert "Warning: etcd_cluster does not always reach the spec" in output and MAIN in sent


def test_conflict_markers_are_never_sent(publish):
    output, sent = publish(f"<<<<<<< yours\n{RUNBOOK}", "--skip-check")
    assert f"{MAIN}:1 has a merge conflict" in output and not sent


def test_what_the_check_does_not_cover_is_printed(publish):
    output, sent = publish(RUNBOOK.replace(" and etcd.spec_is_usable", ""))
    assert "Not covered:\n" in output and "removed condition `etcd.spec_is_usable`" in output and MAIN in sent


def test_an_edit_that_cannot_be_checked_is_sent_only_with_skip_check(publish, tmp_path):
    write(tmp_path, {"roles/store/tasks/begin_step.yml": "- set_fact: {store_step_allowed: true}"})
    output, sent = publish(RUNBOOK)
    assert "cannot be checked" in output and not sent
    assert MAIN in publish(RUNBOOK, "--skip-check")[1]

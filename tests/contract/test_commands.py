"""The commands for a store, run by a person who has the role `edit` in one namespace and nothing else."""

import json
import tarfile
import uuid

import pytest

from tests.support.waiting import eventually

pytestmark = pytest.mark.contract


class Person:
    def __init__(self, store, role, folder):
        self.store, account = store, f"{role}-{uuid.uuid4().hex[:6]}"
        namespace = store.namespace
        self.flags = f"--kubeconfig={namespace.kubeconfig_of(account, folder)}", store.resource
        who = f"--serviceaccount={namespace.name}:{account}"
        namespace.kubectl("create", "rolebinding", account, f"--clusterrole={role}", who)

    def run(self, command, *arguments, input="", **options):
        return self.store.namespace.rolecall(command, *self.flags, *arguments, input=input, **options)

    def fails(self, *arguments, **options):
        """Returns the error of a command that must fail."""
        result = self.run(*arguments, check=False, **options)
        assert result.returncode != 0 and "Traceback" not in result.stderr, result
        return result.stderr

    def report(self, path):
        """Returns the text of each file in the archive."""
        self.run("report", "-o", path)
        with tarfile.open(path) as archive:
            return {each.name.partition("/")[2]: archive.extractfile(each).read().decode() for each in archive}


@pytest.fixture
def editor(store, tmp_path):
    return Person(store, "edit", tmp_path)


def test_shell_pause_and_report(store, editor, tmp_path):
    namespace, pod = store.start(deletionPolicy="Delete").namespace, f"{store.name}-{store.FIRST_POD}"
    viewer, password = Person(store, "view", tmp_path), store.secret("auth", "password")
    pods = store.uids("pods")
    editor.run("shell", "--", *store.shell_write("typed", "two words; $HOME"))
    store.assert_holds({"typed": "two words; $HOME"})
    assert "value 7" in editor.run("shell", input=store.shell_input("key:7")).stdout
    eventually(lambda: store.uids("pods") == pods)

    assert "forbidden" in viewer.fails("pause")
    assert "is not paused" in editor.run("resume").stdout
    editor.run("pause")
    assert "rolecall resume" in editor.fails("restart")
    assert "Resumed" in editor.run("resume").stdout
    assert "only copy" in editor.fails("failover")

    namespace.kubectl("annotate", f"pod/{pod}", f"note=I logged in with {password} today")
    for files in (editor.report(tmp_path / "whole.tar.gz"), partial := viewer.report(tmp_path / "partial.tar.gz")):
        assert files[f"logs/{pod}/server.log"] and "FailoverRefused" in files["events.yaml"]
        assert f"objects/persistentvolumeclaim/data-{pod}.yaml" in files
        assert any(name.startswith("runs/") for name in files) and "kubernetes: v1." in files["versions.yaml"]
        assert "I logged in with ******** today" in files[f"objects/pod/{pod}.yaml"]
        assert password not in json.dumps(files) and "PRIVATE KEY" not in json.dumps(files)
    assert "You may not read these Secrets" in partial["missing.txt"]


@pytest.mark.slow
def test_failover_and_restart(store, editor, writing):
    store.start(**store.REDUNDANT).settle()
    assert editor.fails("shell", "--", "no-such-command")
    assert (
        "value 7" in editor.run("shell", "--pod", f"pod/{store.secondary()}", "--", *store.shell_read("key:7")).stdout
    )
    assert "not a pod that can lead" in editor.fails("failover", "--to", "elsewhere-0")
    with writing(store):
        target = store.secondary()
        editor.run("failover", "--to", target)
        assert target in (chosen := store.primaries())
        editor.run("failover")
        assert not store.primaries() & chosen

        before = store.uids("pods")
        editor.run("restart")
        after = store.uids("pods")
        assert store.is_ready()
    assert after.keys() == before.keys() and not set(after.values()) & set(before.values())
    store.assert_holds(store.DATA)


@pytest.mark.slow
def test_backup_and_restore(store, editor):
    store.start()
    assert "no completed" in editor.fails("restore")
    editor.run("backup", "--name", first := f"{store.name}-first")
    store.write({"second": "1"})
    editor.run("backup")
    store.write({"third": "1"})

    assert "Nothing was restored" in editor.fails("restore", input="\nyes\n")
    assert "needs --backup" in editor.fails("restore", "--yes")
    store.assert_holds({"third": "1"})
    shown = editor.run("restore", input=f"\n{store.name}\n").stdout
    assert first in shown and "will be lost" in shown
    store.assert_holds(store.DATA | {"second": "1", "third": None})
    editor.run("restore", "--backup", first, "--yes")
    store.assert_holds(store.DATA | {"second": None})

    store.namespace.kubectl("delete", store.BACKUP, first)
    assert "No backup was taken" in editor.fails("backup", "--name", first)

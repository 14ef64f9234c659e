"""The commands of docs/operate/change-a-runbook.md, run in one shell from the installed wheel."""

import contextlib
import os
import re
import shlex
import signal
import subprocess

import pytest

from tests.support import wheel
from tests.support.cluster import ROOT

pytestmark = pytest.mark.slow

PAGE = (ROOT / "docs/operate/change-a-runbook.md").read_text()
MAIN = "roles/etcd_cluster/tasks/main.yml"


def script(folder, collection):
    """The page's shell blocks, with a command for what it asks in words: the edit, and installing a new release."""
    lines = ["trap 'echo \"EXIT $?: $BASH_COMMAND\"' ERR"]
    for section in PAGE.split("\n## ")[1:]:
        title = section.partition("\n")[0]
        lines.append(f'echo "== {title} at $SECONDS"')
        if title == "After an upgrade":
            lines.append(f"echo '# From a newer release.' >> {collection / MAIN}")
        for language, text in re.findall(r"```(sh|yaml)\n(.*?)```", section, re.DOTALL):
            if language == "yaml":
                assert len(text.splitlines()) <= 10
                (folder / "rule.yml").write_text(text)
                below = re.search(r"above the task `(.*?)`", section)[1]
                text = shlex.join(["sed", "-i", f"/^- name: {below}$/e cat {folder / 'rule.yml'}", MAIN])
            lines.append(text)
    return "\n".join([*lines, "kubectl delete -f ../store.yaml; rolecall publish --withdraw; kill $!; wait"])


def test_the_freeze_rule_is_published_and_holds(cluster, tmp_path):
    installed = wheel.install(tmp_path)
    environment = cluster.environment | {"PATH": f"{installed.bin}{os.pathsep}{cluster.environment['PATH']}"}
    with (tmp_path / "output").open("w") as out:
        command = ["bash", "-c", script(tmp_path, installed.collection)]
        shell = subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=out, stderr=out, start_new_session=True)
    try:
        shell.wait(1500)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
        output = (tmp_path / "output").read_text()
        print(output)
    sections = re.findall(r"(?ms)^== (.*?) at (\d+)$(.*?)(?=^== |\Z)", output)
    began, said = {title: int(at) for title, at, _ in sections}, {title: text for title, _, text in sections}

    assert re.findall("EXIT .*", output) == ["EXIT 3: rolecall status etcdcluster/store"]
    print(f"FIGURES {began['Lift the freeze'] - began['Copy the runbook']} s from the copy to the freeze in status")
    assert len(re.findall(r"(?m)^\+[^+]", said["Check it"].partition("configmap/freeze")[0])) == 6
    assert "ChangeFreeze" in said["Check it"].partition("configmap/freeze")[2] and "successful=5" in said["Check it"]
    assert "All resources now run revision" in said["Publish it"] and "ChangeFreeze" in said["Publish it"]
    assert all(f"store-etcd-{number}" in said["Publish it"] for number in range(3))
    assert f"merged    {MAIN}" in said["After an upgrade"]
    merged = (tmp_path / "runbooks" / MAIN).read_text()
    assert "ChangeFreeze" in merged and "From a newer release" in merged
    assert "Traceback" not in output + (tmp_path / "operator.log").read_text()

"""The commands of docs/start/tutorial.md, run in one shell."""

import os
import re
import signal
import subprocess

from tests.support.cluster import ROOT


def follow(folder, environment):
    """Runs the tutorial in `folder`, checks the output that it promises, and returns the project's folder."""
    page = (ROOT / "docs/start/tutorial.md").read_text()
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    with (folder / "output").open("w") as out:
        command = ["bash", "-c", f"trap 'echo \"EXIT $?: $BASH_COMMAND\"' ERR\n{script}"]
        shell = subprocess.Popen(command, cwd=folder, env=environment, stdout=out, stderr=out, start_new_session=True)
    try:
        shell.wait(900)
    except subprocess.TimeoutExpired:
        os.killpg(shell.pid, signal.SIGKILL)
    output = (folder / "output").read_text()
    print(output)
    assert re.findall("EXIT .*", output) == ["EXIT 3: rolecall status sessioncache/sessioncache-sample"]
    assert f"maxmemory\n{32 * 2**20}" in output and "sessioncache-sample.default.svc:6379" in output
    assert re.search(r"^ +\+ +- 128mb$", output, re.MULTILINE)
    assert re.search("changed .* Keep it, unless", output)  # although the task has no_log
    place = re.search(r"`(roles/\S+:\d+)`", page)[1]
    assert f"Task 'Start Redis' ({place}) failed" in output and f"Start Redis  {place}" in output
    assert "Traceback" not in output + (folder / "caches/operator.log").read_text()
    return folder / "caches"

"""The commands of docs/start/tutorial.md, run in one shell."""

import os
import re
import signal
import subprocess

from tests.support.cluster import ROOT


def follow(folder, environment):
    """Checks what the page promises, and returns the project's folder."""
    page = (ROOT / "docs/start/tutorial.md").read_text()
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    with (folder / "said").open("w") as out:
        command = ["bash", "-c", f"trap 'echo \"EXIT $?: $BASH_COMMAND\"' ERR\n{script}"]
        shell = subprocess.Popen(command, cwd=folder, env=environment, stdout=out, stderr=out, start_new_session=True)
    try:
        shell.wait(900)
    except subprocess.TimeoutExpired:
        os.killpg(shell.pid, signal.SIGKILL)
    said = (folder / "said").read_text()
    print(said)
    assert re.findall("EXIT .*", said) == ["EXIT 3: rolecall status sessioncache/sessioncache-sample"]
    assert f"maxmemory\n{32 * 2**20}" in said and "sessioncache-sample.default.svc:6379" in said
    assert re.search(r"^ +\+ +- 128mb$", said, re.MULTILINE)
    assert re.search("changed .* Keep it, unless", said)  # though it is under no_log
    place = re.search(r"`(roles/\S+:\d+)`", page)[1]
    assert f"Task 'Start Redis' ({place}) failed" in said and f"Start Redis  {place}" in said
    assert "Traceback" not in said + (folder / "caches/operator.log").read_text()
    return folder / "caches"

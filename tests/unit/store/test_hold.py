"""The task rolecall.ops.hold refuses a name that would hold nothing."""

import subprocess
import sys
from pathlib import Path

import yaml

from tests.support.cluster import ROOT


def test_a_hold_must_name_a_step_that_begins_under_that_name(tmp_path):
    steps = tmp_path / "roles/db/tasks/steps"
    steps.mkdir(parents=True)
    original = (ROOT / "roles/etcd_cluster/tasks/steps/roll_member.yml").read_text()
    for name, text in {"roll_member": original, "copied": original, "bare": "- ansible.builtin.ping:"}.items():
        (steps / f"{name}.yml").write_text(text)
    hold = {"step": "{{ item }}", "reason": "Freeze", "message": "No."}
    task = {"rolecall.ops.hold": hold, "loop": ["roll_member", "copied", "bare", "typo"]}
    (steps.parent / "main.yml").write_text(yaml.safe_dump([task]))
    (tmp_path / "play.yml").write_text("- {hosts: localhost, gather_facts: false, roles: [db]}")
    command = [Path(sys.executable).with_name("ansible-playbook"), "play.yml"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, stdin=subprocess.DEVNULL).stdout
    assert "ok: [localhost] => (item=roll_member)" in output
    assert "copied.yml cannot be held" in output and "bare.yml cannot be held" in output
    assert "there is no file tasks/steps/typo.yml. The steps are: bare, copied, roll_member" in output

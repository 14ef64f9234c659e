"""The image's dnf wrapper, with a fake apt-get and python3 that print their arguments."""

import subprocess

from tests.support.cluster import ROOT


def test_python_libraries_go_to_the_python_that_ansible_runs_on(tmp_path):
    for name in ("apt-get", "python3"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@"\n')
        (tmp_path / name).chmod(0o755)
    wanted = ["postgresql", "python3.12-psycopg2", "python3-passlib", "python3-devel", "python3.12"]
    command = [ROOT / "deploy/image/usr/local/bin/dnf", "-y", "install", *wanted]
    assert subprocess.check_output(command, env={"PATH": str(tmp_path)}, text=True).splitlines()[1:] == [
        "apt-get install -y --no-install-recommends postgresql-client",
        "python3 -m pip install --no-cache-dir psycopg2-binary passlib",
    ]

"""Builds the wheel, and installs it as a user would."""

import os
import site
import sys
from pathlib import Path
from typing import NamedTuple

from tests.support.cluster import ROOT, run


class Installed(NamedTuple):
    wheel: Path
    bin: Path
    collection: Path  # rolecall.ops


def install(folder):
    run([sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={folder}"], cwd=ROOT)
    (wheel,) = folder.glob("*.whl")
    # The new venv uses this one's dependencies. Python does not follow this one's .pth link to the checkout.
    run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"])
    python = folder / "venv/bin/python"
    run([sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel])
    (packages,) = folder.glob("venv/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(os.linesep.join(site.getsitepackages()))
    # Their scripts must run on the new Python too, or a scenario would call the checkout's rolecall.
    scripts = Path(sys.executable).parent
    for script in (scripts / "molecule", *scripts.glob("ansible*")):
        python.with_name(script.name).write_text(f"#!{python}\n{script.read_text()}")
        python.with_name(script.name).chmod(0o755)
    return Installed(wheel, python.parent, packages / "ansible_collections/rolecall/ops")

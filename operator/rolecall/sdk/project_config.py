"""Operator SDK runs Ansible outside the project's folder, so an ansible.cfg beside watches.yaml has no effect."""

import logging
import os
from pathlib import Path

from rolecall.config import ansible_config
from rolecall.engine import workspace

log = logging.getLogger(__name__)


def pass_over(project: Path) -> None:
    """Makes Ansible ignore the project's ansible.cfg. Its authors use it locally, and never ran the operator on it."""
    own = project / "ansible.cfg"
    if own.exists() and not os.environ.get("ANSIBLE_CONFIG"):
        others = (Path(place).expanduser() for place in ansible_config.OUTSIDE_THE_PROJECT)
        os.environ["ANSIBLE_CONFIG"] = str(next(filter(Path.exists, others), workspace.NO_SETTINGS))
        log.info("%s is not read, as under Operator SDK. To use it, set ANSIBLE_CONFIG to it.", own)

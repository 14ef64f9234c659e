"""Settings from the ansible.cfg that a project's runs will read."""

import configparser
import os
from pathlib import Path

OUTSIDE_THE_PROJECT = ("~/.ansible.cfg", "/etc/ansible/ansible.cfg")


def folders(project: Path, setting: str) -> list[str]:
    """The folders in a path setting, from the first ansible.cfg that exists."""
    places = (os.environ.get("ANSIBLE_CONFIG"), project / "ansible.cfg", *OUTSIDE_THE_PROJECT)
    for file in (Path(place).expanduser() for place in places if place):
        settings = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";",), strict=False)
        if settings.read(file):
            named = filter(None, settings.get("defaults", setting, fallback="").split(":"))
            return [str(file.parent / Path(folder.strip()).expanduser()) for folder in named]
    return []


def collections_path(project: Path) -> list[str]:
    given = [folder for folder in os.environ.get("ANSIBLE_COLLECTIONS_PATH", "").split(":") if folder]
    return given or folders(project, "collections_path") or ["~/.ansible/collections", "/usr/share/ansible/collections"]

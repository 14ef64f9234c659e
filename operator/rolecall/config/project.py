"""Reads rolecall.yaml, where `rolecall init` stores a project's name and domain."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from rolecall import bundle
from rolecall.errors import UsageError
from rolecall.util import safe_yaml

FILE = "rolecall.yaml"
IN_THE_IMAGE = Path("/opt/ansible")


@dataclass(frozen=True)
class Project:
    name: str
    domain: str


def read(folder: Path) -> Project | None:
    try:
        settings = safe_yaml.load((folder / FILE).read_bytes())
        return Project(str(settings["name"]), str(settings["domain"]))
    except FileNotFoundError:
        return None
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        raise UsageError(f"{folder / FILE} needs the two lines `name: NAME` and `domain: DOMAIN`.") from None


def name_of(folder: Path) -> str:
    if folder.resolve() in (bundle.ROOT, IN_THE_IMAGE) and not (folder / FILE).exists():
        return "rolecall"
    found = read(folder)
    return (
        found.name if found else re.sub("[^a-z0-9]+", "-", folder.resolve().name.lower())[:40].strip("-") or "operator"
    )

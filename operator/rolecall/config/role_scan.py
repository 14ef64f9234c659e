"""Searches the text of an Operator SDK project's roles for behaviour that the operator must not break.

For example, many of these roles store state in status and read it back in a later run.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rolecall.util.mask import WHOLE_MASK

_READ = re.compile(r"""\bstatus(?:['"]\])?(?: ?\| ?d(?:efault)?\(\{\}\)\))?(?:\.get\(['"]|\.|\[['"])(\w+)""")
DISPLAY_ONLY_FIELDS = {"conditions", "message"}


@dataclass(frozen=True)
class RoleScan:
    observes_generation: bool = False  # the roles would mistake our `observedGeneration` for their own
    status_reads: frozenset[str] = frozenset()  # the top-level status fields that the roles read
    ansible_names: frozenset[str] = frozenset()  # the `ansible_*` variables that the roles mention
    has_own_mask: bool = False  # the roles contain `********`, so one in status may be theirs


def of(content: Path, project: Path) -> RoleScan:
    """Scans `content`, which is the path of a role or a playbook."""
    text = "\n".join(file.read_text(errors="replace") for file in _files(content, project) if os.access(file, os.R_OK))
    reads, names = frozenset(_READ.findall(text)) - DISPLAY_ONLY_FIELDS, frozenset(re.findall(r"\bansible_\w+", text))
    return RoleScan("observedGeneration" in text, reads, names, bool(WHOLE_MASK.search(text)))


def _files(content: Path, project: Path) -> Iterator[Path]:
    """The content's YAML files and templates, and those of neighbouring roles and tasks, which it may include."""
    folders = [project / "roles"]
    if content.is_file():
        folders += [content.parent / "roles", content.parent / "tasks"]
        yield from filter(Path.is_file, content.parent.glob("*.y*ml"))
    else:
        folders.append(content.parent if content.parent.name == "roles" else content)
    for folder in dict.fromkeys(folders):
        yield from (file for file in folder.rglob("*") if file.suffix in (".yml", ".yaml", ".j2") and file.is_file())

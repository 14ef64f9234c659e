"""What the roles of an Operator SDK project rely on, as far as their text shows. Many keep a record in status."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rolecall.util.mask import WHOLE_MASK

_READ = re.compile(r"""\bstatus(?:['"]\])?(?: ?\| ?d(?:efault)?\(\{\}\)\))?(?:\.get\(['"]|\.|\[['"])(\w+)""")
FOR_PEOPLE = {"conditions", "message"}


@dataclass(frozen=True)
class RoleText:
    observes_generation: bool = False  # then they would take our `observedGeneration` for work that is done
    status_reads: frozenset[str] = frozenset()  # the top-level fields whose values they may act on
    ansible_names: frozenset[str] = frozenset()  # the variables that start like Ansible's own
    has_own_mask: bool = False  # then that may be theirs in status too


def of(content: Path, project: Path) -> RoleText:
    """`content` is a role or a playbook."""
    text = "\n".join(file.read_text(errors="replace") for file in _files(content, project) if os.access(file, os.R_OK))
    reads, names = frozenset(_READ.findall(text)) - FOR_PEOPLE, frozenset(re.findall(r"\bansible_\w+", text))
    return RoleText("observedGeneration" in text, reads, names, bool(WHOLE_MASK.search(text)))


def _files(content: Path, project: Path) -> Iterator[Path]:
    """Its YAML and templates, and those of the roles and tasks beside it, which it may include."""
    folders = [project / "roles"]
    if content.is_file():
        folders += [content.parent / "roles", content.parent / "tasks"]
        yield from filter(Path.is_file, content.parent.glob("*.y*ml"))
    else:
        folders.append(content.parent if content.parent.name == "roles" else content)
    for folder in dict.fromkeys(folders):
        yield from (file for file in folder.rglob("*") if file.suffix in (".yml", ".yaml", ".j2") and file.is_file())

"""Renders templates, and adds files to a project: all of them or none, and never over one that exists."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import yaml

from rolecall.errors import UsageError
from rolecall.util import safe_yaml

# With other brackets, since what is rendered is full of Ansible's Jinja.
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    variable_start_string="<<",
    variable_end_string=">>",
    block_start_string="<%",
    block_end_string="%>",
    comment_start_string="<#",
    comment_end_string="#>",
    trim_blocks=True,
    keep_trailing_newline=True,
    undefined=jinja2.StrictUndefined,
)


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)  # as linters want lists


def as_yaml(data: object) -> str:
    return yaml.dump(
        json.loads(json.dumps(data)), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30
    ).rstrip()


def render(template: str, **values: Any) -> bytes:
    return _TEMPLATES.get_template(f"{template}.j2").render(as_yaml=as_yaml, **values).encode()


@dataclass
class Additions:
    folder: Path
    files: dict[str, bytes] = field(default_factory=dict)
    extended: dict[str, bytes] = field(default_factory=dict)  # what goes at the end of a file that exists
    notes: list[str] = field(default_factory=list)

    def extend_list(self, name: str, lines: str, key: str | None = None) -> None:
        """Adds an item to the list that the file ends with. If that is not how the file reads, the user is asked to."""
        file = self.folder / name
        try:
            old = file.read_bytes()
            indent = re.findall(r"(?m)^( *)- ", old.decode("utf-8-sig"))
            item = "".join(
                f"{min(indent, default='')}{line}" if line.strip() else line for line in lines.splitlines(True)
            )
            more = ("" if old.endswith(b"\n") or not old else "\n") + item
            more = more.replace("\n", "\r\n") if b"\r\n" in old else more
            before, after = (safe_yaml.load(text) for text in (old, old + more.encode()))
            expected = [*((before[key] if key else before) or []), *yaml.safe_load(lines)]
            if after == ({**before, key: expected} if key else expected):
                self.extended[name] = more.encode()
                return
        except (OSError, ValueError, TypeError, KeyError, yaml.YAMLError):
            pass
        self.notes.append(f"Add this to {f'`{key}` in ' if key else ''}{name} yourself:\n{lines.strip()}")

    def write(self) -> Mapping[str, list[str]]:
        blocked = [name for name in self.files if self._is_taken(self.folder / name)]
        if blocked:
            more = f" and {len(blocked) - 3} more" if len(blocked) > 3 else ""
            raise UsageError(
                f"Nothing was written, since these exist: {', '.join(blocked[:3])}{more}. Move them away first."
            )
        try:
            for name, content in {**self.files, **self.extended}.items():
                file = self.folder / name
                file.parent.mkdir(parents=True, exist_ok=True)
                with file.open("ab" if name in self.extended else "xb") as stream:
                    stream.write(content)
                if content.startswith(b"#!"):
                    file.chmod(0o755)
        except OSError as error:
            raise UsageError(f"Cannot write {error.filename}: {error.strerror}.") from None
        return {"created": list(self.files), "extended": list(self.extended), "notes": self.notes}

    def _is_taken(self, file: Path) -> bool:
        return file.exists() or file.is_symlink() or any(parent.is_file() for parent in file.parents)

"""Renders templates, and adds files to a project. If any of them exists already, it writes none."""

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

# The delimiters are not the usual ones, because the generated files contain Ansible's own Jinja.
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
        super().increase_indent(flow, False)  # indent list items, as yamllint expects


def as_yaml(data: object) -> str:
    return yaml.dump(
        json.loads(json.dumps(data)), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30
    ).rstrip()


def render(template: str, **values: Any) -> bytes:
    return _TEMPLATES.get_template(f"{template}.j2").render(as_yaml=as_yaml, **values).encode()


@dataclass
class Additions:
    """The changes to a project, collected first and then written together."""

    folder: Path
    files: dict[str, bytes] = field(default_factory=dict)
    extended: dict[str, bytes] = field(default_factory=dict)  # text to append to existing files
    notes: list[str] = field(default_factory=list)

    def extend_list(self, name: str, lines: str, key: str | None = None) -> None:
        """Appends items to the YAML list at the end of a file, keeping its formatting.

        If the result would not parse as expected, it adds a note that asks the user to do it.
        """
        file = self.folder / name
        try:
            old = file.read_bytes()
            indent = re.findall(r"(?m)^( *)- ", old.decode("utf-8-sig"))
            item = "".join(
                f"{min(indent, default='')}{line}" if line.strip() else line for line in lines.splitlines(True)
            )
            addition = ("" if old.endswith(b"\n") or not old else "\n") + item
            addition = addition.replace("\n", "\r\n") if b"\r\n" in old else addition
            before, after = (safe_yaml.load(text) for text in (old, old + addition.encode()))
            expected = [*((before[key] if key else before) or []), *yaml.safe_load(lines)]
            if after == ({**before, key: expected} if key else expected):
                self.extended[name] = addition.encode()
                return
        except (OSError, ValueError, TypeError, KeyError, yaml.YAMLError):
            pass
        self.notes.append(f"Add this to {f'`{key}` in ' if key else ''}{name} yourself:\n{lines.strip()}")

    def write(self) -> Mapping[str, list[str]]:
        blocked = [name for name in self.files if self._is_taken(self.folder / name)]
        if blocked:
            more = f" and {len(blocked) - 3} more" if len(blocked) > 3 else ""
            raise UsageError(
                f"Nothing was written. These files exist: {', '.join(blocked[:3])}{more}. Move them away first."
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

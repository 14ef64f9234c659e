"""Reads what a project's image build installs: requirements.yml, and `ansible-galaxy install` in its Dockerfile."""

import contextlib
import re
import tarfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from rolecall.errors import UsageError
from rolecall.galaxy import installed, versions, yaml_nodes

FILE = "requirements.yml"
_FILES = (FILE, "requirements.yaml")
_DOCKERFILES = ("Dockerfile", "Containerfile", "build/Dockerfile")
_NAME = r"[A-Za-z_]\w*\.[A-Za-z_]\w*"
_TYPES = ("galaxy", "git", "url", "file", "dir", "subdirs")
_EXAMPLE = "such as `- name: community.general`"


@dataclass(frozen=True)
class Requirement:
    name: str  # empty if the source does not show the collection's name
    version: str
    place: str
    source: str = ""
    dependencies: Mapping[str, str] = field(default_factory=dict)  # known only for a local source


@dataclass
class Requirements:
    collections: list[Requirement] = field(default_factory=list)
    roles: set[str] = field(default_factory=set)
    file: str = FILE


def builds_an_image(project: Path) -> bool:
    return any((project / name).is_file() for name in (*_FILES, *_DOCKERFILES))


def of(project: Path) -> Requirements:
    files = [project / name for name in _FILES if (project / name).is_file()]
    found = Requirements(file=files[0].name if files else FILE)
    for word, place in _installed_by_dockerfile(project):
        name, _, version = word.partition(":")
        if word.endswith((".yml", ".yaml")):
            files.append(project / _source_of(word.removeprefix("--requirements-file="), project))
        elif re.fullmatch(_NAME, name):
            found.collections.append(Requirement(name, version, place))
    for file in filter(Path.is_file, dict.fromkeys(files)):
        _read(file, project, found)
    return found


def dockerfile_mentions(project: Path, word: str) -> bool:
    return any(re.search(rf"\b{word}\b", text) for _, text in _dockerfiles(project))


def _dockerfiles(project: Path) -> Iterator[tuple[Path, str]]:
    for file in filter(Path.is_file, (project / name for name in _DOCKERFILES)):
        yield file, re.sub(r"(?m)^[ \t]*#.*", "", file.read_text(encoding="utf-8-sig", errors="replace"))


def _source_of(path: str, project: Path) -> Path:
    """The project file that the Dockerfile copies to this path in the image."""
    wanted = _from_home(path)
    for _, text in _dockerfiles(project):
        for *sources, target in map(str.split, re.findall(r"(?m)^\s*(?:COPY|ADD) +(\S.*)", text)):
            for source in map(Path, sources):
                if (project / source).is_file() and wanted in (_from_home(target), _from_home(target) / source.name):
                    return source
    return wanted


def _from_home(path: str) -> Path:
    return Path(re.sub(r"^(\$\{?HOME}?|~|/opt/ansible)(/|$)", "", path))


def _installed_by_dockerfile(project: Path) -> Iterator[tuple[str, str]]:
    for file, text in _dockerfiles(project):
        for command in re.finditer(r"ansible-galaxy +(?:collection +)?install((?:\\\n|[^&;|\n])*)", text):
            line = text.count("\n", 0, command.start()) + 1
            yield from ((word.strip("'\""), f"{yaml_nodes.display_path(file)}:{line}") for word in command[1].split())


def _read(file: Path, project: Path, found: Requirements) -> None:
    def refuse(node: yaml.Node, fix: str) -> UsageError:
        return UsageError(f"{yaml_nodes.display_path(file)}:{yaml_nodes.line(node)}: {fix}.")

    root = yaml_nodes.read(file)
    if isinstance(root, yaml.ScalarNode):
        raise refuse(root, f"write `collections:`, and below it a list with entries {_EXAMPLE}")
    for key, value in yaml_nodes.pairs(root):
        if yaml_nodes.text(key) not in ("collections", "roles"):
            raise refuse(
                key, f"ansible-galaxy knows only the keys `collections` and `roles`, not `{yaml_nodes.text(key)}`"
            )
        if not (isinstance(value, yaml.SequenceNode) or yaml_nodes.is_null(value)):
            raise refuse(value, f"write a list whose entries start with `- `, {_EXAMPLE}")
    sections = yaml_nodes.fields(root)
    for entry in yaml_nodes.items(root if isinstance(root, yaml.SequenceNode) else sections.get("roles")):
        found.roles |= _role_names(entry, project)
    for entry in yaml_nodes.items(sections.get("collections")):
        try:
            found.collections += _collections(
                entry, project, f"{yaml_nodes.display_path(file)}:{yaml_nodes.line(entry)}"
            )
        except ValueError as error:
            raise refuse(entry, str(error)) from None


def _role_names(entry: yaml.Node, project: Path, may_include: bool = True) -> set[str]:
    given = {key: yaml_nodes.text(value) for key, value in yaml_nodes.fields(entry).items()}
    if "include" in given and may_include:
        included = yaml_nodes.items(yaml_nodes.read(project / given["include"]))
        return {name for each in included for name in _role_names(each, project, may_include=False)}
    source, *more = (given.get("name") or given.get("role") or given.get("src") or yaml_nodes.text(entry)).split(",")
    return {more[1].strip() if len(more) > 1 else _last_part(source).removesuffix(".tar.gz")}


def _collections(entry: yaml.Node, project: Path, place: str) -> list[Requirement]:
    given = {key: yaml_nodes.text(value) for key, value in yaml_nodes.fields(entry).items()} or {
        "name": yaml_nodes.text(entry)
    }
    name, version, kind = given.get("name", ""), given.get("version", ""), given.get("type", "")
    if kind not in ("", *_TYPES):
        raise ValueError(f"write one of {', '.join(_TYPES)} as its type, not {kind!r}")
    short, _, inline = name.partition(":")
    if re.fullmatch(_NAME, short) and "/" not in inline and (kind in ("", "galaxy") or given.get("source")):
        if kind in ("", "galaxy") and versions.allowed(version or inline) is None:
            raise ValueError(f'write a version such as "1.2.0" or ">=1.2.0,<2.0.0", not {version or inline!r}')
        if kind not in ("dir", "file"):
            return [Requirement(short, version or inline, place)]
    source = given.get("source") or name
    if kind in ("git", "url") or re.match(r"git[+@]|\w+://", source):
        return [_remote(source, version, place)]
    if not source or not (kind in _TYPES[1:] or "/" in source or source.endswith(".gz") or (project / source).exists()):
        raise ValueError(f"name a collection with its namespace, {_EXAMPLE}" + (f", not {source!r}" if source else ""))
    available = [
        Requirement(
            f"{metadata['namespace']}.{metadata['name']}",
            str(metadata.get("version") or ""),
            place,
            source,
            metadata["dependencies"] if isinstance(metadata.get("dependencies"), dict) else {},
        )
        for metadata in _local_metadata(project / Path(source).expanduser())
        if "namespace" in metadata and "name" in metadata
    ]
    return available or [_remote(source, version, place)]  # the build may create or download it


def _local_metadata(path: Path) -> Iterator[dict[str, Any]]:
    if path.is_dir():
        own = installed.metadata(path)
        yield from [own] if own else map(installed.metadata, sorted(path.glob("*/")))
        return
    with contextlib.suppress(OSError, tarfile.TarError, EOFError, KeyError, ValueError), tarfile.open(path) as archive:
        if manifest := archive.extractfile("MANIFEST.json"):
            yield installed.metadata_in(manifest.read())


def _remote(source: str, version: str, place: str) -> Requirement:
    """Guesses the collection from its URL, since archives and repositories are usually named after it."""
    source, _, revision = source.partition(",")
    if archive := re.fullmatch(r"(\w+)-(\w+)-(\d.*)\.tar\.gz", _last_part(source)):
        return Requirement(f"{archive[1]}.{archive[2]}", archive[3], place, source)
    name = _last_part(source).replace("operator-sdk-ansible-util", "operator_sdk.util")
    return Requirement(name if re.fullmatch(_NAME, name) else "", version or revision, place, source)


def _last_part(source: str) -> str:
    return source.strip().rstrip("/").rpartition("/")[2].removesuffix(".git")

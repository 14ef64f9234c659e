"""Writes an overlay's files over copies of the project and of the bundled collection."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from rolecall import bundle
from rolecall.config.watch import Content, Watch
from rolecall.overlay import origin, trees

ContentT = TypeVar("ContentT", bound=Content)

FOLDER_PREFIX = "overlay-"


@dataclass(frozen=True)
class Layout:
    folder: Path
    original: Path  # the real project folder

    @property
    def site(self) -> Path:
        return self.folder / "site"

    @property
    def collection(self) -> Path:
        return self.site / "ansible_collections" / "rolecall" / "ops"

    @property
    def project(self) -> Path:
        return self.collection if self.original == bundle.ROOT else self.folder / "project"

    def build(self, tree: trees.Tree, copied_roles: trees.Tree | None = None) -> dict[str, Path]:
        """Creates the copies, and applies the project's copied roles and then the overlay.

        Returns the overlay's files that are new or changed.
        """
        self.collection.mkdir(parents=True)
        for name in bundle.COLLECTION_PARTS:
            _copy(bundle.ROOT / name, self.collection / name)
        self.project.mkdir(exist_ok=True)
        for entry in self.original.iterdir():
            if (self.project / entry.name).exists() or not entry.exists():
                continue
            # Copy, because Ansible resolves a playbook's symlink and looks for roles next to the target.
            if entry.name in trees.PARTS or entry.suffix in (".yml", ".yaml"):
                _copy(entry, self.project / entry.name)
            else:
                (self.project / entry.name).symlink_to(entry)
        for record in list(self.project.glob(f"roles/*/{bundle.COPY_RECORD}")):
            # A copy may have only some files, so its short name must lead to the whole role.
            shutil.rmtree(record.parent)
            record.parent.symlink_to(self.collection / "roles" / record.parent.name)
        # An overlay's copy of a role takes the place of the project's, so that an edit which was undone stays undone.
        superseded = origin.records(tree)
        for unit in {*origin.units(copied_roles or {})} - superseded.keys():
            for name, content in origin.edits(copied_roles or {}, unit).items():
                _write(self.collection / name, content)
        changed = {}
        for name, content in tree.items():
            file = self._root_for(name) / name
            old = file.read_bytes() if file.is_file() else None
            is_bundled = (bundle.ROOT / name).is_file() and file.is_relative_to(self.collection)
            if not (origin.is_same(content, old) if is_bundled else content == old):
                _write(file, origin.plain(content) if is_bundled else content)
                changed[name] = file
        return changed

    def is_new(self, name: str) -> bool:
        """Whether the overlay's file of this name replaces nothing."""
        return not ((bundle.ROOT if self._root_for(name) == self.collection else self.original) / name).exists()

    def relocated(self, watch: Watch) -> Watch:
        """The watch, with its role or playbook paths pointing into the copies."""
        return self._relocated(watch).model_copy(
            update={"finalizer": watch.finalizer and self._relocated(watch.finalizer)}
        )

    def _relocated(self, content: ContentT) -> ContentT:
        key = "playbook" if content.playbook else "role"
        if not getattr(content, key):
            return content
        path = Path(getattr(content, key))
        path = path.parent.resolve() / path.name
        roots = [(self.original, self.project), (bundle.ROOT, self.collection)]
        for old, new in sorted(roots, key=lambda pair: -len(pair[0].parts)):  # one may lie inside the other
            if path.is_relative_to(old):
                return content.model_copy(update={key: str(new / path.relative_to(old))})
        return content

    def _root_for(self, name: str) -> Path:
        """The copy that this file belongs in.

        The project's own role or playbook wins over a bundled one of the same name.
        """
        unit = Path(*name.split("/")[:2])
        is_bundled = name.startswith("plugins/") or ((bundle.ROOT / unit).exists() and not name.startswith("hooks/"))
        is_own = (self.original / unit).exists() and not (self.original / unit / bundle.COPY_RECORD).exists()
        return self.collection if is_bundled and not is_own else self.project


def without_layout(place: str) -> str:
    """A path inside any revision's copies, as it is named in the project. Each revision has a folder of its own."""
    return re.sub(rf"^/.*/{FOLDER_PREFIX}[^/]+/(project|site/ansible_collections/rolecall/ops)/", "", place)


def _write(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    file.chmod(0o755 if content.startswith(b"#!") else 0o644)


def _copy(source: Path, destination: Path) -> None:
    """Copies recursively, and makes the copy writable even if the source is read-only."""
    if source.is_dir():
        destination.mkdir()
        for child in source.iterdir():
            if child.name != "__pycache__" and child.exists():
                _copy(child, destination / child.name)
    else:
        shutil.copyfile(source, destination)
        destination.chmod(source.stat().st_mode | 0o200)

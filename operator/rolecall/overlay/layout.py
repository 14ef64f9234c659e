"""Lays an overlay's files over copies of the project and of the bundled collection."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from rolecall import bundle
from rolecall.config.watch import Content, Watch
from rolecall.overlay import trees

ContentT = TypeVar("ContentT", bound=Content)


@dataclass(frozen=True)
class Layout:
    folder: Path
    original: Path  # the project

    @property
    def site(self) -> Path:
        return self.folder / "site"

    @property
    def collection(self) -> Path:
        return self.site / "ansible_collections" / "rolecall" / "ops"

    @property
    def project(self) -> Path:
        return self.collection if self.original == bundle.ROOT else self.folder / "project"

    def build(self, tree: trees.Tree) -> dict[str, Path]:
        """Returns the files that are new or differ."""
        self.collection.mkdir(parents=True)
        for name in bundle.COLLECTION_PARTS:
            _copy(bundle.ROOT / name, self.collection / name)
        self.project.mkdir(exist_ok=True)
        for entry in self.original.iterdir():
            if (self.project / entry.name).exists() or not entry.exists():
                continue
            # A playbook finds roles beside its real place, so a link to it would not do.
            if entry.name in trees.PARTS or entry.suffix in (".yml", ".yaml"):
                _copy(entry, self.project / entry.name)
            else:
                (self.project / entry.name).symlink_to(entry)
        places = {name: self._root_for(name) / name for name in tree}
        changed = {name: file for name, file in places.items() if not file.is_file() or file.read_bytes() != tree[name]}
        for name, file in changed.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(tree[name])
            file.chmod(0o755 if tree[name].startswith(b"#!") else 0o644)
        return changed

    def moved(self, watch: Watch) -> Watch:
        return self._moved(watch).model_copy(update={"finalizer": watch.finalizer and self._moved(watch.finalizer)})

    def _moved(self, content: ContentT) -> ContentT:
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
        """The project's own role or playbook comes before a bundled one of that name."""
        unit = Path(*name.split("/")[:2])
        is_bundled = name.startswith("plugins/") or ((bundle.ROOT / unit).exists() and not name.startswith("hooks/"))
        return self.collection if is_bundled and not (self.original / unit).exists() else self.project


def _copy(source: Path, destination: Path) -> None:
    """Not the modes, which may forbid writing."""
    if source.is_dir():
        destination.mkdir()
        for child in source.iterdir():
            if child.name != "__pycache__" and child.exists():
                _copy(child, destination / child.name)
    else:
        shutil.copyfile(source, destination)
        destination.chmod(source.stat().st_mode | 0o200)

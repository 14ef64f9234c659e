"""An overlay as data: its files by path, read from a folder or an archive."""

import gzip
import hashlib
import io
import re
import tarfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from rolecall import bundle

Tree = Mapping[str, bytes]

PARTS = ("roles", "playbooks", "hooks", "plugins")
CANARY, SELECTOR = "canary/", "selector"
_MAX_BYTES, _MAX_DEPTH = 16 * 2**20, 16
_IGNORED = re.compile(r"\..*|.*~|#.*#|.*\.(bak|orig|rej|swp)|__pycache__|lost\+found")  # hidden files and backups


class Unreadable(Exception):
    """The overlay's folder or archive cannot be read, or exceeds a limit."""


def files_in(folder: Path) -> dict[str, Path]:
    """The overlay's files by name. Symlinks are followed, because a mounted ConfigMap consists of them."""
    try:
        tops = list(_visible(folder))
        if (folder / "tasks").is_dir() or (folder / bundle.COPY_RECORD).exists():
            role = folder.resolve().name
            return {f"roles/{role}/{name}": file for top in tops for name, file in _walk(top, top.name)}
        known = [top for top in tops if top.name in (*PARTS, "canary")]
        if tops and not known:
            raise Unreadable(f"{folder} is not a role, and has none of the folders {', '.join(PARTS)}.")
        return dict(entry for top in known for entry in _walk(top, top.name))
    except OSError as error:
        raise Unreadable(f"Cannot read {error.filename}: {error.strerror}.") from None


def read(folder: Path) -> Tree:
    return _contents(files_in(folder))


def read_part(root: Path, part: str) -> Tree:
    """The files in one folder of `root`, or that one file, named from `root`. There are none if it does not exist."""
    try:
        return _contents(dict(_walk(root / part, part))) if (root / part).exists() else {}
    except OSError as error:
        raise Unreadable(f"Cannot read {error.filename}: {error.strerror}.") from None


def _contents(files: Mapping[str, Path]) -> Tree:
    try:
        _check_size(sum(file.stat().st_size for file in files.values()))
        return {name: file.read_bytes() for name, file in files.items()}
    except OSError as error:
        raise Unreadable(f"Cannot read {error.filename}: {error.strerror}.") from None


def pack(tree: Tree) -> bytes:
    """A reproducible .tar.gz: the same files always give the same bytes."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in sorted(tree.items()):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return gzip.compress(buffer.getvalue(), mtime=0)


def unpack(data: bytes) -> Tree:
    tree, size = {}, 0
    try:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:gz") as archive:
            for member in archive:
                _check_size(size := size + member.size + tarfile.BLOCKSIZE)
                name = member.name.removeprefix("./")
                if member.isfile() and (stream := archive.extractfile(member)):
                    if {"", ".", ".."} & set(name.split("/")):
                        raise Unreadable(f"The archive has a path that is not a plain relative one: {name}.")
                    tree[name] = stream.read()
    except (tarfile.TarError, OSError, EOFError, zlib.error) as error:
        raise Unreadable(f"The archive is damaged: {error}.") from None
    return tree


def revision(tree: Tree) -> str:
    sums = [(name, hashlib.sha256(content).hexdigest()) for name, content in sorted(tree.items())]
    return hashlib.sha256(repr(sums).encode()).hexdigest()[:10]


def split(tree: Tree) -> tuple[Tree, Tree, str]:
    """Returns the stable files, the canary files, and the label selector for canary resources."""
    canary = {name.removeprefix(CANARY): content for name, content in tree.items() if name.startswith(CANARY)}
    selector = canary.pop(SELECTOR, b"").decode("utf-8-sig", errors="replace").strip()
    return {name: content for name, content in tree.items() if not name.startswith(CANARY)}, canary, selector


def joined(stable: Tree, canary: Tree, selector: str) -> Tree:
    """The reverse of `split`."""
    chosen = {**canary, SELECTOR: selector.encode()} if canary else {}
    return {**stable, **{CANARY + name: content for name, content in chosen.items()}}


def _check_size(size: int) -> None:
    if size > _MAX_BYTES:
        raise Unreadable(f"The overlay is larger than {_MAX_BYTES // 2**20} MiB. Put large files in the image.")


def _visible(folder: Path) -> Iterator[Path]:
    return (path for path in sorted(folder.iterdir()) if not _IGNORED.fullmatch(path.name))


def _walk(path: Path, name: str) -> Iterator[tuple[str, Path]]:
    if name.count("/") > _MAX_DEPTH:
        raise Unreadable(f"{path} is nested too deeply. Check for a symlink loop.")
    if path.is_dir():
        for child in _visible(path):
            yield from _walk(child, f"{name}/{child.name}")
    elif path.is_file() or not path.exists():  # a broken link is reported when it is read
        yield name, path

"""File helpers."""

import shutil
from pathlib import Path


def write_atomically(path: Path, text: str) -> None:
    temporary = path.with_name(f"{path.name}.new")
    temporary.write_text(text)
    temporary.replace(path)


def remove(path: Path) -> None:
    """Deletes a file, a folder or a symlink, if it exists. Symlinks are not followed."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)

"""Where the content that ships with rolecall lies: roles, playbooks, plugins, CRDs and watches.yaml."""

from pathlib import Path

_SOURCE_ROOT = Path(__file__).resolve().parent.parent
_INSTALLED = _SOURCE_ROOT / "ansible_collections" / "rolecall" / "ops"

IS_CHECKOUT = not (_INSTALLED / "galaxy.yml").exists()
ROOT = _SOURCE_ROOT.parent if IS_CHECKOUT else _INSTALLED
COLLECTION_PARTS = ("galaxy.yml", "meta", "playbooks", "plugins", "roles")
SDK_CONTENT = _SOURCE_ROOT / "rolecall" / "sdk" / "ansible_content"  # our operator_sdk.util, and its callback
COPY_RECORD = "origin.json"  # in a project's role, it marks a copy of a bundled role


def project_root() -> Path:
    """The project in the current folder, else the one above it that has copied roles, else the bundled one."""
    candidates = filter(None, (Path.cwd(), folder_with_copies(Path.cwd())))
    return next((folder for folder in candidates if (folder / "watches.yaml").exists()), ROOT)


def folder_with_copies(start: Path) -> Path | None:
    """The nearest folder, from `start` upwards, that has a copy of a bundled role."""
    start = start.resolve()
    folders = () if start == ROOT else (start, *start.parents)
    return next((folder for folder in folders if any(folder.glob(f"roles/*/{COPY_RECORD}"))), None)

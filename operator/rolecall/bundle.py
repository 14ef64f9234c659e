"""Where the content that ships with rolecall lies: roles, playbooks, plugins, CRDs and watches.yaml."""

from pathlib import Path

_SOURCE_ROOT = Path(__file__).resolve().parent.parent
_INSTALLED = _SOURCE_ROOT / "ansible_collections" / "rolecall" / "ops"

IS_CHECKOUT = not (_INSTALLED / "galaxy.yml").exists()
ROOT = _SOURCE_ROOT.parent if IS_CHECKOUT else _INSTALLED
COLLECTION_PARTS = ("galaxy.yml", "meta", "playbooks", "plugins", "roles")
SDK_CONTENT = _SOURCE_ROOT / "rolecall" / "sdk" / "ansible_content"  # our operator_sdk.util, and its callback


def project_root() -> Path:
    """The project in the current folder, else the bundled one."""
    return Path.cwd() if Path("watches.yaml").exists() else ROOT

"""Generates the files of a new project, which has no kind yet."""

import re
from pathlib import Path

from rolecall import bundle
from rolecall.config import project
from rolecall.errors import UsageError
from rolecall_tools.install import crd_guard
from rolecall_tools.scaffold.writing import Additions, render

_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_MAY_EXIST = ("requirements.yml", "README.md", ".gitignore", ".dockerignore")
_RENDERED = (project.FILE, "watches.yaml", "Dockerfile", "deploy/kustomization.yaml", "deploy/operator/rights.yaml")


def is_domain(text: str) -> bool:
    return bool(re.fullmatch(rf"{_LABEL}(\.{_LABEL})+", text)) and len(text) < 190


def additions(folder: Path, domain: str, name: str | None) -> Additions:
    name = name or project.name_of(folder)
    if not is_domain(domain):
        raise UsageError(
            f"--domain: write one that your team owns, in lower case, such as example.com, not {domain!r}."
        )
    if not re.fullmatch(_LABEL, name) or len(name) > 40 or name == "rolecall":
        raise UsageError(f"--name: {name!r} is not allowed. Use up to 40 lower-case letters, digits and hyphens.")
    if (folder / project.FILE).exists():
        raise UsageError("This folder is a project already. `rolecall create api` adds a kind to it.")
    new = Additions(folder)
    has_copied_roles = bundle.folder_with_copies(folder) == folder.resolve()
    for path in (*_RENDERED, *_MAY_EXIST):
        if (path in _MAY_EXIST or (path == "watches.yaml" and has_copied_roles)) and (folder / path).exists():
            new.notes.append(f"Your {path} is kept as it is.")
        elif path == "requirements.yml" and (folder / "requirements.yaml").exists():
            new.notes.append("Rename your requirements.yaml to requirements.yml, which the Dockerfile installs.")
        else:
            new.files[path] = render(f"project/{path.removeprefix('.')}", name=name, domain=domain)
    new.files["deploy/operator/deployment.yaml"] = _renamed(
        (bundle.ROOT / "deploy/operator/deployment.yaml").read_text(), name
    )
    new.files["deploy/operator/runlog-crd.yaml"] = (bundle.ROOT / "deploy/runlog/crd.yaml").read_bytes()
    new.files["deploy/operator/keep-crds.yaml"] = crd_guard.FILE.read_bytes()
    shared_playbooks = sorted((bundle.ROOT / "molecule/_shared").glob("*.yml"))
    if not shared_playbooks:
        new.notes.append(
            "The operator's image has no molecule/_shared, so this project's molecule scenarios will not run. "
            "To get it, `pip install` rolecall on your machine and run `rolecall init` there."
        )
    for file in shared_playbooks:
        if not (has_copied_roles and (folder / "molecule/_shared" / file.name).exists()):
            new.files[f"molecule/_shared/{file.name}"] = file.read_bytes()
    return new


def _renamed(deployment: str, name: str) -> bytes:
    """rolecall's own Deployment under the project's name, so that there is no second copy to maintain."""
    text = re.sub(
        r"(?<=: )rolecall(?=[,}\n])", f'"{name}"' if not name[0].isalpha() or len(name) < 6 else name, deployment
    )
    text = re.sub(r"rolecall(?=-system|-overlay|:latest)", name, text)
    return text.replace("--leader-elect,", f"--leader-elect, --leader-election-id={name},").encode()

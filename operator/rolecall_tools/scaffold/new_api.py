"""Generates the files of one kind: CRD, role, sample, RBAC, watch, molecule scenario and drill."""

import re
from dataclasses import dataclass
from pathlib import Path

from rolecall.config import project
from rolecall.errors import UsageError
from rolecall_tools.scaffold import charts, new_project, wrapping
from rolecall_tools.scaffold.names import plural_of
from rolecall_tools.scaffold.writing import Additions, render


@dataclass(frozen=True)
class Api:
    group: str
    version: str
    kind: str
    plural: str

    @property
    def lower(self) -> str:
        return self.kind.lower()

    @property
    def snake(self) -> str:
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", self.kind).lower()


def additions(
    folder: Path, group: str, version: str, kind: str, plural: str | None, source: Path | charts.Source | None
) -> Additions:
    settings = project.read(folder)
    if not settings:
        raise UsageError(f"There is no {project.FILE} here. Run `rolecall init --domain DOMAIN` first, in this folder.")
    has_domain = f".{group}".endswith(f".{settings.domain}")
    api = _validated(
        Api(group if has_domain else f"{group}.{settings.domain}", version, kind, plural or plural_of(kind))
    )
    new = Additions(folder)
    wrapped = wrapping.wrap(source, new) if isinstance(source, Path) else None
    chart = charts.adopt(source, new) if isinstance(source, charts.Source) else None
    role = wrapped.name if wrapped else api.snake
    values = {
        "api": api,
        "role": role,
        "wrapped": wrapped,
        "chart": chart,
        "existing": wrapped or chart,  # None if the role is generated too
        "name": settings.name,
    }
    templates = {
        f"deploy/crds/{api.lower}.yaml": "crd.yaml",
        f"deploy/samples/{api.lower}.yaml": "sample.yaml",
        f"deploy/rbac/{api.lower}.yaml": "rbac.yaml",
        f"drills/{api.lower}.yaml": "drill.yaml",
        f"molecule/{api.snake}/molecule.yml": "molecule.yml",
        f"molecule/{api.snake}/resource.yaml": "sample.yaml",
        f"molecule/{api.snake}/verify.yml": "verify.yml",
    }
    if wrapped and wrapped.needs_facts:
        templates[f"playbooks/{api.lower}.yml"] = "playbook.yml"
    new.files |= {path: render(f"api/{template}", **values) for path, template in templates.items()}
    if not source:
        for part in ("tasks", "vars", "meta"):
            new.files[f"roles/{role}/{part}/main.yml"] = render(f"role/{part}.yml", **values)
    new.extend_list("watches.yaml", render("api/watch.yaml", **values).decode())
    new.extend_list("deploy/kustomization.yaml", f"- crds/{api.lower}.yaml\n- rbac/{api.lower}.yaml\n", "resources")
    return new


def _validated(api: Api) -> Api:
    rules = {
        "--group: use lower-case letters, digits and hyphens, as in cache": new_project.is_domain(api.group),
        "--version: write it as in v1, v1alpha1 or v2beta1": re.fullmatch(
            r"v[1-9]\d*((alpha|beta)[1-9]\d*)?", api.version
        ),
        "--kind: write one word of up to 50 letters and digits that starts with a capital, as in SessionCache": (
            re.fullmatch(r"[A-Z][A-Za-z0-9]{0,49}", api.kind)
        ),
        "--plural: use lower-case letters and digits, as in sessioncaches": re.fullmatch(
            r"[a-z][a-z0-9]{0,62}", api.plural
        ),
    }
    if broken := next((rule for rule, is_met in rules.items() if not is_met), None):
        raise UsageError(f"{broken}.")
    return api

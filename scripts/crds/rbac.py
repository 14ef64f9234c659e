"""Builds the RBAC rules of all kinds together, for kustomize, from deploy/kinds.yaml and the CRDs on disk."""

from pathlib import Path

from rolecall_tools.install import bundled_kinds
from scripts.crds import formatting, outputs
from scripts.crds.sources import ROOT, SourceError

_CLUSTER_ROLES = {
    "operator/rights.yaml": ["rolecall-operator"],
    "users.yaml": ["rolecall-view", "rolecall-edit", "rolecall-service-binding"],
}


def generated() -> dict[Path, str]:
    """Returns the text that each file should have. Raises SourceError."""
    try:
        listed = set(map(bundled_kinds.crd_file, bundled_kinds.kinds_of(bundled_kinds.families())))
    except (FileNotFoundError, KeyError) as error:
        raise SourceError(f"{bundled_kinds.FILE}: a kind, key or set of permissions is missing: {error}") from None
    if unlisted := set(outputs.CRDS.glob("[a-z]*.yaml")) - listed - {outputs.CRDS / "kustomization.yaml"}:
        raise SourceError(f"{bundled_kinds.FILE}: add the kind of {min(unlisted).name}, or name it under `brings`.")
    paths = {ROOT / "deploy" / file: names for file, names in _CLUSTER_ROLES.items()}
    return {path: outputs.with_sections(path, list(map(_lines, names))) for path, names in paths.items()}


def _lines(cluster_role: str) -> list[str]:
    rules = bundled_kinds.rules(cluster_role, bundled_kinds.families())
    return [line.removeprefix("  ") for line in formatting.dump({"rules": rules}).splitlines()[1:]]

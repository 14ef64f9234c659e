"""Builds the text of the generated CRDs, and of the kustomization that lists them."""

import re
from pathlib import Path
from typing import Any

import yaml

from scripts.crds import formatting, sources
from scripts.crds.sources import ROOT, Kind, SourceError

CRDS = ROOT / "deploy/crds"
COMMAND = "python -m scripts.crds"
GROUP = "rolecall.dev"
_GENERATED = "---\n# Generated from "
_SPEC_INDENT = 16  # of a field of the spec, in a CRD

Object = dict[str, Any]


def generated_crds() -> set[Path]:
    """The files in deploy/crds/ that an earlier run wrote."""
    return {path for path in CRDS.glob("[a-z]*.yaml") if path.read_text().startswith(_GENERATED)}


def generated() -> dict[Path, str]:
    """Returns the text that each file should have. Raises SourceError."""
    files = {}
    hand_written = set(CRDS.glob("[a-z]*.yaml")) - generated_crds() - {CRDS / "kustomization.yaml"}
    crds = {path: yaml.load(path.read_bytes(), yaml.CSafeLoader) for path in hand_written}
    for source in sorted(sources.FOLDER.glob("kinds/[a-z]*.yaml")):
        kind, columns, schema = sources.read(source)
        if source.stem != kind.kind.lower():
            raise SourceError(f"{source}: it describes {kind.kind}, so name it {kind.kind.lower()}.yaml.")
        target = CRDS / source.name
        crds[target] = _crd(kind, columns, schema)
        header = f"{_GENERATED}{source.relative_to(ROOT)} by `{COMMAND}`. Edit that file, not this one.\n"
        files[target] = header + formatting.dump(crds[target])
    field = formatting.dump(
        {"inheritedMetadata": formatting.in_schema_order(sources.inherited_metadata())}, _SPEC_INDENT
    )
    shared = [[line[_SPEC_INDENT:] for line in field.splitlines()]]
    files |= {path: with_sections(path, shared, _SPEC_INDENT) for path in hand_written}
    listing = CRDS / "kustomization.yaml"
    return files | {listing: with_sections(listing, [[f"- {path.name}" for path in sorted(crds)]])}


def _crd(kind: Kind, columns: list[Object], schema: Object) -> Object:
    names = {"kind": kind.kind, "listKind": f"{kind.kind}List", "plural": kind.plural, "singular": kind.kind.lower()}
    version = {
        "name": "v1alpha1",
        "served": True,
        "storage": True,
        "subresources": {"status": {}} | ({"scale": kind.scale} if kind.scale else {}),
        "additionalPrinterColumns": columns,
        "schema": {"openAPIV3Schema": formatting.in_schema_order(schema)},
    }
    is_bindable = "binding" in schema["properties"]["status"]["properties"]
    labels = {"labels": {"servicebinding.io/provisioned-service": "true"}} if is_bindable else {}
    annotations = {f"{GROUP}/abilities": kind.abilities}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.plural}.{GROUP}", **labels, "annotations": annotations},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": names | {"categories": ["rolecall"]},
            "versions": [version],
        },
    }


def with_sections(path: Path, sections: list[list[str]], indent: int = 2) -> str:
    """The file's text, with these lines between each pair of markers. The rest of it is written by hand."""
    margin = " " * indent
    begin, end = f"{margin}# Start of what `{COMMAND}` generates.\n", f"{margin}# End of what it generates.\n"
    first, *others = re.split(f"{re.escape(begin)}.*?{re.escape(end)}", path.read_text(), flags=re.DOTALL)
    if len(others) != len(sections):
        raise SourceError(f"{path}: it needs these two lines {len(sections)} time(s):\n{begin}{end}")
    return first + "".join(
        begin + "".join(f"{margin}{line}\n" for line in lines) + end + after
        for lines, after in zip(sections, others, strict=True)
    )

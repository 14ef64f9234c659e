"""Works out the inherited metadata of a manifest, or of an existing object. Pure."""

from collections.abc import Callable
from dataclasses import dataclass, field

from rolecall.kube import argo_cd, field_paths, inheritance, workloads
from rolecall.kube.inheritance import PARTS, RECORD, Inherited
from rolecall.kube.objects import Kind, Object, annotations
from rolecall.proxy import ownership

_TOP: field_paths.Path = ("metadata",)
_CLAIMS = ("spec", "volumeClaimTemplates")
_HELMS_LABELS = ("name", "owner", "status", "version", "createdAt", "modifiedAt")


@dataclass(frozen=True)
class Stamp:
    """What one resource passes on."""

    inherited: Inherited = field(default_factory=Inherited)
    # What its parent passes on, if its watch names one. The retained objects that it creates then follow the parent.
    of_parent: Inherited | None = None
    protects_data: bool = False
    has_field: bool = False  # whether its watch has `inheritedMetadata`

    @property
    def is_needed(self) -> bool:
        return self.has_field or self.protects_data

    def on_new(self, kind: Kind, manifest: Object) -> Object:
        """A manifest that creates its object, with the metadata on the object and in all of its templates."""
        if not (self.inherited or self.protects_data):
            return manifest
        manifest = _edited(self._with_job_labels(kind, manifest), _TOP, self._on_new_object)
        for path in workloads.template_paths(kind) if self.inherited else ():
            manifest = _edited(manifest, path, self.inherited.applied_to)
        claims = [_edited(each, _TOP, self._on_new_claim) for each in workloads.claim_templates(kind, manifest)]
        return dict(field_paths.put(manifest, _CLAIMS, claims)) if claims else manifest

    def on_whole(self, kind: Kind, manifest: Object, live: Object, *, is_own: bool, is_dry_run: bool) -> Object:
        """A manifest that replaces or applies an existing object, with what that object has inherited.

        A dry run gets the present values, because no patch has brought the object up to date before it.
        """
        manifest = self._with_job_labels(kind, manifest) if is_own else manifest
        changeable = [_TOP, *workloads.changeable_paths(kind)]
        for path in (_TOP, *workloads.template_paths(kind)):
            old = workloads.metadata_at(live, path)
            if is_own and is_dry_run and path in changeable and self.inherited:
                manifest = _edited(manifest, path, lambda new, old=old: self.inherited.applied_to(new, old))
            elif RECORD in annotations(old):
                manifest = _edited(manifest, path, lambda new, old=old: _carried_over(new, old))
        if is_own and self._needs_protection(manifest["metadata"] | _owners(live["metadata"])):
            manifest = _edited(manifest, _TOP, _protected)
        return with_live_claim_templates(kind, manifest, live)

    def changes(self, kind: Kind, live: Object, *, is_claim: bool) -> dict[field_paths.Path, Object]:
        """The merge patch for each place in an existing object that is out of date."""
        protect = (is_claim and self.protects_data) or self._needs_protection(live["metadata"])
        patches = {}
        for path in (_TOP, *(workloads.changeable_paths(kind) if "spec" in live else ())):
            old, is_protected = workloads.metadata_at(live, path), protect and path == _TOP
            if self.inherited or is_protected or RECORD in annotations(old):
                new = self.inherited.applied_to(old, protect=is_protected)
                patches[path] = inheritance.changes(old, _default_labels(kind, live) | new)
        return {path: patch for path, patch in patches.items() if patch}

    def overridden(self, metadata: Object) -> list[str]:
        """The inherited keys for which an object has a value of its own, such as `label team`."""
        return [
            f"{part.removesuffix('s')} {key}"
            for part, entries in self.inherited.parts.items()
            for key, value in entries.items()
            if (metadata.get(part) or {}).get(key, value) != value and key not in argo_cd.NEVER_PRUNED
            if not (ownership.helm_release(metadata) and key in _HELMS_LABELS)
        ]

    def _with_job_labels(self, kind: Kind, manifest: Object) -> Object:
        default = _default_labels(kind, manifest) if self.inherited.labels else {}
        return (
            manifest if manifest["metadata"].get("labels") else manifest | {"metadata": manifest["metadata"] | default}
        )

    def _on_new_object(self, metadata: Object) -> Object:
        inherited, protect = self.inherited, self._needs_protection(metadata)
        if not (inherited or protect):
            return metadata
        if self.of_parent is not None and ownership.is_retained(metadata):
            # The object outlives this resource. So what only this resource asks for is not recorded, and stays.
            # So does what a copy of another object has inherited, because the parent may be gone.
            inherited = inheritance.recorded_in(metadata) | self.of_parent
            metadata = argo_cd.protected(metadata) if protect else metadata
            for part, entries in self.inherited.parts.items():
                lasting = {key: value for key, value in entries.items() if inherited.parts[part].get(key) != value}
                metadata = metadata | {part: lasting | (metadata.get(part) or {})}
        return inherited.applied_to(_as_declared(metadata) if inherited else metadata, protect=protect)

    def _on_new_claim(self, metadata: Object) -> Object:
        return self.inherited.applied_to(metadata, protect=self.protects_data)

    def _needs_protection(self, metadata: Object) -> bool:
        """Argo CD may track objects by an inherited label, which puts any object without an owner at risk."""
        is_data = self.protects_data and ownership.is_retained(metadata)
        return not metadata.get("ownerReferences") and (is_data or bool(self.inherited))


def with_live_claim_templates(kind: Kind, document: Object, live: Object) -> Object:
    """A manifest or patch whose volumeClaimTemplates have what was added at their creation. They cannot change."""
    existing = {each["metadata"].get("name"): each["metadata"] for each in workloads.claim_templates(kind, live)}

    def as_created(metadata: Object) -> Object:
        old = existing.get(str(metadata.get("name")), {})
        options = {key: value for key, value in annotations(old).items() if key in argo_cd.NEVER_PRUNED}
        options = {key: value for key, value in options.items() if key not in inheritance.recorded_in(old).annotations}
        return inheritance.carried_over(metadata | {"annotations": options | annotations(metadata)}, old)

    claims = [_edited(each, _TOP, as_created) for each in workloads.claim_templates(kind, document)]
    return dict(field_paths.put(document, _CLAIMS, claims)) if claims and existing else document


def _edited(document: Object, path: field_paths.Path, edit: Callable[..., Object]) -> Object:
    """The document with its metadata at `path` edited. What is malformed is left for the API server to refuse."""
    parent = field_paths.get(document, path[:-1])
    metadata = (parent.get("metadata") or {}) if isinstance(parent, dict) else None
    if not (isinstance(metadata, dict) and all(isinstance(metadata.get(part) or {}, dict) for part in PARTS)):
        return document
    return dict(field_paths.put(document, path, edit(metadata)))


def _default_labels(kind: Kind, found: Object) -> Object:
    """Kubernetes gives a Job without labels those of its template, on every write.

    An inherited label must not cost the Job those. And removing the last one must not bring the template's back.
    """
    if kind.with_group != workloads.JOB.with_group:
        return {}
    template = workloads.metadata_at(found, workloads.POD_METADATA)
    if not all(isinstance(template.get(part) or {}, dict) for part in PARTS):
        return {}
    return {part: own for part, own in inheritance.without_inherited(template).items() if part == "labels"}


def _carried_over(metadata: Object, live: Object) -> Object:
    return inheritance.carried_over(_as_declared(metadata), live)


def _protected(metadata: Object) -> Object:
    if argo_cd.NEVER_PRUNED.keys() <= annotations(inheritance.without_inherited(metadata)).keys():
        return metadata
    return inheritance.recorded_in(metadata).applied_to(metadata, protect=True)


def _owners(metadata: Object) -> Object:
    return {"ownerReferences": metadata["ownerReferences"]} if metadata.get("ownerReferences") else {}


def _as_declared(metadata: Object) -> Object:
    """Drops the labels that Helm copies from one release Secret to the next. They would count as the Secret's own."""
    if not ownership.helm_release(metadata):
        return metadata
    return metadata | {"labels": {key: value for key, value in metadata["labels"].items() if key in _HELMS_LABELS}}

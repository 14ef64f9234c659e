"""Who owns an object that a run creates, and how that is written on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rolecall.kube.objects import Key, Object, annotations, split_api_version

RETAIN = "rolecall.dev/retain"
# An owner reference cannot leave its namespace. These two can, and wake the owner, but collect no garbage.
OWNER_NAME = "operator-sdk/primary-resource"
OWNER_TYPE = "operator-sdk/primary-resource-type"


@dataclass(frozen=True)
class Owner:
    key: Key
    uid: str
    native: bool
    marks: bool = True
    confined: bool = False
    # For resources of its own API group that it creates, so that the same operator takes them.
    shard_labels: Mapping[str, str] = field(default_factory=dict)
    is_leaving: bool = False

    def should_own(self, wanted: Object, existing: Object | None) -> bool:
        """Whether a write of the metadata `wanted` over `existing` carries this owner. Strangers are not adopted."""
        if not self.marks:
            return False
        if self.native and any(map(_is_retained, (wanted, existing or {}))):
            return False
        return existing is None or self.owns(existing) or self._is_heir_to(existing)

    def owns(self, metadata: Object) -> bool:
        referenced = any(reference.get("uid") == self.uid for reference in metadata.get("ownerReferences") or [])
        return referenced or self._annotations().items() <= annotations(metadata).items()

    def rival_in(self, metadata: Object) -> str | None:
        """The other owner that has the say over an object, such as `Deployment web`."""
        if metadata.get("uid") == self.uid or self._is_heir_to(metadata):
            return None
        notes = annotations(metadata)
        for reference in metadata.get("ownerReferences") or []:
            if reference.get("controller"):
                return f"{reference['kind']} {reference['name']}"
        if self.native and OWNER_NAME in notes and OWNER_TYPE in notes:
            return f"{notes[OWNER_TYPE].partition('.')[0]} {notes[OWNER_NAME].lstrip('/')}"
        return None

    def sibling_in(self, metadata: Object) -> str | None:
        """That other owner, if it is a resource of the same kind."""
        kind, rival = self.key.kind, self.rival_in(metadata)
        alike = any(owner[:2] == (kind.group, kind.name) for owner in claimed_owners(metadata))
        return rival if rival and alike and rival.startswith(f"{kind.name} ") else None

    def mark(self, metadata: Object, namespace: str) -> None:
        """Writes this owner into the metadata of an object that lives in `namespace`."""
        if self.key.kind.namespaced and namespace != self.key.namespace:
            metadata["annotations"] = annotations(metadata) | self._annotations()
            return
        references = metadata.get("ownerReferences") or []
        if any(reference.get("uid") == self.uid for reference in references):
            return
        ours = self.key.reference(self.uid)
        if self.native and not any(reference.get("controller") for reference in references):
            ours |= {"controller": True, "blockOwnerDeletion": True}
        metadata["ownerReferences"] = [*references, ours]

    def _is_heir_to(self, metadata: Object) -> bool:
        """A resource that was deleted and made again at once meets children that are not collected yet."""
        key = self.key
        return (key.kind.group, key.kind.name, key.namespace, key.name) in claimed_owners(metadata)

    def _annotations(self) -> dict[str, str]:
        return {OWNER_NAME: f"{self.key.namespace}/{self.key.name}", OWNER_TYPE: self.key.kind.with_group}


def _is_retained(metadata: Object) -> bool:
    return RETAIN in annotations(metadata) or annotations(metadata).get("helm.sh/resource-policy") == "keep"


def claimed_owners(metadata: Object) -> set[tuple[str, str, str, str]]:
    """(group, kind, namespace, name) of each resource that this metadata may name as its owner."""
    owners = set()
    for reference in metadata.get("ownerReferences") or []:
        group, _ = split_api_version(reference["apiVersion"])
        for namespace in (metadata.get("namespace", ""), ""):
            owners.add((group, reference["kind"], namespace, reference["name"]))
    notes = annotations(metadata)
    if OWNER_NAME in notes and OWNER_TYPE in notes:
        kind, _, group = notes[OWNER_TYPE].partition(".")
        namespace, _, name = notes[OWNER_NAME].rpartition("/")
        owners.add((group, kind, namespace, name))
    return owners

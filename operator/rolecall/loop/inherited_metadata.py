"""The loop's part in inherited metadata: what a resource passes on, and what is reported about it."""

import contextlib
import logging
import re

from rolecall.config.watch import Inheritance, Watch
from rolecall.kube import field_paths, inheritance
from rolecall.kube.client import Client
from rolecall.kube.inheritance import Inherited
from rolecall.kube.objects import Key, Object
from rolecall.proxy.labelling.stamping import Stamp
from rolecall.proxy.session import Session
from rolecall.run.outcome import Failure, Fault, KubeEvent
from rolecall.status import writer

log = logging.getLogger(__name__)


async def stamp_for(client: Client, watch: Watch, key: Key, resource: Object) -> Stamp:
    """The resource's field, over what it has inherited itself, over what its parent passes on."""
    settings, protects_data = watch.inherited_metadata, watch.profile.strict_ownership
    if not settings:
        return Stamp(protects_data=protects_data)
    of_parent = await _of_parent(client, settings, key, resource)
    return Stamp((of_parent or Inherited()) | _passed_on(settings, resource), of_parent, protects_data, has_field=True)


def declared(settings: Inheritance, resource: Object) -> Inherited:
    """The value of the resource's field. Raises ValueError."""
    return inheritance.parse(_value(resource, settings.field), settings.field)


def hidden_from_role(watch: Watch, resource: Object) -> Object:
    """The resource without the field, so that no role takes a new label for a change to its spec."""
    if not watch.inherited_metadata:
        return resource
    return dict(field_paths.put(resource, tuple(watch.inherited_metadata.field.split(".")), field_paths.ABSENT))


async def update_objects(session: Session, watch: Watch) -> Failure | None:
    """Call after a run, whether or not it has failed. Returns a failure that quotes the first refusal."""
    settings = watch.inherited_metadata
    if session.owner.is_being_deleted or not session.stamp.is_needed:
        return None
    await session.labeller.update_all(session.owner.key, settings.shared if settings else ())
    if not (refusals := list(session.labeller.refusals.values())):
        return None
    more = f" (and {len(refusals) - 1} more)" if len(refusals) > 1 else ""
    if not settings:  # nothing that the resource asks for is missing
        log.warning(
            "%s: cannot stop Argo CD from pruning %s%s", session.owner.key, session.secrets.mask(refusals[0]), more
        )
        return None
    return Failure(Fault.TASK, f"Cannot update the labels and annotations of {refusals[0]}{more}")


def overridden_warning(session: Session, resource: Object) -> KubeEvent | None:
    """Names the keys that an object does not inherit. Only after an edit, so that a settled run writes nothing."""
    is_edited = writer.status_of(resource).get("observedGeneration") != resource["metadata"].get("generation")
    if not (is_edited and session.labeller.overridden):
        return None
    listed = ", ".join(f"{entry} of {subject}" for entry, subject in session.labeller.overridden.items())
    message = f"These are set by something else, so they keep their values: {listed}. Remove one to have it inherited."
    return KubeEvent("Warning", "MetadataNotInherited", message)


async def _of_parent(client: Client, settings: Inheritance, key: Key, resource: Object) -> Inherited | None:
    if not settings.parent:
        return None
    name = _value(resource, settings.parent.name_field)
    is_name = isinstance(name, str) and re.fullmatch(r"[a-z0-9][a-z0-9.-]*", name)
    for kind_name in settings.parent.kind if is_name else ():
        kind = await client.find_kind(key.kind.group, key.kind.version, kind_name)
        if parent := kind and await client.get(kind.path(key.namespace, str(name))):
            return _passed_on(settings, parent)
    return Inherited()


def _passed_on(settings: Inheritance, resource: Object) -> Inherited:
    inherited = inheritance.recorded_in(resource["metadata"])
    with contextlib.suppress(ValueError):  # reconciler.validate reports it
        inherited |= declared(settings, resource)
    return inherited


def _value(resource: Object, path: str) -> object:
    found = field_paths.get(resource, tuple(path.split(".")))
    return None if found is field_paths.ABSENT else found

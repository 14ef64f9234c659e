"""Creates backup and restore objects, lists a store's backups, and says what a restore would lose."""

from collections.abc import Sequence

from rich.table import Table

from rolecall.errors import UsageError
from rolecall.kube.objects import Key, Kind, Object
from rolecall.status import writer
from rolecall_tools.chores.target import Target, typed
from rolecall_tools.display import parts
from rolecall_tools.inspection import kinds, reports, states

_MOST_SHOWN = 20


async def create(target: Target, kind: Kind, name: str | None, prefix: str, **spec: object) -> Key:
    """Creates a backup or a restore of the store. Without a `name`, Kubernetes makes one from the prefix."""
    manifest = {
        "apiVersion": kind.api_version,
        "kind": kind.name,
        "metadata": {"name": name} if name else {"generateName": f"{target.key.name}-{prefix}-"},
        "spec": {"cluster": target.key.name, **spec},
    }
    # Strict, because a field that the kind lacks, such as keepOldVolumes, must not be dropped in silence.
    path, params = kind.path(target.key.namespace), {"fieldValidation": "Strict"}
    created = await target.client.request("POST", path, manifest, params=params)
    return Key(kind, target.key.namespace, created["metadata"]["name"])


async def usable(target: Target, kind: Kind) -> list[Object]:
    """The store's completed backups whose data still exists, newest first."""
    found = await reports.list_if_allowed(target.client, kind, target.key.namespace)
    if found is None:
        raise UsageError(f"You have no RBAC permission to list {kind.plural}. Name one with --backup.")
    own = [each for each in found if each["spec"].get("cluster") == target.key.name and not _problem(kind, each)]
    if not own:
        raise UsageError(
            f"{target.key} has no completed {kind.name} whose data exists. For one of another store, use --backup. "
            "To restore from a location, create the restore object with kubectl."
        )
    return sorted(own, key=_time, reverse=True)


async def named(target: Target, kind: Kind, name: str) -> Object:
    kinds.check_name(name, "--backup")
    if not (backup := await target.client.get(kind.path(target.key.namespace, name))):
        listing = f"kubectl get {kind.plural} -n {target.key.namespace}"
        raise UsageError(f"There is no {kind.name} {name}. List the backups with `{listing}`.")
    if problem := _problem(kind, backup):
        raise UsageError(f"{kind.name} {name} cannot be restored. {problem}")
    return backup


def table(backups: Sequence[Object]) -> Table:
    """Lists the backups. The column `keys` is left out if none of them has counted its keys."""
    has_keys = any("keys" in writer.status_of(each) for each in backups[:_MOST_SHOWN])
    fields = {"size": "bytes"} | ({"keys": "keys"} if has_keys else {}) | {"version": "version"}
    rows = [
        [each["metadata"]["name"], _time(each), parts.age(_time(each))]
        + [writer.status_of(each).get(field, "-") for field in fields]
        for each in backups[:_MOST_SHOWN]
    ]
    rows += [[f"and {len(backups) - _MOST_SHOWN} older"]] if backups[_MOST_SHOWN:] else []
    return parts.table(["backup", "time", "age", *fields.values()], rows)


def losses(store: Key, backup: Object, keeps_volumes: bool) -> list[str]:
    """What a person must know before they agree to a restore, a sentence each."""
    name, time, source = backup["metadata"]["name"], _time(backup), backup["spec"].get("cluster")
    lost = (
        f"Every write since {time} ({parts.ago(time)}) will be lost."
        if source == store.name
        else f"That backup is of another store, {source}, from {time}. All that {store.name} holds now will be lost."
    )
    volumes = (
        "The old volumes are kept."
        if keeps_volumes
        else "The old volumes are deleted once the restored store is healthy. To keep them, add --keep-old-volumes."
    )
    return [
        f"This replaces all data of {store} with the backup {name}.",
        lost,
        "Clients are disconnected, and are not served until the restored data is in place.",
        volumes,
        f"To save the current data first, run `rolecall backup {typed(store)}`.",
    ]


def _problem(kind: Kind, backup: Object) -> str:
    summary = states.summary(kind, backup, None)
    return "" if summary["state"] == states.READY else f"It is {summary['state']}: {summary['message']}"


def _time(backup: Object) -> str:
    return str(writer.status_of(backup).get("time") or backup["metadata"]["creationTimestamp"])

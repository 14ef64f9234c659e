"""Finds a backup, and reads and verifies its files."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from rolecall_jobs import manifest, unfinished
from rolecall_jobs.encryption import Key
from rolecall_jobs.errors import PermanentError
from rolecall_jobs.manifest import File, Manifest, in_folder
from rolecall_jobs.storage import Sink, Storage

ENCRYPTED = ".age"
_MAX_CHOICES = 6


class Check(Sink, Protocol):
    """Validates a file's format. Write the content to it, then call `problem`."""

    def problem(self) -> str | None: ...


@runtime_checkable
class HashingCheck(Check, Protocol):
    """A check that hashes the content anyway, so that the checksum of an unencrypted file needs no second hash."""

    def sha256(self) -> str: ...


@dataclass(frozen=True)
class PlainFiles:
    """How to recognise a store's snapshots in a folder that another tool wrote."""

    suffixes: tuple[str, ...]
    several: bool  # whether one backup may consist of several files, such as one for each shard


@dataclass(frozen=True)
class Found:
    """A backup that `find` has found. Plain files that another tool wrote have no manifest."""

    path: str  # its exact path, which later reads must use
    files: dict[str, File | None]  # by path; a plain file has no manifest entry
    manifest: Manifest | None = None

    @property
    def ancestry(self) -> dict[str, str]:
        return self.manifest.ancestry if self.manifest else {}


def find(
    storage: Storage, path: str, store: str, checksum: str | None = None, plain: PlainFiles | None = None
) -> Found:
    """Finds the backup at `path`: that very file, else the latest backup below it, else the plain files in it."""
    paths = storage.files(path)
    if path in paths and path.rpartition("/")[2] == manifest.NAME:
        return find(storage, path.rpartition("/")[0], store, checksum, plain)
    if path in paths:
        return Found(path, {path: None})
    if folders := manifest.backup_folders(paths):
        folder, latest = _latest(storage, folders, store, path)
        if checksum not in (None, latest.checksum):
            raise PermanentError(f"{storage.url(folder)} is not the backup that was made there: its checksum differs.")
        files: dict[str, File | None] = {in_folder(folder, file.name): file for file in latest.files}
        if missing := sorted(files.keys() - paths.keys()):
            raise PermanentError(f"{storage.url(missing[0])} is missing from its backup.")
        return Found(folder, files, latest)
    if unfinished.is_marked(path, paths):
        raise PermanentError(f"The backup at {storage.url(path)} is not finished, or is being deleted. Name another.")
    suffixes = plain.suffixes if plain else ()
    snapshots = sorted(
        each for each in paths if each.rpartition("/")[0] == path and each.removesuffix(ENCRYPTED).endswith(suffixes)
    )
    if checksum or not (plain and snapshots):
        raise PermanentError(f"There is no backup at {storage.url(path)}. Check the location and its path.")
    if len(snapshots) > 1 and not plain.several:
        raise PermanentError(
            f"{storage.url(path)} has {len(snapshots)} snapshots. Set path to one, such as {snapshots[-1]}."
        )
    return Found(path, dict.fromkeys(snapshots))


def _latest(storage: Storage, folders: list[str], store: str, path: str) -> tuple[str, Manifest]:
    """The latest backup in `folders`.

    An unreadable manifest is an error and is not skipped, as it may be the latest.
    """
    read = {folder: Manifest.read(storage, folder) for folder in folders}
    fitting = {folder: found for folder, found in read.items() if found.store == store}
    if not fitting:
        raise PermanentError(f"{storage.url(path)} has no backup of {store}, only of another store.")
    clusters = sorted({f"{found.cluster.namespace}/{found.cluster.name}" for found in fitting.values()})
    if len(clusters) > 1:
        parents = sorted({folder.rpartition("/")[0] for folder in fitting})
        raise PermanentError(
            f"{storage.url(path)} has backups of several clusters. Set path to one of: {', '.join(parents[:5])}."
        )
    folder, choices = newest(fitting)
    if choices:
        raise PermanentError(
            f"The latest backup at {storage.url(path)} does not descend from all the others: the cluster was "
            f"re-created, lost data or went back to an older backup. Set path to the one that you want: {choices}."
        )
    return folder, fitting[folder]


def newest(manifests: dict[str, Manifest]) -> tuple[str, str | None]:
    """The folder of the newest backup and, unless it descends from all the others, a text that lists the choices."""
    branch_tips: dict[str, Manifest] = {}
    rollbacks = manifest.rollbacks(manifests)
    for folder, found in sorted(manifests.items(), key=lambda item: item[1].time, reverse=True):
        since = manifests[rollbacks[folder]].time if folder in rollbacks else None
        descendants = (later for later in branch_tips.values() if since is None or later.time < since)
        if not any(later.descends_from(found) for later in descendants):
            branch_tips[folder] = found
    choices = [
        f"{folder} ({sum(file.size for file in found.files)} bytes"
        + ("" if found.keys is None else f", {found.keys} keys")
        + ")"
        for folder, found in branch_tips.items()
    ]
    more = f" and {len(choices) - _MAX_CHOICES} older ones" if len(choices) > _MAX_CHOICES else ""
    return next(iter(branch_tips)), ", ".join(choices[:_MAX_CHOICES]) + more if len(choices) > 1 else None


def earlier_backup(storage: Storage, folder: str, store: str, namespace: str, name: str) -> Found | None:
    """The backup that an earlier object of this name published, in `folder` or in a sibling folder."""
    parent = folder.rpartition("/")[0]
    read = {
        each: Manifest.read(storage, each)
        for each in manifest.backup_folders(storage.files(parent))
        if each.rpartition("/")[0] == parent and each.endswith(f"Z-{name}")
    }
    own = {
        each: found
        for each, found in read.items()
        if (found.store, found.backup.namespace, found.backup.name) == (store, namespace, name)
    }
    if not own:
        return None
    chosen, choices = (folder, None) if folder in own else newest(own)
    if choices:
        raise PermanentError(
            f"Backups of different data have had the name {name} at {storage.url(parent)}: {choices}. "
            "Restore one of them by its path. For a new backup, use a new name."
        )
    return find(storage, chosen, store)


def read(storage: Storage, path: str, record: File | None, key: Key | None, check: Check, *copies: Sink) -> None:
    """Streams a file's decrypted content to `copies`. Raises if its checksum or its format is wrong."""
    url, digest = storage.url(path), hashlib.sha256()

    def stored() -> Iterator[bytes]:
        for chunk in storage.read(path):
            digest.update(chunk)
            yield chunk

    def deliver(data: bytes) -> None:
        for sink in (check, *copies):
            sink.write(data)

    checksum = digest.hexdigest
    if not (record.name if record else path).endswith(ENCRYPTED):
        chunks = stored()
        if isinstance(check, HashingCheck):
            chunks, checksum = storage.read(path), check.sha256
        for chunk in chunks:
            deliver(chunk)
    elif key:
        key.decrypt(stored(), deliver, url)
    else:
        raise PermanentError(f"{url} is encrypted. Set encryption.secretName to the Secret with its key.")
    if record and checksum() != record.sha256:
        raise PermanentError(f"{url} is damaged: its checksum is not the one that was recorded.")
    if problem := check.problem():
        raise PermanentError(f"{url} {problem}.")

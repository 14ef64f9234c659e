"""Finding a backup, and reading its files with every check."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from rolecall_jobs import manifest
from rolecall_jobs.encryption import Key
from rolecall_jobs.errors import Refusal
from rolecall_jobs.manifest import File, Manifest, in_folder
from rolecall_jobs.storage import Sink, Storage

ENCRYPTED = ".age"
_MOST_CHOICES = 6
_PLAIN_ENDINGS = {"etcd": (".db", ".snapshot"), "redis": (".rdb",)}


class Check(Sink, Protocol):
    """Is given a file's content, and knows its format."""

    def problem(self) -> str | None: ...


@dataclass(frozen=True)
class Found:
    path: str  # what names this very backup from now on
    files: dict[str, File | None]  # by path; a plain file has no record
    manifest: Manifest | None = None

    @property
    def ancestry(self) -> dict[str, str]:
        return self.manifest.ancestry if self.manifest else {}


def find(storage: Storage, path: str, store: str, checksum: str | None = None) -> Found:
    """The one file at `path`, else the latest backup below it, else the plain files in it."""
    paths = storage.files(path)
    if path in paths and path.rpartition("/")[2] == manifest.NAME:
        return find(storage, path.rpartition("/")[0], store, checksum)
    if path in paths:
        return Found(path, {path: None})
    if folders := manifest.folders_with_one(paths):
        folder, latest = _latest(storage, folders, store, path)
        if checksum not in (None, latest.checksum):
            raise Refusal(f"{storage.url(folder)} is not the backup that was made there: its checksum differs.")
        files: dict[str, File | None] = {in_folder(folder, file.name): file for file in latest.files}
        if missing := sorted(files.keys() - paths.keys()):
            raise Refusal(f"{storage.url(missing[0])} is missing from its backup.")
        return Found(folder, files, latest)
    endings = _PLAIN_ENDINGS[store]
    plain = sorted(
        each for each in paths if each.rpartition("/")[0] == path and each.removesuffix(ENCRYPTED).endswith(endings)
    )
    if checksum or not plain:
        raise Refusal(f"There is no backup at {storage.url(path)}. Check the location and its path.")
    if store == "etcd" and len(plain) > 1:
        raise Refusal(f"{storage.url(path)} has {len(plain)} snapshots. Set path to one, such as {plain[-1]}.")
    return Found(path, dict.fromkeys(plain))


def _latest(storage: Storage, folders: list[str], store: str, path: str) -> tuple[str, Manifest]:
    """One that cannot be read is refused, and not passed over: it may be the latest."""
    read = {folder: Manifest.read(storage, folder) for folder in folders}
    fitting = {folder: found for folder, found in read.items() if found.store == store}
    if not fitting:
        raise Refusal(f"{storage.url(path)} has no backup of {store}, only of another store.")
    clusters = sorted({f"{found.cluster.namespace}/{found.cluster.name}" for found in fitting.values()})
    if len(clusters) > 1:
        homes = sorted({folder.rpartition("/")[0] for folder in fitting})
        raise Refusal(
            f"{storage.url(path)} has backups of several clusters. Set path to one of: {', '.join(homes[:5])}."
        )
    folder, choices = newest(fitting)
    if choices:
        raise Refusal(
            f"The latest backup at {storage.url(path)} does not descend from all the others: the cluster was created "
            f"again, lost data or went back to an older backup. Set path to the one that you mean: {choices}."
        )
    return folder, fitting[folder]


def newest(manifests: dict[str, Manifest]) -> tuple[str, str | None]:
    """The folder of the newest backup. Unless it descends from all the others, also the choices, as text."""
    ends: dict[str, Manifest] = {}
    rollbacks = manifest.rollbacks(manifests)
    for folder, found in sorted(manifests.items(), key=lambda item: item[1].time, reverse=True):
        since = manifests[rollbacks[folder]].time if folder in rollbacks else None
        heirs = (later for later in ends.values() if since is None or later.time < since)
        if not any(later.descends_from(found) for later in heirs):
            ends[folder] = found
    choices = [
        f"{folder} ({sum(file.size for file in found.files)} bytes"
        + ("" if found.keys is None else f", {found.keys} keys")
        + ")"
        for folder, found in ends.items()
    ]
    more = f" and {len(choices) - _MOST_CHOICES} older ones" if len(choices) > _MOST_CHOICES else ""
    return next(iter(ends)), ", ".join(choices[:_MOST_CHOICES]) + more if len(choices) > 1 else None


def earlier_backup(storage: Storage, folder: str, store: str, namespace: str, name: str) -> Found | None:
    """What a backup object of this name has published before, at `folder` or beside it."""
    home = folder.rpartition("/")[0]
    read = {
        each: Manifest.read(storage, each)
        for each in manifest.folders_with_one(storage.files(home))
        if each.rpartition("/")[0] == home and each.endswith(f"Z-{name}")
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
        raise Refusal(
            f"Backups of different data have had the name {name} at {storage.url(home)}: {choices}. "
            "Restore one of them by its path. For a new backup, use a new name."
        )
    return find(storage, chosen, store)


def read(storage: Storage, path: str, record: File | None, key: Key | None, check: Check, *copies: Sink) -> None:
    """Passes the file's content to `copies`, and refuses it unless it is whole."""
    url, digest = storage.url(path), hashlib.sha256()

    def stored() -> Iterator[bytes]:
        for chunk in storage.read(path):
            digest.update(chunk)
            yield chunk

    def deliver(data: bytes) -> None:
        for sink in (check, *copies):
            sink.write(data)

    if not (record.name if record else path).endswith(ENCRYPTED):
        for chunk in stored():
            deliver(chunk)
    elif key:
        key.decrypt(stored(), deliver, url)
    else:
        raise Refusal(f"{url} is encrypted. Set encryption.secretName to the Secret with its key.")
    if record and digest.hexdigest() != record.sha256:
        raise Refusal(f"{url} is damaged: its checksum is not the one that was recorded.")
    if problem := check.problem():
        raise Refusal(f"{url} {problem}.")

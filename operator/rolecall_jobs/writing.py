"""Writes a backup: first its data, then verifies that, publishes it by a manifest, and only then prunes old ones."""

import contextlib
import hashlib
import itertools
import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from rolecall_jobs import holds, manifest, reading, removing, unfinished
from rolecall_jobs.encryption import Key
from rolecall_jobs.errors import JobError, PermanentError
from rolecall_jobs.manifest import File, Manifest, in_folder
from rolecall_jobs.request import Request
from rolecall_jobs.storage import Sink, Storage

_MAX_SPANS = 20  # they must fit in a container's termination message


class Draft:
    """One attempt to write a backup, in the folder that the request names.

    Kubernetes may run a Job's pod again, even while the first still runs on a node that it has lost. So no attempt
    writes or deletes a file of another, and the first manifest stands.
    """

    def __init__(self, storage: Storage, key: Key | None, request: Request) -> None:
        self._storage, self._key, self._request = storage, key, request
        self._folder = request.place.path
        self._parent = self._folder.rpartition("/")[0]
        self.attempt = unfinished.new_attempt()
        self._is_first = True
        self._written: list[str] = []
        self._may_be_published = False

    def resume(self, attempt: str, written: Manifest) -> None:
        """Continues the attempt that an earlier container of this pod began."""
        self.attempt, self._written = attempt, [file.name for file in written.files]

    def published(self) -> Manifest | None:
        """The manifest, if an earlier attempt has already published this backup."""
        if self._folder not in manifest.backup_folders(self._storage.files(self._folder)):
            return None
        found = Manifest.read(self._storage, self._folder)
        if found.backup != self._request.backup:
            raise PermanentError(f"{self._storage.url(self._folder)} holds another backup, which is left as it is.")
        return found

    def begin(self, **facts: Any) -> dict[str, Any]:
        """Returns the first fields of the manifest. Cleans up after Jobs past their deadline, and marks the folder."""
        request, now = self._request, datetime.now(UTC)  # take the time first, because the clean-up may be slow
        unfinished.clean_up(self._storage, self._parent, time.time() - request.timeout_seconds)
        unfinished.mark(self._storage, self._folder, self.attempt)
        # Each attempt marks the folder and then lists it, so two can never both find themselves alone.
        self._is_first = len(self._storage.files(self._folder)) == 1
        asked: dict[str, Any] = {"cluster": request.cluster, "backup": request.backup, "trigger": request.trigger}
        asked |= {"lineage": request.lineage}
        recipient = self._key and self._key.recipient
        return {"time": now, "recipient": recipient, **asked, **facts}

    def write(self, name: str, chunks: Iterable[bytes], **facts: Any) -> File:
        name = name if self._is_first else unfinished.name_for(name, self.attempt)
        name += reading.ENCRYPTED if self._key else ""
        self._written.append(name)
        digest, size = hashlib.sha256(), 0
        with self._storage.writer(in_folder(self._folder, name)) as sink:

            def keep(data: bytes) -> None:
                nonlocal size
                size += len(data)
                digest.update(data)
                sink.write(data)

            if self._key:
                self._key.encrypt(chunks, keep)
            else:
                for chunk in chunks:
                    keep(chunk)
            if not self._is_marked():
                raise JobError(f"{self._storage.url(self._folder)} was deleted while the backup was being written.")
        return File(name=name, size=size, sha256=digest.hexdigest(), **facts)

    def verify(self, file: File, check: reading.Check, *copies: Sink) -> None:
        reading.read(self._storage, in_folder(self._folder, file.name), file, self._key, check, *copies)

    @contextlib.contextmanager
    def discarded_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            # A manifest whose write has timed out may still arrive. The marker stays, so a later Job cleans up.
            if not self._may_be_published:
                self._discard()
            raise

    def publish(self, finished: Manifest) -> Manifest:
        """Writes the manifest, which makes the backup visible. Returns it, or that of an attempt that came first."""
        needed = {in_folder(self._folder, name) for name in (*self._written, self.attempt + unfinished.SUFFIX)}
        if missing := sorted(needed - self._storage.files(self._folder).keys()):
            raise JobError(f"{self._storage.url(missing[0])} was deleted while the backup was being written.")
        self._may_be_published = True
        self._storage.create(in_folder(self._folder, manifest.NAME), finished.as_json())
        published = Manifest.read(self._storage, self._folder)
        if published.as_json() == finished.as_json() and not self._is_marked():
            # Another Job has just taken this attempt for dead, and may be deleting its files.
            unfinished.mark(self._storage, self._folder, unfinished.new_attempt())
            self._storage.remove(in_folder(self._folder, manifest.NAME))
            raise JobError(f"{self._storage.url(self._folder)} was deleted while the backup was being published.")
        self._written = [name for name in self._written if name not in {file.name for file in published.files}]
        self._discard()
        return published

    def _is_marked(self) -> bool:
        """False once another Job has taken this attempt for dead. Its file names may then be in use again."""
        return bool(self._storage.files(in_folder(self._folder, self.attempt + unfinished.SUFFIX)))

    def _discard(self) -> None:
        """Deletes this attempt's unpublished files, and then its marker. After an error, a later Job does that."""
        with contextlib.suppress(JobError):
            if not self._is_marked():
                return
            for name in self._written:
                self._storage.remove(in_folder(self._folder, name))
            unfinished.unmark(self._storage, self._folder, self.attempt)

    def finish(self, published: Manifest) -> dict[str, Any]:
        """Prunes old backups, and returns the status of this one."""
        result = describe(self._storage, self._folder, published)
        if not self._request.keep:
            return result
        try:
            return result | self._prune(published, self._request.keep)
        except JobError as error:
            return result | {"pruneError": str(error)[:500]}

    def _prune(self, newest: Manifest, keep: int) -> dict[str, Any]:
        """Prunes this cluster's scheduled backups. What remains is all from `keptSince` on, and those in `spared`."""
        manifests = {}
        for folder in manifest.backup_folders(self._storage.files(self._parent)):
            with contextlib.suppress(PermanentError):  # a backup with an unreadable manifest may not be ours
                manifests[folder] = Manifest.read(self._storage, folder)
        # A copy that someone has made in another folder is never pruned.
        ours = {
            folder: found
            for folder, found in manifests.items()
            if folder.rpartition("/")[0] == self._parent and folder.endswith(f"Z-{found.backup.name}")
        }
        # Keep the backups from before a rollback, and also the first one after it. Once the revision has caught up,
        # that one is the only evidence of the rollback.
        pinned = {folder for pair in manifest.rollbacks(ours).items() for folder in pair} - {self._folder}
        rotating = {folder: found for folder, found in ours.items() if folder not in pinned}
        due = expired(rotating, newest, keep)
        kept_since = min(
            found.time for each, found in rotating.items() if each not in due and _is_superseded(found, newest)
        )
        unheld = {folder: ours[folder] for folder in due if not holds.is_held(self._storage, folder)}
        removed, note = removing.remove_unlocked(self._storage, unheld)
        older = [(found.time, each in removed) for each, found in ours.items() if _is_scheduled(found, newest)]
        spared = _spans(sorted(each for each in older if each[0] < kept_since))
        return {"keptSince": _text(kept_since), "spared": spared or None, "pruneNote": note}


def describe(storage: Storage, folder: str, published: Manifest) -> dict[str, Any]:
    """The status of the backup in `folder`."""
    facts = published.model_dump(by_alias=True, include={"revision", "cluster_id", "keys", "proven", "invalid_views"})
    slots = [",".join(f"{first}-{last}" for first, last in file.slots) for file in published.files if file.slots]
    return facts | {
        "time": _text(published.time),
        "size": sum(file.size for file in published.files),
        "checksum": published.checksum,
        "version": published.version,
        "engine": published.engine,
        "location": storage.url(folder),
        # A container's termination message is limited to 4 KiB.
        "slots": slots if 0 < len(str(slots)) - 2 < 2000 else None,
        "gtidExecuted": published.gtid_executed if len(published.gtid_executed or "") < 1000 else None,
    }


def expired(manifests: dict[str, Manifest], newest: Manifest, keep: int) -> list[str]:
    """The folders to prune. `newest` is always kept, even if clock skew makes it look older than others."""
    superseded = [
        each for each, found in manifests.items() if _is_superseded(found, newest) and found.backup != newest.backup
    ]
    return sorted(superseded, key=lambda folder: manifests[folder].time, reverse=True)[keep - 1 :]


def _spans(backups: list[tuple[datetime, bool]]) -> list[str]:
    """Each series of backups that were not removed, as `FIRST/LAST`, or as its time if it has only one."""
    groups = itertools.groupby(backups, key=lambda backup: backup[1])
    series = [[moment for moment, _ in group] for is_removed, group in groups if not is_removed]
    if len(series) > _MAX_SPANS:
        series[: -_MAX_SPANS + 1] = [[series[0][0], series[-_MAX_SPANS][-1]]]
    return ["/".join(map(_text, sorted({times[0], times[-1]}))) for times in series]


def _is_scheduled(found: Manifest, newest: Manifest) -> bool:
    """Whether the same cluster's schedule took it. A cluster keeps its ID for as long as it keeps its volumes."""
    return found.trigger == "schedule" and found.cluster == newest.cluster


def _is_superseded(found: Manifest, newest: Manifest) -> bool:
    """Whether `newest` may replace `found` under the retention policy.

    A cluster that has lost data or was rolled back must not prune the backups that still have that data.
    """
    return _is_scheduled(found, newest) and newest.descends_from(found)


def _text(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

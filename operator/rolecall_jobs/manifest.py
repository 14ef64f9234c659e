"""manifest.json, which describes a backup.

It is stored beside the data, and written last. See docs/reference/backup-format.md.
"""

import hashlib
import json
from datetime import timedelta
from typing import Annotated, Self

import pydantic

from rolecall_jobs.errors import PermanentError
from rolecall_jobs.request import Identity, Lineage, Model
from rolecall_jobs.storage import Storage

NAME = "manifest.json"
FORMAT = 1  # increase it only if an older release would misread the manifest; unknown keys are ignored
_MAX_BYTES = 4 * 2**20
_OVERLAP = timedelta(seconds=30)  # backups this close may have read their revisions in either order
_MAX_ANCESTORS = 20  # they must fit in a container's termination message


class File(Model):
    name: Annotated[str, pydantic.StringConstraints(pattern=r"^\w[\w.-]*$")]
    size: int
    sha256: str  # of the file as it is stored
    slots: list[tuple[int, int]] | None = None


class Manifest(Model):
    format_version: int = FORMAT
    store: str
    engine: str
    version: str
    time: pydantic.AwareDatetime
    cluster: Identity
    backup: Identity
    trigger: str
    files: list[File] = pydantic.Field(min_length=1)
    recipient: str | None = None
    proven: bool = False
    revision: int | None = None
    cluster_id: str | None = None
    keys: int | None = None
    gtid_executed: str | None = None
    invalid_views: list[str] | None = None
    lineage: Lineage | None = None

    @classmethod
    def read(cls, storage: Storage, folder: str) -> Self:
        path, text = in_folder(folder, NAME), b""
        for chunk in storage.read(path):
            text += chunk
            if len(text) > _MAX_BYTES:
                break
        try:
            found = json.loads(text)
            if found["formatVersion"] > FORMAT:
                raise TooNew(
                    f"{storage.url(path)} has format {found['formatVersion']}, and this release reads up to "
                    f"{FORMAT}. Upgrade rolecall, or name an older backup."
                )
            return cls.model_validate(found)
        except (ValueError, LookupError, TypeError):
            raise PermanentError(f"{storage.url(path)} is damaged, or is not the manifest of a backup.") from None

    def as_json(self) -> bytes:
        return self.model_dump_json(by_alias=True, exclude_none=True, indent=2).encode() + b"\n"

    @property
    def line(self) -> Lineage:
        """The backup's lineage. An older manifest has none, so it gets its store's current ID and no ancestors."""
        return self.lineage or Lineage(id=self.cluster_id or self.cluster.uid)

    def descends_from(self, older: "Manifest") -> bool:
        """Whether this backup's data is a later state of the data in `older`."""
        if older.line.id == self.line.id:
            # An etcd cluster that starts again empty in the same resource may get the cluster ID that it had.
            return older.cluster.uid == self.cluster.uid or not (older.lineage and self.lineage)
        branched = self.line.ancestors.get(older.line.id)
        return branched is not None and older.time <= branched

    @property
    def ancestry(self) -> dict[str, str]:
        """The ancestors of a store that is restored from this backup."""
        lines = [*self.line.ancestors.items(), (self.line.id, self.time)]
        return {line: time.isoformat() for line, time in sorted(lines, key=lambda item: item[1])[-_MAX_ANCESTORS:]}

    @property
    def checksum(self) -> str:
        """The SHA-256 of the only file or, with several files, of what `sha256sum` prints for all of them."""
        listing = "".join(f"{file.sha256}  {file.name}\n" for file in self.files)
        return "sha256:" + (
            self.files[0].sha256 if len(self.files) == 1 else hashlib.sha256(listing.encode()).hexdigest()
        )


class TooNew(PermanentError):
    """A newer release wrote the manifest, in a format that this one cannot read."""


def rollbacks(manifests: dict[str, Manifest]) -> dict[str, str]:
    """Detects that etcd's volumes were rolled back, for example from a volume snapshot.

    Maps the folder of each backup from before a rollback to that of the first later backup with a lower revision.
    """
    by_time = sorted(manifests.items(), key=lambda item: item[1].time)
    found = {}
    for index, (folder, older) in enumerate(by_time):
        for later_folder, later in by_time[index + 1 :]:
            is_behind = (later.revision or 0) < (older.revision or 0) and later.time - older.time > _OVERLAP
            if is_behind and later.line.id == older.line.id:
                found[folder] = later_folder
                break
    return found


def in_folder(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def backup_folders(paths: dict[str, float]) -> list[str]:
    return sorted(folder for folder, _, name in (path.rpartition("/") for path in paths) if name == NAME)

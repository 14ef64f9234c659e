"""The request that the role passes to a Job, and the paths at which the Job's volumes are mounted."""

from pathlib import Path

import pydantic
from pydantic.alias_generators import to_camel

VOLUME = Path("/backups")
SCRATCH = Path("/scratch")
STORE_SECRETS = Path("/etc/rolecall/store")
KEY_FILE = Path("/etc/rolecall/encryption/key")
S3_CA_FILE = Path("/etc/rolecall/s3/ca.crt")
HELD_FILE = Path("/etc/rolecall/pod/held")


class Model(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(alias_generator=to_camel, populate_by_name=True, frozen=True)


class Bucket(Model):
    bucket: str
    prefix: str = ""
    endpoint: str | None = None
    region: str | None = None
    addressing: str = "auto"


class Pvc(Model):
    claim_name: str


class Location(Model):
    """A backup's location, as in spec.restoreFrom."""

    s3: Bucket | None = None
    pvc: Pvc | None = None
    path: str = ""


class Identity(Model):
    namespace: str
    name: str
    uid: str


class Lineage(Model):
    """The history of a store's data. A new line, with a new ID, begins when a store is created, restored or emptied."""

    id: str
    # For each earlier line, the time of the backup at which this data branched off.
    ancestors: dict[str, pydantic.AwareDatetime] = {}


class Request(Model):
    place: Location
    store: str = ""
    kind: str = ""  # of the store
    host: str = ""
    tls: bool = False
    server: str = ""  # the engine and version that is to load the data, such as "etcd 3.5.16"
    prove: bool = False

    # For a backup
    cluster: Identity | None = None
    backup: Identity | None = None
    lineage: Lineage | None = None
    trigger: str = "request"
    keep: int | None = None
    search: bool = False  # whether to look first for a backup that an earlier object of this name took
    timeout_seconds: int = 3600

    # For a restore
    databases: int = 16  # of the Redis store that is restored into
    accept_omissions: bool = False
    database: str | None = None  # for a MySQL dump that does not name its own
    checksum: str | None = None
    holder: str = "restore"  # the name of the restore's hold file

    # For the copy of a volume
    sender: str = ""  # the host name of the sending Job
    delete_other_files: bool = False

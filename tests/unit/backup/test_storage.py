"""The storage layer, on a real folder."""

import hashlib
import os
import struct
from datetime import UTC, datetime

import pyrage
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from rolecall_jobs import __main__ as jobs
from rolecall_jobs import reading, writing
from rolecall_jobs.context import Context
from rolecall_jobs.encryption import Key
from rolecall_jobs.errors import JobError, PermanentError
from rolecall_jobs.etcd.snapshot import SnapshotCheck
from rolecall_jobs.manifest import Manifest
from rolecall_jobs.request import Request
from rolecall_jobs.storage import Volume
from tests.support.cluster import ROOT

DATABASE = (bytes(16) + struct.pack("<I", 0xED0CDAED)).ljust(512 * 300, b"x")
SNAPSHOT = DATABASE + hashlib.sha256(DATABASE).digest()


def identity(name, uid=None):
    return {"namespace": "n", "name": name, "uid": uid or name}


def back_up(storage, name, year=2000, chunks=(SNAPSHOT,), key=None, cluster="c", uid=None, trigger="schedule"):
    asked = {"cluster": identity(cluster, uid), "backup": identity(name), "trigger": trigger}
    request = Request(place={"path": f"n/{cluster}/Z-{name}"}, keep=2 if trigger == "schedule" else None, **asked)
    draft = writing.Draft(storage, key, request)
    with draft.discarded_on_failure():
        begun = draft.begin(store="etcd", engine="etcd", version="3.5.16", time=datetime(year, 1, 1, tzinfo=UTC))
        file = draft.write("snapshot.db", chunks)
        draft.verify(file, SnapshotCheck())
        draft.publish(manifest := Manifest(**begun, files=[file]))
    return draft.finish(manifest)


def names(storage):
    return {path.split("/")[2].removeprefix("Z-") for path in storage.files("")}


def new_key():
    return str(pyrage.x25519.Identity.generate())


@pytest.fixture
def storage(tmp_path):
    return Volume(tmp_path, "claim")


@given(st.lists(st.integers(0, len(SNAPSHOT)), max_size=6), st.none() | st.integers(0, len(SNAPSHOT) - 1))
def test_any_flipped_bit_is_seen_however_the_stream_is_cut(cuts, flipped):
    content, check = bytearray(SNAPSHOT), SnapshotCheck()
    if flipped is not None:
        content[flipped] ^= 1
    for start, end in zip([0, *sorted(cuts)], [*sorted(cuts), None], strict=True):
        check.write(bytes(content[start:end]))
    assert (check.problem() is None) == (flipped is None)
    assert check.sha256() == hashlib.sha256(content).hexdigest()


def test_retention_goes_by_recorded_time_and_spares_all_but_this_clusters_scheduled_backups(storage):
    back_up(storage, "asked", 1990, trigger="request")
    back_up(storage, "upgrade", 1990, trigger="upgrade")
    back_up(storage, "predecessor", 1990, uid="lost")
    for name, year in (("z", 2001), ("b", 2003), ("y", 2002)):
        back_up(storage, name, year)
    assert names(storage) == {"asked", "upgrade", "predecessor", "b", "y"}
    back_up(storage, "slow-clock", 1999)
    assert names(storage) == {"asked", "upgrade", "predecessor", "b", "slow-clock"}


@pytest.mark.parametrize("key", [None, Key(new_key())])
def test_a_stream_that_breaks_or_ends_early_leaves_nothing_and_prunes_nothing(storage, key):
    def breaking():
        yield SNAPSHOT[:70000]
        raise JobError("the source died")

    for name in "ab":
        back_up(storage, name)
    with pytest.raises(JobError, match="the source died"):
        back_up(storage, "c", 2001, breaking(), key)
    with pytest.raises(JobError, match="cut short"):
        back_up(storage, "d", 2001, [SNAPSHOT[:70000]], key)
    assert names(storage) == {"a", "b"}


def test_partial_files_of_a_killed_job_are_deleted_after_the_deadline(storage, tmp_path):
    for name in ("old", "new"):
        with storage.writer(f"n/c/Z-{name}/snapshot.db.partial") as file:
            file.write(b"x")
    os.utime(tmp_path / "n/c/Z-old/snapshot.db.partial", (0, 0))
    back_up(storage, "a")
    assert names(storage) == {"new", "a"}


def test_an_older_key_below_the_new_one_still_opens_its_backups(storage):
    old = new_key()
    back_up(storage, "a", key=Key(old))
    ((path, record),) = reading.find(storage, "", "etcd").files.items()
    reading.read(storage, path, record, Key(f"\ufeff# new\r\n{new_key()}\r\n\r\n{old}"), SnapshotCheck())


def test_an_invalid_key_is_not_quoted_in_the_error():
    with pytest.raises(PermanentError, match="age-keygen") as refusal:
        Key("hunter2")
    assert "hunter2" not in str(refusal.value) and not refusal.value.__context__


def test_the_latest_is_by_time_and_is_never_guessed_among_clusters(storage):
    for name, year in (("a", 2002), ("z", 2001)):
        back_up(storage, name, year)
    assert reading.find(storage, "", "etcd").path == "n/c/Z-a"
    back_up(storage, "other", cluster="d")
    with pytest.raises(PermanentError, match="one of: n/c, n/d"):
        reading.find(storage, "", "etcd")


def test_an_intact_snapshot_that_is_not_the_recorded_one_is_refused(storage, tmp_path):
    back_up(storage, "a")
    ((path, record),) = reading.find(storage, "", "etcd").files.items()
    other = DATABASE[:-1] + b"y"
    (tmp_path / path).write_bytes(other + hashlib.sha256(other).digest())
    with pytest.raises(PermanentError, match="its checksum is not the one that was recorded"):
        reading.read(storage, path, record, None, SnapshotCheck())


def test_a_backup_job_that_searches_stops_only_for_the_backup_of_an_earlier_object(storage):
    def found(name, uid, search=True):
        request = Request(place={"path": f"n/c/laterZ-{name}"}, store="etcd", backup=identity(name, uid), search=search)
        return jobs.taken_earlier(Context(request, storage, None)).get("path")

    back_up(storage, "a")
    assert found("a", "re-created") == "n/c/Z-a"
    assert [found("a", "a"), found("b", "b"), found("a", "re-created", search=False)] == [None] * 3


def test_a_manifest_cannot_name_a_file_outside_its_folder(storage, tmp_path):
    back_up(storage, "a")
    file = tmp_path / "n/c/Z-a/manifest.json"
    file.write_text(file.read_text().replace('"snapshot.db"', '"../../../secret"'))
    with pytest.raises(PermanentError, match="is damaged"):
        reading.find(storage, "", "etcd")


def test_all_crds_have_the_same_s3_and_encryption_schemas():
    def found(schema, name):
        for key, value in schema.get("properties", {}).items():
            yield from [value] if key == name else found(value, name)

    crds = [yaml.safe_load(file.read_text()) for file in ROOT.glob("deploy/crds/[!k]*.yaml")]
    for name in ("s3", "encryption"):
        first, *others = (
            each for crd in crds for each in found(crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"], name)
        )
        assert len(others) >= 9 and others == [first] * len(others)

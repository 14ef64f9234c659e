"""The copy of a backup PVC, between real folders and over a real socket."""

import contextlib
import os
import threading
import urllib.request

import pytest

from plugins.filter.backup_volume import new_age_identity
from rolecall_jobs import moving
from rolecall_jobs.encryption import Key
from rolecall_jobs.errors import JobError, PermanentError
from rolecall_jobs.storage import Volume

KEY = Key(new_age_identity())
FILES = {"n/s/first/manifest.json": b"a secret", "n/s/first/snapshot.db": bytes(range(256)) * 9000, "ü ?#%/empty": b""}


def fill(root, files):
    root.mkdir(exist_ok=True)
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content)
        os.utime(root / path, (1000, 1000))
    return root


def contents(root):
    return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}


@contextlib.contextmanager
def sending(root):
    with moving.server(root, Volume(root, "old"), KEY, ("127.0.0.1", 0)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def receive(address, root, delete_others=False):
    files = moving.fetch_index(address, KEY)
    return moving.fetch_files(address, KEY, files, root, Volume(root, "new"), delete_others)


@pytest.mark.parametrize("delete_others", [True, False])
def test_every_file_arrives_with_its_time_over_whatever_an_earlier_attempt_left(tmp_path, delete_others):
    other = {"n/s/pruned/manifest.json": b"old"}
    new = fill(tmp_path / "new", {"n/s/first/snapshot.db": b"half"} | other)
    with sending(fill(tmp_path / "old", FILES)) as address:
        assert receive(address, new, delete_others) == {"files": 3}
    assert contents(new) == FILES | ({} if delete_others else other)
    assert {(new / path).stat().st_mtime for path in FILES} == {1000}


def test_links_stay_links(tmp_path):
    old, links = fill(tmp_path / "old", FILES), {"n/latest": "s/first", "db": "n/s/first/snapshot.db", "n/x": "gone"}
    for path, target in links.items():
        (old / path).symlink_to(target)
    with sending(old) as address:
        for _ in range(2):
            receive(address, new := fill(tmp_path / "new", {}), delete_others=True)
    assert {path: str((new / path).readlink()) for path in links} == links
    assert contents(new) == contents(old)


def test_nothing_can_be_read_without_the_key(tmp_path):
    with sending(fill(tmp_path, FILES)) as address:
        for name in ("index", "0"):
            sent = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://{address}/{name}").read()
            assert sent.startswith(b"age-encryption.org") and b"secret" not in sent and b"manifest" not in sent
        with pytest.raises(PermanentError, match="another key"):
            moving.fetch_index(address, Key(new_age_identity()))


def test_a_file_that_changes_after_it_was_listed_fails_the_copy(tmp_path):
    with sending(old := fill(tmp_path / "old", FILES)) as address:
        fill(old, {"n/s/first/manifest.json": b"A secret"})
        with pytest.raises(JobError, match=r"pvc://new/n/s/first/manifest\.json differs"):
            receive(address, fill(tmp_path / "new", {}))


def test_a_sender_that_is_gone_is_worth_a_retry(tmp_path):
    with sending(tmp_path) as address:
        pass
    with pytest.raises(JobError, match="does not answer") as raised:
        moving.fetch_index(address, KEY)
    assert not isinstance(raised.value, PermanentError)


@pytest.mark.parametrize("folder", ["n/s", "lost+found"])
def test_an_unreadable_folder_stops_the_copy_unless_it_is_the_file_systems_own(tmp_path, monkeypatch, folder):
    def scandir(path, real=os.scandir):
        if path == str(tmp_path / folder):
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    fill(tmp_path, FILES | {"lost+found/1": b""})
    monkeypatch.setattr(os, "scandir", scandir)  # root could read it whatever its mode
    refused = pytest.raises(PermanentError, match="n/s cannot be read") if folder == "n/s" else contextlib.nullcontext()
    with refused, sending(tmp_path) as address:
        assert {file.path for file in moving.fetch_index(address, KEY)} == set(FILES)


@pytest.mark.parametrize(
    ("first", "second", "waits"), [(False, False, False), (False, True, True), (True, False, True)]
)
def test_the_sender_has_the_volume_to_itself_and_other_jobs_share_it(tmp_path, first, second, waits):
    entered = threading.Event()

    def job():
        with moving.locked(tmp_path, alone=second):
            entered.set()

    with moving.locked(tmp_path, alone=first):
        threading.Thread(target=job).start()
        assert entered.wait(0.2 if waits else 30) != waits
    assert entered.wait(30)

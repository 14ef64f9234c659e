"""What the view says about members that are busy, and about volumes that are damaged."""

import pytest

from plugins.module_utils.etcd.log import CORRUPT, EMPTY, OLDER, UNREADABLE, crash_cause
from plugins.module_utils.kube.pods import TEMPLATE_CHECKSUM
from tests.unit.etcd.test_view import LONG_AGO, FakeCluster

DB = '{"level":"panic","msg":"failed to open database","error":"open /var/lib/etcd/data/member/snap/db: %s"}'
STACKS = "\n\ngoroutine 1 [running]:\n%s\n\ngoroutine 2 [select]:\ngo.etcd.io/bbolt.(*DB).Begin()"


def make_busy(fake, index):
    fake.set_state(index, {"running": {}})
    fake.pods[index]["status"] |= {"startTime": LONG_AGO}
    fake.pods[index]["status"]["conditions"][0]["lastTransitionTime"] = "1970-01-01T00:01:00Z"
    fake.answers[f"s-etcd-{index}-0"] = {"error": "timed out", "busy": True, "healthy": False}


def crash(fake, index, code, message):
    fake.set_state(index, {"terminated": {"exitCode": code, "reason": "Error", "message": message}})


@pytest.mark.parametrize("busy", [[2], [0, 1, 2]], ids=["one", "all"])
@pytest.mark.parametrize("edit", ["none", "roll", "shrink"])
def test_a_busy_member_is_neither_restarted_nor_removed(busy, edit):
    fake = FakeCluster()
    fake.checksum, fake.cr["spec"]["size"] = "new" if edit == "roll" else "old", 1 if edit == "shrink" else 3
    for index in busy:
        make_busy(fake, index)
    fake.listed = [] if 0 in busy else fake.listed
    assert fake.trouble_and_reason() == (None, "MemberBusy")


@pytest.mark.parametrize(("code", "message"), [(137, ""), (143, ""), (128, ""), (2, DB % "no space left on device")])
def test_a_member_that_was_killed_or_has_a_full_disk_keeps_its_volume_past_the_grace_time(code, message):
    fake = FakeCluster()
    crash(fake, 2, code, message)
    assert fake.trouble_and_reason() == (None, "MemberDown")


def test_an_unreadable_volume_is_kept_while_a_new_pod_template_may_be_the_cause():
    fake = FakeCluster()
    crash(fake, 2, 2, DB % "permission denied")
    assert fake.trouble_and_reason()[0] == "lost_members"
    fake.pods[2]["metadata"]["annotations"][TEMPLATE_CHECKSUM] = "another user"
    assert fake.trouble_and_reason()[0] == "broken_members"


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ('{"level":"fatal","msg":"discovery failed","error":"walpb: crc mismatch"}', CORRUPT),
        ("2026-01-01 00:00:00.1 C | etcdserver: open wal error: wal: file not found", CORRUPT),
        ("panic: cannot use none as id", CORRUPT),
        ("panic: recovering backend from snapshot error: (snap: snapshot file doesn't exist)", CORRUPT),
        ("fatal error: fault\n[signal SIGBUS]" + STACKS % "go.etcd.io/bbolt.(*Tx).page()", CORRUPT),
        ("panic: tocommit(9) is out of range [lastIndex(5)]", OLDER),
        ("2026-01-01 00:00:00.1 C | etcdmain: couldn't find local name", EMPTY),
        (DB % "permission denied", UNREADABLE),
        (DB % "cannot allocate memory", None),
        ("panic: some bug" + STACKS % "main.main()", None),
        ("SIGABRT: abort" + STACKS % "go.etcd.io/bbolt.(*Tx).page()", None),
        ('{"level":"warn","error":"snap: crc mismatch"}\n{"level":"fatal","error":"address already in use"}', None),
        ('{"level":"fatal","error":"read /tmp: is a directory"}', None),
        ("flag provided but not defined: -no-such-flag", None),
    ],
)
def test_damage_is_read_from_the_fatal_part_of_the_log(log, cause):
    assert crash_cause(log)["damage"] == cause

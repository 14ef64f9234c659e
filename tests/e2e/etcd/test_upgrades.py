import pytest

from tests.support.etcd_cluster import KEYS
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

IMAGE = "gcr.io/etcd-development/etcd"


@pytest.fixture(scope="module")
def store(create_etcd):
    return create_etcd("store", version="3.4.16")


def steps(store):
    return [(step["version"], step["state"]) for step in store.status()["upgrade"]["steps"]]


def test_an_upgrade_under_authentication_is_refused(store):
    store.edit(version="3.5.16", auth={"enabled": True})
    assert "turn spec.auth off" in store.message("Stalled", reason="InvalidSpec")
    store.edit(version="3.4.16", auth={"enabled": False})
    store.wait_for()


def test_no_member_is_touched_without_a_good_backup(store):
    pods = store.uids("pods")
    store.edit(version="3.5.16", backup={"timeoutSeconds": 1})
    assert "No member was touched" in store.message("Stalled", reason="UpgradeBackupFailed")
    store.edit(version="3.4.16", backup=None)
    assert "upgrade" not in store.wait_for()["status"] and store.uids("pods") == pods


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({"image": f"{IMAGE}:absent"}, "cannot pull the image"),
        ({"config": {"no-such-flag": 1}}, "exited with status"),
        ({"image": f"{IMAGE}:v3.4.23"}, "holds 3.4.23"),
    ],
)
def test_a_member_that_does_not_come_up_is_rolled_back_and_nothing_is_retried(store, operator, writing, spec, expected):
    """coreos/etcd-operator 1211."""
    ids, before, backups = store.ids(), store.uids("pods"), len(store.backups("upgrade"))
    with writing(store):
        store.edit(version="3.5.16", upgrade={"timeoutSeconds": 15}, healing={"graceSeconds": 0}, **spec)
        assert expected in store.message("Stalled", reason="UpgradeRolledBack")
    after = store.uids("pods")
    assert len(after.items() & before.items()) == 2 and store.ids() == ids
    assert (store.status()["version"], store.status()["healthyMembers"]) == ("3.4.16", 3)
    with operator.away():
        pass
    operator.current.run_once_more(store.resource)
    assert store.uids("pods") == after and len(store.backups("upgrade")) == backups + 1
    store.edit(version="3.4.16", upgrade=None, healing=None, **dict.fromkeys(spec))
    store.assert_whole()
    assert store.uids("pods") == after


def test_a_minor_upgrade_takes_a_verified_backup_and_restarts_the_followers_first(store, operator, writing):
    leader, ids = store.leader(), store.ids()
    with writing(store):
        store.edit(version="3.5.16")
        kills = operator.kill_until_ready(store, seed=2)
    print(f"FIGURES the operator was killed {kills} times")
    started = sorted(store.children("pods").values(), key=lambda pod: pod["metadata"]["creationTimestamp"])
    assert started[-1]["metadata"]["name"] == leader and store.ids() == ids
    backup = store.backups("upgrade")[store.status()["upgrade"]["backup"]]
    assert (
        backup["proven"]
        and backup["version"] == "3.4.16"
        and backup["time"] <= started[0]["metadata"]["creationTimestamp"]
    )
    assert (store.status()["version"], steps(store)) == ("3.5.16", [("3.5.16", "Done")])
    store.assert_whole()


def test_a_floor_becomes_a_step_and_a_path_that_skips_it_is_refused(store):
    """etcd-io/etcd 20793. The sandbox has no 3.5.32, so the step is seen to begin, and to be rolled back."""
    store.edit(version="3.7.1", upgrade={"via": ["3.6.14"]})
    assert "add 3.5.32" in store.message("Stalled", reason="InvalidSpec")
    store.edit(
        image="last-step:only",
        upgrade={"via": None, "repository": "mirror/etcd", "timeoutSeconds": 10, "backup": False},
    )
    assert "mirror/etcd:v3.5.32" in store.message("Stalled", reason="UpgradeRolledBack")
    assert steps(store) == [("3.5.32", "RolledBack"), ("3.6.11", "Pending"), ("3.7.1", "Pending")]
    store.edit(version="3.5.16", image=None, upgrade=None)
    store.assert_whole()


def test_a_downgrade_is_refused_and_only_an_explicit_restore_goes_back(store, operator, writing):
    """scality/metalk8s 1750."""
    pods = store.uids("pods")
    with writing(store):
        store.edit(version="3.4.16")
        assert "create an EtcdRestore" in store.message("Stalled", reason="InvalidSpec")
        operator.current.run_once_more(store.resource)
    assert store.uids("pods") == pods
    store.namespace.wait_for(store.restore("back", backup=list(store.backups("upgrade"))[-1], force=True))
    store.assert_whole()
    assert store.status()["version"] == "3.4.16"


def test_an_upgrade_passes_through_the_releases_in_via(store, operator, writing):
    shown, ids = [], store.ids()

    def look():
        shown.append(steps(store) if "upgrade" in store.status() else None)

    with writing(store):
        store.edit(version="3.5.16", upgrade={"via": ["3.4.23"]})
        kills = operator.kill_until_ready(store, seed=3, check=look)
    print(f"FIGURES the operator was killed {kills} times")
    assert [("3.4.23", "Rolling"), ("3.5.16", "Pending")] in shown
    assert steps(store) == [("3.4.23", "Done"), ("3.5.16", "Done")] and store.ids() == ids
    newest = sorted(store.backups("upgrade").values(), key=lambda backup: backup["time"])[-2:]
    assert [backup["version"] for backup in newest] == ["3.4.16", "3.4.23"]
    store.assert_whole()
    store.remove()


def test_a_single_member_is_rolled_back_only_if_its_data_allows_it(create_etcd, operator):
    store = create_etcd("lone", size=1, version="3.4.23", upgrade={"timeoutSeconds": 15})
    store.edit(version="3.5.16", config={"no-such-flag": 1})
    store.wait_for("Stalled", reason="UpgradeRolledBack")
    assert store.read() == KEYS

    # Unseen by the operator, the member runs 3.5 for a while, and then fails for good.
    store.edit(config=None)
    eventually(lambda: "RestartingLoneMember" in store.reasons() and store.status()["upgrade"]["phase"] == "Rolling")
    (member,) = store.ids()
    eventually(lambda: "v3.5.16" in str(store.namespace.get(f"statefulset/{member[:-2]}")["spec"]), interval=0.05)
    with operator.away():
        store.delete_pods(member)
        eventually(lambda: "updated cluster version" in store.namespace.kubectl("logs", member, check=False).stdout)
        store.hold_down(member)
        store.edit(image=f"{IMAGE}:absent")
    message = store.message("Stalled", reason="PointOfNoReturn")
    assert f"EtcdRestore of the backup {store.status()['upgrade']['backup']}" in message
    assert "Restored" not in store.reasons()
    store.edit(image=None)
    store.assert_whole()
    assert store.status()["version"] == "3.5.16"

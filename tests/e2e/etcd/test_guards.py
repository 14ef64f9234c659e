"""The etcd modules, called as a runbook with a wrong condition would call them, refuse to cost the quorum or the data."""

import pytest

from tests.support.etcd_cluster import KEYS
from tests.support.forked_module import result_of
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

OBJECTS = "pods,persistentvolumeclaims,statefulsets"


class Modules:
    """Calls modules on a store whose operator is away."""

    def __init__(self, store):
        self.store, self.ids, self.leader = store, store.ids(), store.leader()
        files = store.material(f"{store.name}-client-tls")
        self.login = {
            "namespace": store.namespace.name,
            "tls": {"ca": files["ca.crt"], "certificate": files["tls.crt"], "key": files["tls.key"]},
        }

    def run(self, module, **options):
        return result_of(f"etcd_{module}", self.login | options, self.store.namespace.cluster)

    def via(self, module, member=None, **options):
        name = member or self.leader
        address = self.store.namespace.get(f"pod/{name}")["status"]["podIP"]
        return self.run(module, via={"name": name, "ip": address, "id": self.ids[name]}, **options)

    def restart(self, name, members=None, **options):
        uid = self.store.uids("pods")[f"Pod/{name}"]
        members = [{"name": each} for each in members or self.ids]
        return self.run("restart_member", **{"members": members, "name": name, "uid": uid} | options)


@pytest.fixture(scope="module")
def store(create_etcd):
    return create_etcd("store")


def test_while_one_of_three_is_down_the_others_are_not_stopped_or_removed(store, operator):
    with operator.away():
        modules, (down, follower) = Modules(store), store.followers()
        store.hold_down(down)
        store.namespace.kubectl("delete", "pdb", "store-etcd")  # so that only the modules can refuse
        before = store.uids(OBJECTS)
        needed = f"{follower} is needed for the quorum while these do not serve: {down}"
        assert modules.restart(follower)["deferred"] == needed
        assert modules.via("remove_member", id=modules.ids[follower])["deferred"] == needed
        assert modules.via("defragment", follower)["deferred"] == needed
        assert "cannot lead" in modules.via("move_leader", id=modules.ids[down])["deferred"]
        for name in (follower, modules.leader):  # a list that hides the other members changes nothing
            assert "deferred" in modules.restart(name, members=[name])
        for name in (down, follower):
            assert "is still a member" in modules.via("discard_member", name=name, node_down=True)["msg"]
        assert store.uids(OBJECTS) == before and store.read(pods=[follower]) == KEYS

        assert modules.restart(down, uid="of-an-earlier-pod")["changed"] is False
        assert modules.restart(down, _ansible_check_mode=True)["changed"] and store.uids(OBJECTS) == before
        assert modules.restart(down)["changed"]
    store.assert_whole()
    assert store.ids() == modules.ids


def test_restarting_all_members_at_once_restarts_one(store, operator):
    with operator.away():
        modules = Modules(store)
        store.namespace.kubectl("delete", "pdb", "store-etcd")
        first, second = store.followers()
        assert modules.restart(first)["changed"]
        assert first in modules.restart(second)["deferred"]
    store.assert_whole()


def test_a_learner_that_does_not_run_is_not_promoted(store, operator):
    with operator.away():
        modules, url = Modules(store), "https://store-etcd-9-0.store-etcd-peers.invalid:2380"
        eventually(lambda: modules.via("add_learner", peer_url=url)["changed"])
        (learner,) = (f"{each['ID']:x}" for each in store.ask("member", "list")["members"] if each.get("isLearner"))
        assert "store-etcd-9-0 does not answer" in modules.via("promote", id=learner)["deferred"]
        assert "is still a member" in modules.via("discard_member", name="store-etcd-9-0")["msg"]
        assert modules.via("remove_member", id=learner)["changed"]
    store.assert_whole()


def test_a_volume_is_discarded_only_after_a_removal_that_the_operator_announced(store, operator):
    with operator.away():
        modules, leaving = Modules(store), store.followers()[0]
        eventually(lambda: modules.via("remove_member", id=modules.ids[leaving])["changed"])
        assert "only two voters" in modules.restart(modules.leader)["deferred"]
        assert "lacks the annotation" in modules.via("discard_member", name=leaving)["msg"]
        assert "not a member's pod" in modules.via("discard_member", name="other-etcd-0-0")["msg"]
        store.namespace.kubectl("annotate", f"pvc/data-{leaving}", "rolecall.dev/removed=true")
        assert modules.via("discard_member", name=leaving)["changed"]
        eventually(lambda: not any(leaving.removesuffix("-0") in name for name in store.uids(OBJECTS)))
        assert modules.via("discard_member", name=leaving)["changed"] is False
    store.settle(without=[leaving])
    store.assert_whole()
    store.remove()


def test_an_only_member_restarts_unless_its_volume_would_go_with_it(create_etcd, operator):
    store = create_etcd("single", size=1)
    with operator.away():
        modules = Modules(store)
        before = store.uids("pods")
        assert modules.restart(modules.leader)["changed"]
        eventually(lambda: store.uids("pods") not in (before, {}) and store.read() == KEYS)
        store.namespace.kubectl("delete", "pvc", "--wait=false", f"data-{modules.leader}")
        assert "no other member is seen to have its data" in modules.restart(modules.leader)["deferred"]
    store.settle(without=[modules.leader])
    store.assert_whole()

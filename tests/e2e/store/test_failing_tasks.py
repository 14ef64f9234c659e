"""A task that keeps failing in a step that only one kind has. tests/contract covers the steps that all stores have."""

import shutil

import pytest
import yaml

from tests.contract.kinds import EtcdContract, RedisContract
from tests.contract.test_failing_steps import FAILING, fail_in
from tests.e2e.redis.test_defaults import policy, start_client
from tests.support import overlay
from tests.support.cluster import ROOT
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture
def start_failing(start_operator, tmp_path):
    """Starts an operator whose file `name` of the role fails while the store's label `fail` names it."""

    def start(role, name):
        tasks = shutil.copytree(ROOT / "roles" / role / "tasks", tmp_path / "overlay/roles" / role / "tasks")
        failing = FAILING | {"when": f"cr.metadata.labels.fail | default('') == '{name.removeprefix('steps/')}'"}
        steps = yaml.safe_load((tasks / f"{name}.yml").read_text())
        (tasks / f"{name}.yml").write_text(yaml.safe_dump([failing, *steps], sort_keys=False))
        start_operator(f"--overlay={overlay.record(tmp_path / 'overlay')}", inside=True)

    return start


def test_etcd_replaces_a_member_while_a_new_password_cannot_be_set(namespace, start_failing):
    start_failing("etcd_cluster", "steps/authenticate")
    store = EtcdContract(namespace, "store").start(size=3)
    old, before = store.secret("auth", "password"), store.server_ids()
    namespace.kubectl("label", store.resource, "fail=authenticate")
    namespace.patch("secret/store-auth", {"stringData": {"password": "another"}})
    fail_in(store, "authenticate")
    store.delete_pods(store.secondary(), volumes=True)
    eventually(lambda: len(store.server_ids()) == 3 and len(store.server_ids() - before) == 1, timeout=180)
    assert store.accepts(old)

    namespace.kubectl("label", store.resource, "fail-")
    namespace.kubectl("annotate", "--overwrite", store.resource, "rolecall.dev/reconcile=mended")
    store.wait_for()
    assert store.accepts("another") and not store.accepts(old)
    store.assert_holds(store.DATA)


def test_redis_tightens_its_network_policy_while_the_spec_check_fails(namespace, start_failing):
    start_failing("redis_cluster", "check")
    store = RedisContract(namespace, "cache").start()
    start_client(namespace, "app=shop")
    connect = f"nc -w 2 {namespace.get('pod/cache-shard-0-0')['status']['podIP']} 6379 < /dev/null"

    def reaches():
        return namespace.kubectl("exec", "client", "--", "sh", "-c", connect, check=False).returncode == 0

    fail_in(store, "check")
    assert reaches()
    namespace.apply(policy("deny-all"))
    eventually(lambda: not reaches())

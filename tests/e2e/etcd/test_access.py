import contextlib
import subprocess

import pytest

from rolecall_sandbox.packages import tools
from tests.support.certificates import secret, tls_data
from tests.support.cluster import ROLECALL
from tests.support.etcd_cluster import KEYS, program
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def store(create_etcd):
    return create_etcd("store", auth={"enabled": True})


def served_certificates(store):
    """The certificate that each member shows to clients."""
    addresses = [pod["status"]["podIP"] for pod in store.children("pods").values()]
    script = f"import ssl; print(*(ssl.get_server_certificate((ip, 2379)) for ip in {addresses}), sep='|', end='')"
    return set(store.namespace.cluster.inside("python", "-c", script).stdout.split("|"))


def trusted_cas(store):
    system = store.material("store-etcd-system")
    return [system[f"{side}-ca.crt"] for side in ("client", "peer")]


def test_clients_must_log_in_and_the_password_of_root_can_change(store, operator):
    assert "permission denied" in store.etcdctl("get", "key:1", login=False, check=False).stderr
    old, new = store.secret("auth", "password"), "the new {{ one }}"
    store.namespace.patch("secret/store-auth", {"stringData": {"password": new}})
    eventually(store.read)
    assert "authentication failed" in store.etcdctl(f"--user=root:{old}", "get", "a", login=False, check=False).stderr
    operator.current.run_once_more(store.resource)
    store.wait_for()
    assert old not in operator.current.log and new not in operator.current.log


def test_a_member_is_replaced_under_authentication_which_can_then_be_turned_off(store, writing):
    lost = store.leader()
    with writing(store):
        store.delete_pods(lost, volumes=True)
        store.settle(without=[lost])
    store.assert_whole()
    store.edit(auth={"enabled": False})
    store.assert_whole()


def test_certificates_renew_before_they_expire_without_a_restart(store, writing):
    """coreos/etcd-operator 1033."""
    pods, seen = (store.uids("pods"), store.restarts()), set()
    with writing(store):
        store.edit(tls={"duration": "60s"})
        eventually(
            lambda: seen.update(served_certificates(store)) or (len(seen) >= 3 and len(served_certificates(store)) == 1)
        )
        store.edit(tls={"duration": "2160h"})
        store.wait_for()
        eventually(lambda: served_certificates(store) == {store.secret("etcd-server-tls", "tls.crt")})
    assert (store.uids("pods"), store.restarts()) == pods


def test_both_cas_rotate_and_the_old_ones_are_dropped_last(store, writing):
    """coreos/etcd-operator 1033."""
    old, ids = trusted_cas(store), store.ids()
    with writing(store):
        store.edit(tls={"overlap": "1s"})
        store.namespace.kubectl("delete", "secret", "store-etcd-ca", "store-etcd-peer-ca")
        eventually(lambda: all(before in now != before for before, now in zip(old, trusted_cas(store), strict=True)))
        eventually(lambda: not any(ca in "".join(trusted_cas(store)) for ca in old), timeout=400)
        store.settle()
        store.delete_pods(store.leader())
        store.settle()
    store.assert_whole()
    assert store.ids() == ids


def test_user_provided_certificates_are_validated_and_rolled_out(store, writing):
    domain = f"{store.namespace.name}.svc.cluster.local"
    names = (f"store.{domain}", f"*.store-etcd-peers.{domain}")
    server, peer = tls_data(*names), tls_data(names[1])
    secrets = {"server": "own-server", "peer": "own-peer", "client": "own-server"}
    store.namespace.apply(secret("own-server", **server), secret("own-peer", **peer | {"tls.key": server["tls.key"]}))
    pods = store.uids("pods")
    store.edit(tls={"secrets": secrets})
    assert "spec.tls.secrets.peer: Secret own-peer cannot be used" in store.message("Stalled", reason="InvalidSpec")
    assert store.uids("pods") == pods

    # Like a real application, the client trusts both CAs, and changes its certificate once the members accept it.
    issued = store.material("store-client-tls")
    both = {"ca.crt": issued["ca.crt"] + server["ca.crt"]}
    store.namespace.apply(secret("application", **issued | both))
    with writing(store, secret="application"):
        store.namespace.apply(secret("own-peer", **peer))
        eventually(lambda: store.material("store-etcd-system")["client.crt"] == server["tls.crt"])
        store.namespace.apply(secret("application", **server | both))
        store.settle()
        lost = store.followers()[0]
        store.delete_pods(lost, volumes=True)
        store.settle(without=[lost])
    assert trusted_cas(store) == [server["ca.crt"], peer["ca.crt"]]
    store.assert_whole()
    store.namespace.kubectl("delete", store.resource)


@contextlib.contextmanager
def name_server(cluster, folder, reverse):
    """Serves the cluster's names under corp.test too, and answers every reverse lookup as `reverse` says."""
    upstream = cluster.inside("awk", "/^nameserver/ {print $2}", "/etc/resolv.conf").stdout.strip()
    (folder / "Corefile").write_text(f"""
        . {{
            bind 10.200.1.1
            rewrite name suffix .corp.test. .cluster.local. answer auto
            template IN PTR {{
                {reverse}
            }}
            forward . {upstream}
        }}""")
    command = [ROLECALL, "sandbox", "exec", "--", program(tools.KUBERNETES, "coredns"), "-quiet"]
    with subprocess.Popen(command, env=cluster.environment, cwd=folder) as process:
        try:
            yield {"dnsPolicy": "None", "dnsConfig": {"nameservers": ["10.200.1.1"]}}
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("name", "reverse"), [("wrong", 'answer "{{ .Name }} 1 IN PTR elsewhere.corp.test."'), ("absent", "rcode NXDOMAIN")]
)
def test_peers_connect_in_another_domain_whatever_reverse_dns_says(create_etcd, cluster, tmp_path, name, reverse):
    """coreos/etcd-operator 2160."""
    with name_server(cluster, tmp_path, reverse) as dns:
        store = create_etcd(name, fill=False, clusterDomain="corp.test", podTemplate={"spec": dns})
        listed = store.namespace.kubectl("exec", store.leader(), "--", "etcdctl", "member", "list").stdout
        assert listed.count(".svc.corp.test:2380") == listed.count("started") == 3
        store.namespace.kubectl("delete", store.resource)


def test_a_single_member_without_tls_warns_when_it_restarts(create_etcd, writing):
    store = create_etcd("plain", size=1, tls={"enabled": False})
    with writing(store, pause=float("inf"), secret=None):
        store.edit(config={"snapshot-count": 5000})
        store.settle()
    assert store.read() == KEYS and "RestartingLoneMember" in store.reasons()

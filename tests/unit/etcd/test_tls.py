import functools

from hypothesis import given
from hypothesis import strategies as st

from plugins.filter.certificate_problems import certificate_problems
from plugins.filter.etcd_tls import etcd_tls_files
from plugins.plugin_utils.certificates import x509

NOW = 1_800_000_000


def issue(authority, life=1000):
    def leaf():
        pair = x509.new_leaf(x509.Names.of("", ["a"], []), authority, NOW, life)
        return pair.as_data("tls") | {"ca.crt": x509.as_pem([authority.certificate])}

    return {use: leaf() for use in ("server", "client", "peer")}


CAS = [x509.new_ca("ca", NOW, 10_000) for _ in range(3)]
MATERIAL = [issue(authority) for authority in CAS]


@functools.cache  # the same few combinations come up in every example
def is_trusted(ca, certificate, key):
    return not certificate_problems({"ca.crt": ca, "tls.crt": certificate, "tls.key": key}, NOW)


def accepts(trusting, shown):
    return all(
        is_trusted(trusting[f"{side}-ca.crt"], shown[f"{leaf}.crt"], shown[f"{leaf}.key"])
        for side, leaf in (("peer", "peer"), ("client", "server"), ("client", "client"))
    )


@given(st.lists(st.tuples(st.integers(0, 2), st.sets(st.integers(0, 2))), max_size=12))
def test_members_accept_each_other_in_any_order_of_ca_changes_and_restarts(history):
    """A pod trusts the CAs that it started with. It presents its first certificate, or any later one from its mount."""
    stored = etcd_tls_files({}, MATERIAL[0], True, NOW)
    pods = [[stored] for _ in range(3)]
    for wanted, restarted in [*history, *[(2, {0, 1, 2})] * 4]:
        loaded = all(pod[0]["trust"] == stored["trust"] for pod in pods)
        stored = etcd_tls_files(stored, MATERIAL[wanted], loaded, NOW)
        pods = [[stored] if index in restarted else [*pod, stored] for index, pod in enumerate(pods)]
        shown = {files["peer.crt"]: files for pod in pods for files in pod}.values()
        assert all(accepts(pod[0], files) for pod in pods for files in shown)
    assert stored == etcd_tls_files({}, MATERIAL[2], True, NOW)


def test_a_renewal_needs_no_restart_and_an_expired_leaf_does_not_wait_for_one():
    stored = etcd_tls_files({}, MATERIAL[0], True, NOW)
    renewed = etcd_tls_files(stored, issue(CAS[0]), False, NOW)
    assert renewed["trust"] == stored["trust"] and renewed["certificates"] != stored["certificates"]
    other = issue(CAS[1], life=5000)
    assert etcd_tls_files(stored, other, True, NOW)["peer.crt"] == stored["peer.crt"]
    assert etcd_tls_files(stored, other, True, NOW + 2000)["peer.crt"] == other["peer"]["tls.crt"]

import datetime
import itertools

import pytest
from cryptography import x509
from cryptography.x509 import verification
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.unit.certificates.world import LEAVES, START, World

DAY = 86400


def certificates(text):
    return x509.load_pem_x509_certificates(text.encode())


def assert_trusts(verifier, presenter, now):
    """Verifies with cryptography's path validation, which is independent of the planner."""
    builder = verification.PolicyBuilder().store(verification.Store(certificates(verifier["ca.crt"])))
    builder = builder.time(datetime.datetime.fromtimestamp(now, datetime.UTC))
    builder.build_client_verifier().verify(certificates(presenter["tls.crt"])[0], [])


def assert_all_agree(materials, now):
    for verifier, presenter in itertools.product(materials, repeat=2):
        assert_trusts(verifier, presenter, now)


def named_world(**variables):
    """The path validation in `assert_trusts` needs a DNS name in every leaf."""
    return World(leaves=[{"secret": name, "dns_names": [name]} for name in ("a", "b")], **variables)


def reasons(plan):
    return [event["reason"] for event in plan["events"]]


def written(plan):
    return [secret["metadata"]["name"] for secret in plan["writes"]]


@settings(max_examples=25)
@given(
    duration=st.integers(60, 3000),
    factor=st.floats(0.5, 6),
    kills=st.lists(st.none() | st.integers(0, 2), max_size=40),
    lose_ca=st.none() | st.floats(0, 0.6),
)
def test_consumers_that_load_late_always_trust_each_other(duration, factor, kills, lose_ca):
    life, lag = max(300, int(duration * factor)), 8
    world = named_world(duration=f"{duration}s", authority_duration=f"{life}s", overlap=f"{lag}s")
    world.run()
    first = world.material("ca")["tls.crt"]
    loss = None if lose_ca is None else START + int(life * lose_ca)
    replaced, kills = [], iter(kills)  # what a consumer may still hold, and until when
    while world.now < START + 2 * life:
        if loss is not None and world.now >= loss:
            del world.secrets["ca"]
            loss = None
        before = world.leaves()
        world.run(killed_after=next(kills, None))
        plan = world.run() if not world.plan()["writes"] else None
        replaced += [(old, world.now + lag) for old in before if old not in world.leaves()]
        replaced = [(old, until) for old, until in replaced if until > world.now]
        assert_all_agree(world.leaves() + [old for old, _ in replaced], world.now)
        if plan:
            world.now += min(plan["next_change"], life if loss is None else loss - world.now)
            assert_all_agree(world.leaves(), world.now)
    assert all(first not in leaf["ca.crt"] for leaf in world.leaves())


@settings(max_examples=25)
@given(st.integers(60, 3000), st.integers(60, 9000))
def test_next_change_is_the_first_moment_with_work(duration, life):
    world = World(duration=f"{duration}s", authority_duration=f"{life}s")
    for _ in range(15):
        plan = world.run()
        assert plan["writes"]
        assert list(plan["issued"].values()) == world.leaves()
        if plan["next_change"] > 1:
            world.now += plan["next_change"] - 1
            assert world.plan() == {"writes": [], "events": [], "issued": plan["issued"], "next_change": 1}
        world.now += 1


FAULTS = st.tuples(
    st.integers(0, 400),
    st.sampled_from(["ca", "a", "b"]),
    st.sampled_from([None, "delete", "ca.crt", "tls.crt", "tls.key", "previous.key"]),
)


@given(st.lists(FAULTS, max_size=10))
def test_one_run_repairs_any_damage_after_any_absence(faults):
    world = named_world(duration="300s", authority_duration="900s")
    world.run()
    for absence, name, fault in faults:
        world.now += absence
        if fault == "delete":
            del world.secrets[name]
        elif fault:
            world.damage(name, fault)
        world.run()
        assert_all_agree(world.leaves(), world.now)


def test_a_rotation_waits_out_each_phase_even_after_a_killed_run():
    world = World(duration="87600h")
    assert reasons(world.run()) == ["CertificateIssued"]
    world.now += 3650 * DAY * 2 // 3
    world.run(killed_after=1)
    world.now += 10 * DAY
    steps = []
    for _ in range(5):
        plan = world.run()
        steps.append((written(plan), len(certificates(world.material("server")["ca.crt"])), plan["next_change"]))
        world.now += plan["next_change"]
    everything = ["ca", "server", "client"]
    assert steps[:4] == [(everything[1:], 2, 1), (["ca"], 2, DAY), (everything, 2, 1), (["ca"], 2, DAY)]
    assert steps[4][:2] == (everything, 1)
    assert reasons(plan) == ["AuthorityRotated"]
    assert set(world.material("ca")) == {"ca.crt", "tls.crt", "tls.key"}


@pytest.mark.parametrize("runs", range(1, 5))
def test_losing_the_ca_during_a_rotation_breaks_no_trust(runs):
    world = named_world(duration="87600h")
    plan = world.run()
    for _ in range(runs):
        held = world.leaves()
        world.now += plan["next_change"]
        plan = world.run()
    del world.secrets["ca"]
    world.run()
    assert_all_agree(held + world.leaves(), world.now)


def test_a_leaf_is_renewed_at_two_thirds_with_a_new_key():
    world = World(duration="1m")
    assert world.run()["next_change"] == 40
    old = world.material("server")
    world.now += 40
    assert reasons(world.run()) == ["CertificateRenewed"]
    assert [key for key, text in world.material("server").items() if text == old[key]] == ["ca.crt"]


def test_only_what_changed_is_written():
    world = World()
    issued = world.run()["issued"]
    world.variables["labels"] = {"app": "shop"}
    assert world.run()["issued"] == issued
    assert world.secrets["client"]["metadata"]["labels"] == {"app": "shop"}
    world.variables["leaves"] = [LEAVES[0] | {"dns_names": ["*.db", "DB"]}, LEAVES[1]]
    assert written(world.run()) == []
    world.variables["leaves"] = [LEAVES[0] | {"ip_addresses": []}, LEAVES[1]]
    assert written(world.run()) == ["server"]
    world.variables["duration"] = "1h30m"
    assert world.run()["next_change"] == 3600


@pytest.mark.parametrize("retain", [True, False])
def test_retain_marks_every_secret(retain):
    writes = World(retain=retain).plan()["writes"]
    assert ["rolecall.dev/retain" in secret["metadata"]["annotations"] for secret in writes] == [retain] * 3


@pytest.mark.parametrize("name", ["ca", "client"])
@pytest.mark.parametrize("annotations", [None, {"rolecall.dev/authority": "other"}])
def test_a_foreign_secret_blocks_all_writes(name, annotations):
    world = World()
    world.secrets[name] = {"metadata": {"name": name, "annotations": annotations}}
    assert list(world.plan()) == ["refusal"]
    assert f"Secret {name} exists" in world.plan()["refusal"]


@pytest.mark.parametrize(
    ("variables", "field"),
    [
        ({"duration": "90d"}, "duration"),
        ({"duration": "5s"}, "duration"),
        ({"authority_duration": "99999999999h"}, "authority_duration"),
        ({"overlap": 60}, "overlap"),
        ({"authority": ""}, "authority"),
        ({"leaves": [{"secret": "ca"}]}, "leaves[0].secret"),
        ({"leaves": [{"secret": "a", "common_name": "x" * 65}]}, "leaves[0].common_name"),
        ({"leaves": [{"secret": "a", "dns_names": ["a b"]}]}, "leaves[0].dns_names"),
        ({"leaves": [{"secret": "a", "ip_addresses": ["db"]}]}, "leaves[0].ip_addresses"),
    ],
)
def test_bad_input_is_refused_by_name(variables, field):
    assert World(**variables).plan()["refusal"].startswith(f"certificates_{field}: ")

"""What holds for any mix of faults, also for mixes that the model of `rolecall role check` does not have."""

from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils.redis_replication import guards
from plugins.plugin_utils.redis_replication import election
from plugins.plugin_utils.redis_replication.group import Group
from tests.unit.redis_replication import servers as s

PROCESSES = [
    *[{}] * 6,
    *(s.SILENT, s.STOPPED, s.LOST, s.DAMAGED, s.RESTARTED, s.BLANK, s.PROMOTED, s.IMPORTING),
    s.SILENT | {"busy": "a script runs"},
    s.SILENT | {"login_refused": True},
    s.STOPPED | {"uid": None, "volume": "none", "waiting": "does not exist yet"},
    s.STOPPED | {"stranded": True, "pinned": True, "cordoned": "node"},
    s.STOPPED | {"data_too_new": True},
    s.STOPPED | {"bad_setting": "hz many"},
    s.RESTARTED | {"started": "crashed"},
    s.RESTARTED | {"loading": True},
    s.RESTARTED | {"has_keys": False},
]
REPLICA_PROCESSES = [
    *[s.ORPHANED] * 3,
    s.ORPHANED | {"offset": 9},
    s.ORPHANED | {"syncing": True},
    {"follows": ["a-name", 6379]},
]
PODS = [
    *[{}] * 8,
    {"terminating": True, "ready": False, "waiting": "is terminating"},
    {"volume": "deleted"},
    {"outdated": True},
    {"leaving": True},
    {"label": None},
    {"ready": False},
    {"pinned": True, "cordoned": "node"},
]
RECORDS = [*[s.record()] * 3, s.record(s.P1), s.record(s.P0, pod=s.P1), s.importing(), {"id": "demo"}]
SOURCE_STATES = [
    {},
    {"error": "AUTH failed"},
    {"error": None, "lag_bytes": 0, "is_cluster": False, "server": "redis 7"},
]


@st.composite
def stores(draw):
    """Gives the nodes, the record, and spec.importFrom."""
    chance = draw(st.randoms(use_true_random=True))  # uniform, so that failovers and healthy stores are both common
    kinds = [PROCESSES, *[PROCESSES + REPLICA_PROCESSES * 2] * chance.randint(0, 2)]
    changes = [chance.choice(each) | chance.choice(PODS) for each in kinds]
    changes[0] |= {"in_service": chance.random() < 0.9}
    return s.servers(*changes), chance.choice(RECORDS), s.SOURCE if chance.random() < 0.2 else None


many = settings(max_examples=600)


@many
@given(stores(), st.sampled_from(SOURCE_STATES), st.booleans())
def test_the_health_never_raises_and_is_ready_only_if_nothing_is_wrong(store, source_state, dry_run):
    nodes, _, source = store
    shown, facts = s.health(*store, source_state, dry_run=dry_run), s.view(*store, source_state=source_state)
    assert shown["message"] and "None" not in shown["message"]
    assert shown["ready"] or shown["stalled"] or shown["requeue_after"]
    if shown["ready"]:
        assert facts["settled"] and shown["status"]["readyInstances"] == len(nodes)
        assert all(node["reachable"] and node["volume"] == "bound" and not node["terminating"] for node in nodes)
        assert source or [node["role"] for node in nodes] == ["primary", *["replica"] * (len(nodes) - 1)]


@many
@given(stores())
def test_no_volume_is_given_up_unless_clients_use_another_that_stays(store):
    facts = s.view(*store)
    erased = s.pods(each for each in facts["broken_pods"] if each["wipe"]) + s.pods(facts["movable_pods"])
    if erased := erased + facts["removable_pods"] + s.pods(facts["unattached_nodes"]):
        (used,) = (node for node in store[0] if node["in_service"])
        assert used["pod"] not in erased and used["reachable"]
        assert used["role"] == "primary" or (facts["import_stage"] == "following" and used["link_up"])
        assert used["volume"] == "bound" or erased == s.pods(facts["unattached_nodes"])


@many
@given(stores())
def test_the_modules_allow_what_the_view_calls_for(store):
    """Otherwise, the store would wait for ever without saying that it needs a person."""
    facts, nodes = s.view(*store), s.surveyed(store[0])
    for each in facts["successors"] if facts["import_stage"] != "following" else ():
        assert not guards.refuse_promotion(nodes, each["pod"], silence=8, accept_loss=False)
    for each in facts["broken_pods"]:
        assert not guards.refuse_restart(nodes, each["pod"], wipe=each["wipe"], force=each["force"])
    for each in facts["restartable_pods"] if facts["healthy"] else ():
        assert not guards.refuse_restart(nodes, each["pod"], wipe=False, force=False)
    assert not (facts["removable_pods"] and guards.refuse_volume_loss(nodes, facts["removable_pods"]))


@many
@given(stores())
def test_no_server_is_offered_to_a_person_that_the_module_would_refuse_for_having_less_data(store):
    for node in election.acceptable(Group(*store)):
        refusal = guards.refuse_promotion(s.surveyed(store[0]), node["pod"], silence=8, accept_loss=True)
        assert not (refusal and "has more data" in refusal.why)

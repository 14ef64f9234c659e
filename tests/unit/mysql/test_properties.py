"""What holds for any mix of answers, also for mixes that the model of `rolecall role check` does not have."""

import json
import os
import random

import pytest

from plugins.filter.mysql_health import mysql_health
from plugins.filter.mysql_view import mysql_view
from rolecall_tools.model_check.stores.mysql.observation import HEALING
from tests.unit.mysql.servers import CONNECTING, DATA, FENCED, Servers, pod

MIXES = 25 * int(os.environ.get("TEST_HISTORIES", "20"))
EMPTY = {"executed": "", "source": None, "id": "new"}
CLONE = {"error": "", "percent": 5}
DOWN = {"stopped": True, "ip": None, "waiting": "is starting"}

# Each of these is a reason not to be Ready.
ANSWERS = [
    {"ready": False},
    {"ready": False, "sidecar": "cannot pull its image"},
    {"outdated": True},
    {"restart_requested": True},
    {"volume": "deleted"},
    {"terminating": True, "ready": False, "waiting": "is terminating"},
    {"label": None},
    {"label": "diverged"},
    {"durable": False},
    EMPTY,
    EMPTY | {"clone": CLONE | {"state": "Failed"}},
    EMPTY | {"clone": CLONE | {"state": "In Progress"}, "super_read_only": False},
]
OF_PRIMARY = [{"read_only": True, "super_read_only": True, "acks": 0}, {"acks": 4}]
OF_REPLICA = [
    {"executed": f"{DATA},u2:1"},
    {"read_only": False, "super_read_only": False},
    {"source": None},
    {"id": "u1"},
]
LINKS = [
    FENCED,
    CONNECTING | {"silent_seconds": 60},
    CONNECTING | {"silent_seconds": None},
    {"lag": 600},
    {"acknowledges": False},
    {"host": "10.9.9.9", "id": "other"},
    {"applying": False, "apply_errno": 1062, "lag": None},
    {"applying": False, "apply_errno": 1205, "lag": None},
]
SILENCES = [
    {},
    {"busy": "it is slow"},
    {"login_refused": True},
    {"lost": True},
    DOWN,
    DOWN | {"uid": None, "label": None, "template": None, "volume": "none", "waiting": "does not exist yet"},
    DOWN | {"damaged": True, "crashed": True, "failing": True},
    DOWN | {"stranded": True, "cordoned": "node", "pinned": True},
    DOWN | {"stranded": True, "cordoned": "node", "obstacle": "no node has room"},
    DOWN | {"outdated": True, "has_been_ready": False},
]


def spoil(servers, chance):
    number = chance.randrange(len(servers.nodes))
    node, kind = servers.nodes[number], chance.random()
    if kind < 0.3 or not node["reachable"]:
        servers.silence(number, **chance.choice(SILENCES))
    elif kind < 0.6 and node["source"]:
        servers.link(number, **chance.choice(LINKS))
    else:
        servers.change(number, **chance.choice(ANSWERS + (OF_REPLICA if number else OF_PRIMARY)))


def report(servers, size, selected="demo-mysql-0-0", fenced=False):
    spec = {"healing": HEALING, "instances": size}
    view = mysql_view(servers.nodes, servers.record, spec, instances=size, selected=selected, fenced=fenced)
    inputs = {key: [] for key in ("problems", "warnings", "steps", "failures", "kept_volumes")}
    inputs |= {"record": servers.record, "now": 0, "dry_run": fenced}
    cr = {"metadata": {"name": "demo", "namespace": "shop"}, "spec": spec}
    return view, mysql_health(servers.nodes, view, cr, inputs)


@pytest.mark.parametrize("size", [1, 3, 5])
def test_a_healthy_cluster_is_ready_and_has_nothing_to_do(size):
    view, health = report(Servers(size), size)
    assert health["ready"] and view["healthy"] and not (view["needs_healing"] or view["down"])
    assert not report(Servers(size), size, selected=None)[1]["ready"]


def test_any_fault_ends_ready_and_no_mix_raises_or_puts_the_primary_at_risk():
    for seed in range(MIXES):
        chance = random.Random(seed)
        size = chance.choice((1, 3, 3, 5))
        servers = Servers(size)
        for _ in range(chance.choice((1, 1, 2, 3, 6))):
            spoil(servers, chance)
        if chance.random() < 0.2:
            servers.record = {"id": "demo"} | chance.choice(({}, {"formed": True}, {"primary": {"pod": pod(0)}}))
        view, health = report(servers, chance.choice((size, size, 1)), fenced=chance.random() < 0.2)

        json.dumps([view, health])
        assert not health["ready"], seed
        assert health["message"] and "None" not in health["message"], seed
        assert health["stalled"] or health["requeue_after"], seed
        given_up = [each["pod"] for each in view["useless_instances"] + view["movable_instances"]]
        given_up += view["removable_pods"]
        assert view["last_primary"] not in given_up + [each["pod"] for each in view["empty_nodes"]], seed
        assert not given_up or (view["primary"] and servers.nodes[0]["volume"] == "bound"), seed
        diverged = {each["pod"] for each in health["status"]["pods"] if each["role"] == "diverged"}
        trusted = view["replicas"] + view["unattached_nodes"] + view["successors_of_stopping_primary"]
        assert not diverged & {each["pod"] for each in trusted}, seed
        labels = {node["pod"]: node["label"] for node in servers.nodes if not node["terminating"]}
        labels |= {each["pod"]: each["label"] for each in view["mislabelled_pods"]}
        assert all(labels.get(name) != "replica" for name in diverged), seed


@pytest.mark.parametrize("link", LINKS)
def test_a_replica_that_is_not_in_sync_leaves_its_service_and_still_ends_ready(link):
    servers = Servers().link(2, **link)
    (relabelled,) = report(servers, 3)[0]["mislabelled_pods"]
    assert not report(servers.change(2, label=relabelled["label"]), 3)[1]["ready"]

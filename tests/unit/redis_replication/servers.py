"""Builds what the module redis_server_info returns for a Redis, and passes it to the filters."""

from plugins.filter.redis_replication_health import redis_replication_health
from plugins.filter.redis_replication_view import redis_replication_view
from rolecall_tools.model_check.stores.redis_replication import observation
from rolecall_tools.model_check.stores.redis_replication.group import healthy_group

NOW = 1000
P0, P1, P2 = (f"demo-redis-{ordinal}" for ordinal in range(3))
SOURCE = {"host": "old", "port": 6379}
_ANSWERED = observation.observed_nodes(healthy_group(1))[0].keys()
_ANSWER = (
    _ANSWERED - observation.observed_nodes(healthy_group(1).changed(healthy_group(1).servers, runs=False))[0].keys()
)

SILENT = {"reachable": False, "error": "no answer"}
STOPPED = SILENT | {"ip": None, "stopped": True, "ready": False, "waiting": "is starting"}
LOST = SILENT | {"ready": False, "lost": True}
DAMAGED = STOPPED | {"damage": {"file": "append-only file", "certain": True}, "waiting": "keeps crashing"}
ORPHANED = {"link_up": False, "ready": False, "silent_seconds": 10}  # a replica whose primary has gone
RESTARTED = ORPHANED | {"role": "replica", "follows": None, "silent_seconds": None, "replicas": [], "offset": 0}
RESTARTED |= {"replication_id": "own", "gives_copies": False}
BLANK = RESTARTED | {"has_keys": False, "started": "blank", "last_write": 0}
PROMOTED = {"role": "primary", "follows": None, "link_up": False, "silent_seconds": None}
PROMOTED |= {"replication_id": "2", "former_replication_id": "1"}
IMPORTING = {"role": "replica", "follows": ["old", 6379], "link_up": True, "silent_seconds": 0}


def servers(*changes):
    """Returns a healthy store whose first pod is the primary, with one pod for each set of changes."""
    healthy = observation.observed_nodes(healthy_group(len(changes)))
    nodes = [node | {"last_write": NOW - 10} | change for node, change in zip(healthy, changes, strict=True)]
    if "replicas" not in changes[0]:
        linked = (node for node in nodes[1:] if node["link_up"] and not node["stopped"] and not node["lost"])
        nodes[0]["replicas"] = [{"ip": node["ip"], "lag": 0} for node in linked if node["follows"][0] == nodes[0]["ip"]]
    return [{key: node[key] for key in node if node["reachable"] or key not in _ANSWER} for node in nodes]


def record(*behind, pod=P0, offset=10):
    primary = {"pod": pod, "behind": list(behind), "replicationId": "1", "offset": offset}
    return {"id": "demo", "formed": True, "databases": 16, "primary": primary}


def importing():
    return record() | {"formed": False, "import": {"source": "old:6379", "done": False, "copied": "old:6379"}}


def _spec(source):
    return {"healing": {"failoverSeconds": 8}} | ({"importFrom": source} if source else {})


def view(nodes, known=None, source=None, **options):
    return redis_replication_view(nodes, record() if known is None else known, _spec(source), **options)


def pods(fact):
    return [each["pod"] for each in fact]


def successor(nodes, known=None, **options):
    return next(iter(pods(view(nodes, known, **options)["successors"])), None)


def health(nodes, known=None, source=None, source_state=None, **inputs):
    """Returns the health after a run in which a step has acted, to no effect yet."""
    known = record() if known is None else known
    cr = {"metadata": {"name": "demo", "namespace": "shop"}, "spec": _spec(source)}
    usual = {name: [] for name in ("problems", "warnings", "failures")} | {"restore_job": None, "dry_run": False}
    usual |= {"record": known, "now": NOW, "source_state": source_state or {}}
    usual["steps"] = [{"name": "any", "reason": "Any", "message": "Acting."}]
    return redis_replication_health(nodes, view(nodes, known, source, source_state=source_state), cr, usual | inputs)


def surveyed(nodes):
    """Returns the same servers as survey.py gives them to the guards."""
    return [
        node | {"selected": node["in_service"], "pvc": {"metadata": {}}, "keeps_data": node["volume"] == "bound"}
        for node in nodes
    ]

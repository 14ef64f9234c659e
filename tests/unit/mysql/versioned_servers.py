"""Servers as the module mysql_server_info returns them, for tests of planners. Number 0 is the primary by default."""

from plugins.module_utils.mysql.group import Group

HISTORY = "3e11fa47-71ca-11e1-9e33-c80aa9429562:1-9"
_FALSE = "outdated terminating failing restarting damaged lost stopped"


def pod(number):
    return f"db-mysql-{number}-0"


def link(host="ip-0", source="id-0", **changes):
    state = {"receiving": "on", "applying": True, "acknowledges": True, "received": "", "lag": 0}
    errors = {"apply_errno": 0, "receive_errno": 0, "receive_error": ""}
    return {"host": host, "port": 3306, "id": source} | state | errors | changes


def node(number, primary=0, version="8.4.2", **changes):
    follows = number != primary
    return (
        {"pod": pod(number), "ip": f"ip-{number}", "id": f"id-{number}", "volume": "bound", "waiting": None}
        | dict.fromkeys(_FALSE.split(), False)
        | {"reachable": True, "has_been_ready": True, "template": version, "durable": True, "clone": None}
        | {"version": version, "release": {"version": version}, "executed": HISTORY, "purged": "", "import": None}
        | {"read_only": follows, "super_read_only": follows}
        | {"source": link(f"ip-{primary}", f"id-{primary}") if follows else None}
        | changes
    )


def group(*nodes, primary=0, **record):
    voters = {each["id"]: each["pod"] for each in nodes if each["pod"] != pod(primary)}
    term = {"pod": pod(primary), "uuid": f"id-{primary}", "floor": "", "voters": voters, "acks": len(nodes) // 2}
    return Group(list(nodes), ({} if primary is None else {"primary": term}) | record)

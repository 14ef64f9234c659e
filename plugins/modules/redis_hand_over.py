"""Make a replica the primary without losing a write."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_hand_over
short_description: Pause a primary's writes, and promote a replica once it has them all
description:
  - It defers, and ends the pause, if the replica does not catch up within a second. It also defers while the replica
    writes its append-only file, because after a full sync its volume is incomplete until then.
  - The old primary stays paused, with its clients. Point the Service at the new one, and then call
    M(rolecall.ops.redis_follow) for the old one.
  - It does not use C(FAILOVER TO). That answers waiting clients with the errors UNBLOCKED and READONLY, which end a
    Celery worker. This way, clients see only a closed connection.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  primary:
    description: The primary, with C(pod), C(ip) and C(id).
    type: dict
    required: true
  nodes:
    description: The replica to promote, and then the other replicas, which will follow it. Each has the same keys.
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Pause a primary's writes, and promote a replica once it has them all
  rolecall.ops.redis_hand_over:
    namespace: shop
    password: "{{ password }}"
    primary: "{{ redis.primary }}"
    nodes: "{{ redis.replicas }}"
"""

RETURN = r"""
replication_id:
  description: The history that the new primary has begun.
  returned: unless deferred
  type: str
offset:
  description: Its offset in that history.
  returned: unless deferred
  type: int
deferred:
  description: Why it cannot be promoted yet.
  returned: when that is not safe now
  type: str
"""

from contextlib import suppress

from ..module_utils.redis.client import NodeError, RedisSession, node_module, open_sessions
from ..module_utils.redis_replication import actions
from ..module_utils.redis_replication.server_info import info_of
from ..module_utils.refusals import Refusal, stop_if_refused
from ..module_utils.waiting import wait_until

CATCH_UP_SECONDS = 1


def refuse_replica(primary: RedisSession, replica: RedisSession) -> Refusal | None:
    """Waits until the replica has all that the primary has now."""
    wanted, pod = actions.state(primary), replica.node["pod"]

    def has_caught_up() -> bool:
        now = actions.state(replica)
        follows = now["link_up"] and now["replication_id"] == wanted["replication_id"]
        return bool(follows and now["offset"] >= wanted["offset"])

    if wanted["role"] != "primary":
        return Refusal(f"{primary.node['pod']} is not the primary")
    if not wait_until(has_caught_up, CATCH_UP_SECONDS):
        return Refusal(f"{pod} lags behind {primary.node['pod']}")
    persistence = info_of(replica, "persistence")
    if "1" in (persistence["aof_rewrite_in_progress"], persistence["aof_rewrite_scheduled"]):
        return Refusal(f"{pod} is writing its append-only file")
    if {persistence["aof_last_write_status"], persistence["aof_last_bgrewrite_status"]} != {"ok"}:
        return Refusal(f"{pod} cannot write to its volume")
    return None


def hand_over(primary: RedisSession, replica: RedisSession) -> Refusal | None:
    primary.call("CLIENT", "PAUSE", actions.PAUSE_MILLISECONDS, "WRITE")
    try:
        if not (refusal := refuse_replica(primary, replica)):
            actions.promote(replica)
            return None
    except NodeError as error:
        refusal = Refusal(str(error))  # No client uses the replica, even if it was promoted.
    primary.call("CLIENT", "UNPAUSE")
    return refusal


def main() -> None:
    module = node_module(primary={"type": "dict", "required": True})
    if not module.params["nodes"]:
        module.fail_json(msg="nodes: name the replica to promote")
    module.params["nodes"] = [module.params["primary"], *module.params["nodes"]]
    with open_sessions(module) as (primary, replica, *others):
        for session in (primary, replica, *others):
            session.verify()
        stop_if_refused(module, refuse_replica(primary, replica))
        if not module.check_mode:
            stop_if_refused(module, hand_over(primary, replica))
        # At once, because the old primary's next ping would put them ahead of the new one, and cost a full sync.
        for other in () if module.check_mode else others:
            with suppress(NodeError):
                other.call("REPLICAOF", replica.node["ip"], module.params["port"])
        now = actions.state(replica)
    module.exit_json(changed=True, replication_id=now["replication_id"], offset=now["offset"])


if __name__ == "__main__":
    main()

"""Give hash slots that have no owner to masters."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_slots
short_description: Assign unowned hash slots to Redis Cluster masters
description:
  - Adds the slots that each node lacks. It never takes a slot from another node and never removes one.
  - Nothing is assigned if any pod of the cluster sees another owner for a slot, or does not answer.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description:
      - The masters, each with C(pod), C(ip), C(id) and C(slots), a list of inclusive ranges.
      - An optional C(epoch) becomes the config epoch of a node that has none and is still alone.
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Give the first third of the slots to one node
  rolecall.ops.redis_slots:
    namespace: shop
    password: "{{ password }}"
    nodes:
      - {pod: cache-shard-0-0, ip: 10.244.1.5, id: "{{ node_id }}", slots: [[0, 5461]], epoch: 1}
"""

RETURN = r"""
assigned:
  description: The ranges that were added, by pod.
  returned: success
  type: dict
"""

from ..module_utils.redis.client import NodeError, RedisSession, node_module, open_sessions, raise_if_refused
from ..module_utils.redis.guards import refuse_assignment
from ..module_utils.redis.survey import survey_around
from ..module_utils.redis.topology import Node, myself, slots_of, summarize_slots, to_bits, to_ranges
from ..module_utils.waiting import concurrently


def missing_slots(node: Node, views: list[list[Node]]) -> list[list[int]]:
    entries = [entry for view in views for entry in view]
    wanted = to_bits(node["slots"])
    if taken := wanted & slots_of(entry for entry in entries if entry["id"] != node["id"]):
        raise NodeError(f"{node['pod']}: slots {summarize_slots(taken)} belong to another node")
    return to_ranges(wanted & ~slots_of(entry for entry in entries if entry["id"] == node["id"]))


def assign(session: RedisSession, view: list[Node], ranges: list[list[int]]) -> None:
    if session.node.get("epoch") and len(view) == 1 and myself(view)["epoch"] == 0:
        session.call("CLUSTER", "SET-CONFIG-EPOCH", session.node["epoch"])
    session.call("CLUSTER", "ADDSLOTSRANGE", *(end for span in ranges for end in span))


def main() -> None:
    module = node_module()
    with open_sessions(module, "slots") as sessions:
        views = concurrently(RedisSession.verified_view, sessions)
        gaps = [missing_slots(session.node, views) for session in sessions]
        work = [job for job in zip(sessions, views, gaps, strict=True) if job[2]]
        if work:
            wanted = to_bits(span for _, _, ranges in work for span in ranges)
            raise_if_refused(refuse_assignment(survey_around(module, sessions[0].node["pod"]), wanted))
        if not module.check_mode:
            concurrently(lambda job: assign(*job), work)
    module.exit_json(changed=bool(work), assigned={session.node["pod"]: ranges for session, _, ranges in work})


if __name__ == "__main__":
    main()

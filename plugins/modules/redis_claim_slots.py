"""Serve lost slots empty."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_claim_slots
short_description: Give up the data of lost slots, and serve them empty
description:
  - The node takes the slots with a new config epoch, so the other nodes accept that without a vote.
  - If the old owner ever returns, it deletes its keys. Use this only with a person's consent.
  - It first asks every pod of the cluster, and refuses if one does not answer or has the data of any of the slots.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description: Masters, each with C(pod), C(ip), C(id) and the inclusive ranges C(slots).
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Give up the data of lost slots, and serve them empty
  rolecall.ops.redis_claim_slots:
    namespace: shop
    password: "{{ password }}"
    nodes:
      - {pod: cache-shard-0-0, ip: 10.244.1.5, id: "{{ id }}", slots: [[0, 5460]]}
"""

RETURN = r"""
summary:
  description: The same as RV(claimed), shortened for use in a message.
  returned: success
  type: str
claimed:
  description: All slot ranges that were claimed, as text.
  returned: success
  type: str
"""

from ..module_utils.redis.client import NodeError, node_module, open_sessions, raise_if_refused
from ..module_utils.redis.guards import refuse_claim
from ..module_utils.redis.survey import survey_around
from ..module_utils.redis.topology import describe_slots, myself, slots_of, summarize_slots, to_bits, to_ranges


def ends(bits: int) -> list[int]:
    return [end for span in to_ranges(bits) for end in span]


def main() -> None:
    module = node_module()
    claimed = 0
    with open_sessions(module, "slots") as sessions:
        for session in sessions:
            view = session.verified_view()
            wanted = to_bits(session.node["slots"]) & ~slots_of([myself(view)])
            if served := wanted & slots_of(entry for entry in view if entry["answering"]):
                raise NodeError(f"{session.node['pod']}: slots {summarize_slots(served)} still have a live master")
            if wanted:
                raise_if_refused(refuse_claim(survey_around(module, session.node["pod"]), wanted))
            if wanted and not module.check_mode:
                commands: list[list[str | int]] = [
                    ["CLUSTER", "ADDSLOTSRANGE", *ends(wanted)],
                    ["CLUSTER", "BUMPEPOCH"],
                ]
                if held := wanted & slots_of(view):
                    commands.insert(0, ["CLUSTER", "DELSLOTSRANGE", *ends(held)])
                session.pipeline(*commands)
            claimed |= wanted
    module.exit_json(changed=bool(claimed), claimed=describe_slots(claimed), summary=summarize_slots(claimed))


if __name__ == "__main__":
    main()

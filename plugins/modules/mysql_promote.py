"""Prepare a MySQL replica to replace a lost primary, if no acknowledged commit would be lost."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_promote
short_description: Prepare a replica to be the primary
description:
  - Asks the other servers first. Enough of them must have stopped receiving, and this one must have all that they have.
  - Waits until it has applied everything. It stays read-only until M(rolecall.ops.mysql_open).
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.mysql
options:
  pod:
    description: The pod of the server.
    type: str
    required: true
  acks:
    description: For how many replicas the spec asks a commit to wait.
    type: int
    required: true
  accept_loss:
    description: Whether a person has chosen this server, although it may lack commits.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Prepare a replica to be the primary
  rolecall.ops.mysql_promote:
    namespace: shop
    password: "{{ password }}"
    pod: shop-mysql-1-0
    acks: 1
"""

RETURN = r"""
term:
  description: What the record must say about its C(primary), before any replica follows the new one.
  returned: unless deferred
  type: dict
followers:
  description: The pods that can follow the new primary as they are.
  returned: unless deferred
  type: list
  elements: str
deferred:
  description: Why that is not possible yet.
  returned: when it is not safe now
  type: str
"""

from ..module_utils.mysql import actions, election, guards
from ..module_utils.mysql.client import mysql_module, open_session
from ..module_utils.mysql.group import new_term
from ..module_utils.mysql.survey import named, survey_of
from ..module_utils.refusals import Refusal, stop_if_refused

APPLY_SECONDS = 10


def main() -> None:
    module = mysql_module(
        pod={"type": "str", "required": True},
        acks={"type": "int", "required": True},
        accept_loss={"type": "bool", "default": False},
    )
    pod, acks = module.params["pod"], module.params["acks"]
    with survey_of(module, pod) as survey:
        group = survey.ask({pod} | ({each["pod"] for each in survey.members} - {survey.recorded_primary}))
    node = named(group, pod)
    stop_if_refused(module, guards.refuse_promotion(group, node, module.params["accept_loss"]))
    if not module.check_mode:
        with open_session(module, node, APPLY_SECONDS + module.params["timeout"]) as session:
            # Or clients could commit on it, once the Service selects it, before its commits wait for replicas.
            if not (node["read_only"] or node["acks"]):
                actions.make_read_only(session)
                stop_if_refused(module, Refusal(f"{pod} was writable, so its transactions are compared again"))
            if not actions.wait_for(session, actions.stop_receiver(session), APPLY_SECONDS):
                stop_if_refused(module, Refusal(f"{pod} is still applying what it has received"))
    followers = election.followers_of(group, node)
    term = new_term(group, node, followers, min(acks, group.term.get("acks", acks)))
    module.exit_json(changed=True, term=term, followers=[each["pod"] for each in followers])


if __name__ == "__main__":
    main()

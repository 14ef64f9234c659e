"""End the writes on a MySQL primary, and wait until a replica has them all."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_hand_over
short_description: Prepare a planned change of the primary
description:
  - Does nothing unless the replica catches up within a second. A write that takes longer than another second is killed.
  - If the replica then falls behind, the primary takes writes again. Otherwise both stay read-only, until
    M(rolecall.ops.mysql_open) is called for the one in the record.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.mysql
options:
  pod:
    description: The pod of the replica.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Prepare a planned change of the primary
  rolecall.ops.mysql_hand_over:
    namespace: shop
    password: "{{ password }}"
    pod: shop-mysql-1-0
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

from ..module_utils.mysql import actions, guards
from ..module_utils.mysql.client import Session, mysql_module, open_session
from ..module_utils.mysql.group import new_term
from ..module_utils.mysql.gtids import Gtids
from ..module_utils.mysql.server_info import executed
from ..module_utils.mysql.survey import named, survey_of
from ..module_utils.refusals import Refusal, stop_if_refused

CATCH_UP_SECONDS = 1


def _drain(old: Session, new: Session) -> Refusal | None:
    def catches_up(seconds: float) -> bool:
        return actions.wait_for(new, Gtids.parse(executed(old)), seconds)

    behind = Refusal(f"{new.node['pod']} is too far behind")
    if old.node["import"]:
        actions.stop_import(old)
    if not catches_up(CATCH_UP_SECONDS):
        return behind
    if not actions.make_read_only(old):
        return Refusal(f"a write on {old.node['pod']} does not end")
    if catches_up(2 * CATCH_UP_SECONDS):
        return None
    # A stopping server must stay read-only, because its shutdown would acknowledge the commits that wait.
    if not (old.node["read_only"] or old.node["terminating"]):
        old.rows("SET GLOBAL read_only = OFF")
    return behind


def main() -> None:
    module = mysql_module(pod={"type": "str", "required": True})
    with survey_of(module, module.params["pod"]) as survey:
        group = survey.ask()
    node = named(group, module.params["pod"])
    stop_if_refused(module, guards.refuse_hand_over(group, node))
    assert group.primary
    if not module.check_mode:
        with open_session(module, group.primary) as old, open_session(module, node) as new:
            stop_if_refused(module, _drain(old, new))
            actions.stop_receiver(new)
            node = node | {"executed": executed(new)}
    followers = [each for each in group.others if each is not node and group.is_replicating(each)] + [group.primary]
    term = new_term(group, node, followers, group.term["acks"])
    module.exit_json(changed=True, term=term, followers=[each["pod"] for each in followers])


if __name__ == "__main__":
    main()

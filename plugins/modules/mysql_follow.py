"""Make MySQL servers replicas of the primary, unless their histories differ from its own."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_follow
short_description: Attach servers to the primary
description:
  - Compares each server with the primary first, and leaves out one that has diverged, is writable or needs a clone. It
    also leaves out one that the record does not list among the voters.
  - What a server has received and not applied yet is kept.
  - The clients of a former primary are disconnected.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.mysql
options:
  primary:
    description: The pod of the primary.
    type: str
    required: true
  pods:
    description: The pods to attach.
    type: list
    required: true
    elements: str
  replication_password:
    description: The password of the account rolecall_replication.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Attach servers to the primary
  rolecall.ops.mysql_follow:
    namespace: shop
    password: "{{ password }}"
    primary: shop-mysql-0-0
    pods: [shop-mysql-1-0]
    replication_password: "{{ replication_password }}"
"""

RETURN = r"""
deferred:
  description: Why that is not possible yet.
  returned: when it is not safe now
  type: str
"""

from ..module_utils.mysql import actions, guards
from ..module_utils.mysql.client import ADMIN_PORT, Session, mysql_module, on_each
from ..module_utils.mysql.survey import named, survey_of


def main() -> None:
    module = mysql_module(
        primary={"type": "str", "required": True},
        pods={"type": "list", "elements": "str", "required": True},
        replication_password={"type": "str", "required": True, "no_log": True},
    )
    params = module.params
    with survey_of(module, params["primary"]) as survey:
        group = survey.ask([params["primary"], *params["pods"]])
    nodes = [named(group, pod) for pod in params["pods"]]
    refusals = {node["pod"]: guards.refuse_following(group, node, params["primary"]) for node in nodes}
    nodes = [node for node in nodes if not refusals[node["pod"]] and not group.is_attached(node)]

    def follow(session: Session) -> bool:
        if session.node["acks"] or not session.node["source"]:
            actions.disconnect_clients(session)
        actions.require_acks(session, 0)  # or its applier would wait for replicas of its own
        if not (has_more_to_apply := bool(actions.stop_receiver(session))):
            actions.forget_source(session)
        session.rows(
            f"{actions.CHANGE_SOURCE} {'' if has_more_to_apply else ', SOURCE_AUTO_POSITION = 1'} FOR CHANNEL ''",
            named(group, params["primary"])["ip"],
            ADMIN_PORT,
            actions.REPLICATION_USER,
            params["replication_password"],
            actions.CA_FILE if params["ca"] else "",
        )
        session.rows("START REPLICA FOR CHANNEL ''")
        return True

    if not module.check_mode:
        on_each(module, nodes, follow)
    reasons = "; ".join(dict.fromkeys(refusal.why for refusal in refusals.values() if refusal))
    module.exit_json(changed=bool(nodes), **({"deferred": reasons} if reasons else {}))


if __name__ == "__main__":
    main()

"""Query the status and health of every etcd member."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_member_info
short_description: Query the status and health of every member
description:
  - A member is healthy when it answers a linearizable read, which proves a quorum.
  - A member that does not answer does not fail the task. Its entry in RV(answers) has the error.
extends_documentation_fragment: rolecall.ops.etcd
options:
  members:
    description:
      - The members, each with the C(name) and C(ip) of its pod. A member without an address is skipped.
      - If a member has C(crashed) set to true, its log is read. That needs the RBAC permission C(get) on C(pods/log).
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Query the status and health of every member
  rolecall.ops.etcd_member_info:
    namespace: shop
    members: [{name: store-etcd-0-0, ip: 10.244.1.5}]
"""

RETURN = r"""
answers:
  description:
    - An entry for each member name, with C(error) (null if there was none), C(healthy), C(login_refused) and C(busy).
    - If the log of a crashed member shows the cause, its entry has only C(damage) (what is wrong with its volume) and
      C(starved) (whether it ran out of disk space, memory or open files).
    - A member that answered adds C(id), C(cluster_id), C(version), C(leader), C(applied), C(revision), C(size),
      C(in_use) and C(alarms). A healthy leader adds C(cluster_version), and from 3.6 all add C(storage_version).
    - Newer releases report their status only after a login, which needs a quorum. Without one, these facts come from
      the member's metrics, and C(cluster_id) and C(leader) are null.
  returned: success
  type: dict
listed:
  description: The leader's list, with C(id), C(name), C(peer_url), C(learner) and C(started). Null without a leader.
  returned: success
  type: list
connected:
  description: The IDs of the leader's connected peers. Null if all are healthy, or if the leader did not answer.
  returned: success
  type: list
auth_enabled:
  description: Whether etcd asked for a login.
  returned: success
  type: bool
"""

from ..module_utils.etcd.client import Cluster, etcd_module
from ..module_utils.etcd.log import crash_cause
from ..module_utils.etcd.status import ask_all, connected
from ..module_utils.kube.pod_log import crash_log


def main() -> None:
    module = etcd_module(members={"type": "list", "elements": "dict", "required": True})
    cluster = Cluster(module.params)
    members = {member["name"]: member for member in module.params["members"] if member.get("ip")}
    answers = ask_all(cluster, members)
    lists = {name: answer.pop("listed") for name, answer in answers.items() if "listed" in answer}
    listed = connected_ids = None
    if len(lists) == 1:  # two lists mean that an election happened between the answers
        ((leader, listed),) = lists.items()
        if len(listed) > sum(answer["healthy"] for answer in answers.values()):
            connected_ids = connected(cluster, members[leader])
    for member in module.params["members"]:
        if member.get("crashed") and not member.get("node_down"):
            log = crash_log(module.params["namespace"], member["name"], False, module.params["timeout"])
            if (cause := crash_cause(log))["damage"] or cause["starved"]:
                answers[member["name"]] = cause
    module.exit_json(
        changed=False, answers=answers, listed=listed, connected=connected_ids, auth_enabled=bool(cluster.token)
    )


if __name__ == "__main__":
    main()

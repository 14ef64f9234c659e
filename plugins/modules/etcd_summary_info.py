"""Read the facts about etcd members that change only when something happens. It is the check of an EtcdCluster."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_summary_info
short_description: Summarize the members of an etcd cluster, for a check between runs
description:
  - An election, an alarm, a change of membership and much growth change the result. Other client traffic does not.
  - Fails if a member does not answer, or if the leader cannot serve a linearizable read.
  - P(rolecall.ops.etcd_check#filter) makes a check of it from the result of M(rolecall.ops.etcd_member_info).
extends_documentation_fragment: rolecall.ops.etcd
options:
  members:
    description: The members, each with the C(name) and C(ip) of its pod.
    type: list
    elements: dict
    required: true
  defragment_above:
    description: The size in bytes from which a database can count as fragmented.
    type: int
    required: true
  defragment_waste_percent:
    description: The unused share from which it does.
    type: int
    required: true
  volume_limits:
    description: For each member name, the bytes of its volume that it may need. It needs four times its database.
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Summarize a member
  rolecall.ops.etcd_summary_info:
    namespace: shop
    members: [{name: store-etcd-0-0, ip: 10.244.1.5}]
    defragment_above: 104857600
    defragment_waste_percent: 50
"""

RETURN = r"""
members:
  description:
    - For each member name, its C(id), C(leader), C(version), C(storage_version) and C(alarms), and whether it is
      C(fragmented). C(needs_more_room) is true once it has reached its limit in O(volume_limits).
    - C(size_step) rises each time that a database of over 1 MiB grows by a quarter, and C(revision_step) with every
      billion revisions.
  returned: success
  type: dict
cluster:
  description: The leader's member list as C(listed), and C(auth_enabled). Null if none of the members leads.
  returned: success
  type: dict
"""

import os
from collections.abc import Generator, Mapping
from contextlib import ExitStack, closing
from typing import Any

from ..module_utils.arguments import validated
from ..module_utils.etcd.asker import Asker
from ..module_utils.etcd.client import COMMON_OPTIONS, Cluster, MemberError, etcd_module

OPTIONS = {
    "members": {"type": "list", "elements": "dict", "required": True},
    "defragment_above": {"type": "int", "required": True},
    "defragment_waste_percent": {"type": "int", "required": True},
    "volume_limits": {"type": "dict", "default": {}},
}


def check_answers(arguments: Mapping[str, Any], environment: Mapping[str, str]) -> Generator[dict[str, Any]]:
    """Yields the module's result again and again, over the same connections. The operator calls this between runs."""
    params = validated(COMMON_OPTIONS | OPTIONS, arguments)
    cluster = Cluster(params, environment)
    with ExitStack() as stack:
        sessions = {member["name"]: stack.enter_context(cluster.session(member)) for member in params["members"]}
        asker = Asker(sessions, params["defragment_above"], params["defragment_waste_percent"], params["volume_limits"])
        while True:
            yield from asker.answers_under_one_leader()


def main() -> None:
    module = etcd_module(**OPTIONS)
    try:
        with closing(check_answers(module.params, os.environ)) as answers:
            result = next(answers)
    except MemberError as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=False, **result)


if __name__ == "__main__":
    main()

"""Make a server the primary of a Redis that has none."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_promote
short_description: Promote a server of a Redis that has no primary
description:
  - Asks every pod with the store's labels first. It defers while the pod that the Service selects is a primary, while
    another server has more of the same history, and if this one is empty and another has keys.
  - If the old primary may still run, it waits until the replicas have heard nothing from it for O(silence) seconds. By
    then a primary that is cut off has stopped its own writes.
  - The Service is not changed, so no client reaches the new primary yet.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  pod:
    description: The name of the pod.
    type: str
    required: true
  silence:
    description: For how many seconds the replicas must have heard nothing from a primary that may still run.
    type: int
    default: 7
  accept_loss:
    description: Whether a person has chosen this server although it may lack data.
    type: bool
    default: false
  replication_password:
    description: The password with which the store's replicas log in. A server that has imported gets it back.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Promote a server of a Redis that has no primary
  rolecall.ops.redis_promote:
    namespace: shop
    password: "{{ password }}"
    pod: queue-redis-1
    replication_password: "{{ replication_password }}"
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

import time

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.kube.api import Namespace, open_namespace
from ..module_utils.redis.client import Cluster, NodeError, RedisSession, redis_module
from ..module_utils.redis.topology import Node
from ..module_utils.redis_replication import actions, guards
from ..module_utils.redis_replication.server_info import observe
from ..module_utils.redis_replication.survey import survey
from ..module_utils.refusals import Refusal, stop_if_refused

LONGEST_WAIT_SECONDS = 6


def survey_after_silence(module: AnsibleModule, namespace: Namespace) -> list[Node]:
    """Waiting here is quicker than another run, which would first wait for the silent primary again."""
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    while True:
        asked, nodes = time.monotonic(), survey(module, namespace, module.params["pod"])
        old = next((node for node in nodes if node["selected"] and not node["reachable"]), None)
        seconds = guards.seconds_to_wait(nodes, old, module.params["silence"]) if old else 0
        if not seconds or asked + seconds > deadline:
            return nodes
        time.sleep(max(0, asked + seconds - time.monotonic()))


def refuse_second_primary(cluster: Cluster, session: RedisSession, nodes: list[Node]) -> Refusal | None:
    """A restarted primary may resume by itself. It then asks again, as we do, so one of us sees the other."""
    for old in (node for node in nodes if node["selected"] and node["reachable"] and node is not session.node):
        if observe(cluster, old).get("role") == "primary":
            return Refusal(f"{old['pod']} has resumed as the primary")
    return None


def main() -> None:
    module = redis_module(
        pod={"type": "str", "required": True},
        silence={"type": "int", "default": 7},
        accept_loss={"type": "bool", "default": False},
        replication_password={"type": "str", "required": True, "no_log": True},
    )
    params, cluster = module.params, Cluster(module.params)
    try:
        with open_namespace(module) as namespace:
            nodes = survey_after_silence(module, namespace)
        conditions = {"silence": params["silence"], "accept_loss": params["accept_loss"]}
        stop_if_refused(module, guards.refuse_promotion(nodes, params["pod"], **conditions))
        (node,) = (each for each in nodes if each["pod"] == params["pod"])
        with cluster.session(node) as session:
            session.verify()
            if not module.check_mode:
                actions.promote(session)
                actions.use_own_login(session, params["replication_password"], bool(params["ca"]))
            stop_if_refused(module, refuse_second_primary(cluster, session, nodes))
            now = actions.state(session)
    except NodeError as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=node["role"] != "primary", replication_id=now["replication_id"], offset=now["offset"])


if __name__ == "__main__":
    main()

"""The filter that turns the answers of a Redis's servers into the facts that roles/redis/tasks/main.yml tests.

It chooses no step. Whether a step must wait for a healthy store, or for another step, is a condition in that file.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Annotated, Any, TypedDict

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..module_utils.redis.cluster_state import node_ref
from ..module_utils.redis.topology import Node
from ..plugin_utils.messages import MessageContext
from ..plugin_utils.redis import configuration
from ..plugin_utils.redis_replication import changes, election, healing
from ..plugin_utils.redis_replication.diagnosis import diagnose
from ..plugin_utils.redis_replication.group import Group


class RedisReplicationView(TypedDict):
    """What is true of a Redis now. A node is a dict with `pod`, `ip` and `id`, as the modules take it."""

    pods: Annotated[list[str], "The names of all pods that the store has or should have."]
    primary: Annotated[
        Node | None, "The server that is the primary and should stay so, or that follows spec.importFrom. Else null."
    ]
    last_primary: Annotated[str | None, "The pod that the Service selects, or else the one in the record."]
    replicas: Annotated[list[Node], "The replicas that are in sync and could take over, the best first."]

    spec_valid: Annotated[bool, "The spec was accepted and applied, and no hook blocks it."]
    may_restart: Annotated[bool, "The maintenance window and the operator's --max-rolling allow a planned restart now."]
    needs_healing: Annotated[
        bool, "There is a successor, a wrong Service, an unfenced or broken pod, or an unattached server."
    ]
    healthy: Annotated[
        bool,
        "Every pod answers, clients use the primary, every replica is in sync, and nothing needs healing. The spec may "
        "still ask for a change.",
    ]
    down: Annotated[bool, "Clients are known not to be served. The condition Available is then False."]
    settled: Annotated[bool, "The store is healthy, and its pods, users and settings match the spec."]

    successors: Annotated[
        list[Node],
        "If there is no primary, the one server that should become it, and `why`. `may_lose_data` is true if a person "
        "has chosen it with the annotation rolecall.dev/accept-data-loss, whose value is `loss_id`.",
    ]
    service_is_wrong: Annotated[bool, "There is a primary, and the Service does not select it."]
    record_changes: Annotated[
        dict[str, Any],
        "What the record should say about an `import` and the `primary`: its `pod`, the replicas that are `behind`, "
        "and the `replicationId` and `offset` that those must pass before they may be promoted.",
    ]
    unfenced_pods: Annotated[list[Node], "The replaced primaries that may still run and do not answer, with `uid`."]

    nodes_with_old_users: Annotated[
        list[Node],
        "The servers whose ACL users differ from the wanted ones. `outdated` is false if only the right to replicate "
        "differs, and `more_rules` grants that right.",
    ]
    nodes_with_old_settings: Annotated[
        list[Node],
        "The servers whose settings or certificate differ from the spec, with the wanted `settings`. `online` is false "
        "if only a restart can apply them.",
    ]

    has_silent_replicas: Annotated[bool, "The primary has a link to a replica that has been silent for 3 s."]
    unattached_nodes: Annotated[list[Node], "The servers that do not follow the primary, with their `role`."]
    mislabelled_pods: Annotated[
        list[Node], "The pods that lack their `label` rolecall.dev/role, and whether each `was_primary`."
    ]
    broken_pods: Annotated[
        list[Node],
        "The pods that are not the primary and will not recover, with `pod`, `uid` and `why`. `wipe` is true if the "
        "volume is useless and the primary has the data. `force` is true if the pod's Kubernetes node is lost.",
    ]
    movable_pods: Annotated[
        list[Node],
        "The pods that are Pending because their volume is tied to the node `cordoned`, with `pod` and `uid`. Another "
        "node has room for each, and the primary serves.",
    ]
    successors_of_stopping_primary: Annotated[
        list[Node], "If the primary's pod or PVC is being deleted, the best replica that is in sync."
    ]

    leaving_pods: Annotated[list[str], "The pods that the spec no longer asks for."]
    removable_pods: Annotated[list[str], "The leaving pods, once the primary serves from a pod that stays."]
    successors_of_leaving_primary: Annotated[list[Node], "If the primary's pod is leaving, a replica that stays."]
    outdated_pods: Annotated[list[str], "The pods that must restart, for the spec or on request."]
    restartable_pods: Annotated[
        list[Node],
        "The next outdated replica, with `pod`, `uid` and `role`. Or the primary with `outage`, if it has no replica "
        "and its volume is not tied to a cordoned node.",
    ]
    successors_of_outdated_primary: Annotated[list[Node], "If only the primary is outdated, its best replica."]
    failover_groups: Annotated[
        list[Node], "One entry, with the pod names of the `leader`, the `members`, and the `candidates` to take over."
    ]
    requested_successors: Annotated[list[Node], "The replica that a person has asked for, if it is in sync."]

    import_stage: Annotated[
        str,
        "`following` while spec.importFrom is followed, and `ending` from its removal to the cut-over. Else `none`.",
    ]
    restore: Annotated[
        str,
        "`loading` until the keys of a backup are copied, and `loaded` until clients are let in. `abandoned` if "
        "spec.restoreFrom was removed before that. Otherwise `none`.",
    ]


def redis_replication_view(
    nodes: list[Node],
    record: Object,
    spec: Object,
    *,
    spec_valid: bool = True,
    may_restart: bool = True,
    consent: str = "",
    failover_to: Collection[str] = (),
    acl_revision: str = "",
    replication_user: str = "",
    fixed_settings: Collection[str] = (),
    source_state: Object | None = None,
    restore: str = "none",
) -> RedisReplicationView:
    """Return the facts about a Redis that its runbook tests, as the variable `redis`.

    Args:
        nodes: The result of the module redis_server_info.
        record: The store's record.
        spec_valid: Becomes the fact of this name.
        may_restart: Becomes the fact of this name.
        consent: The value of the annotation rolecall.dev/accept-data-loss.
        failover_to: The pods that a requested failover goes to.
        acl_revision: The checksum of the wanted users.
        replication_user: The name of the user that replicas log in as.
        fixed_settings: The settings that only a restart can change, from the module redis_config.
        source_state: The result of the module redis_import_info, during an import.
        restore: Becomes the fact of this name.
    """
    group = Group(plain(nodes), plain(record), plain(spec.get("importFrom")))
    primary = group.primary
    choice = election.elect(group, spec["healing"]["failoverSeconds"], consent, source_state)
    service_is_wrong = bool(primary and not primary["in_service"])
    unfenced, unattached = healing.unfenced_pods(group), healing.unattached_nodes(group)
    broken, stopping = healing.replacements(group), changes.successor_of_stopping_primary(group)
    needs_healing = any((choice, service_is_wrong, unfenced, unattached, broken, stopping))
    healthy = not needs_healing and group.can_be_followed and next(diagnose(group, MessageContext()), None) is None

    old_users = changes.nodes_with_old_users(group, acl_revision, replication_user)
    old_settings = configuration.nodes_with_old_settings(
        [node for node in group.answered if not node["terminating"]], fixed_settings
    )
    outdated = [
        node
        for node in group.nodes
        if node["outdated"] or node["restart_requested"] or configuration.needs_restart(node, fixed_settings)
    ]
    leaving, mislabelled = [node["pod"] for node in group.nodes if node["leaving"]], healing.mislabelled_pods(group)
    replicas = [node_ref(node) for node in changes.able_replicas(group)]
    last, candidates = group.last_primary, changes.failover_candidates(group)

    return {
        "pods": [node["pod"] for node in group.nodes],
        "primary": primary and node_ref(primary),
        "last_primary": last["pod"] if last else None,
        "replicas": replicas,
        "spec_valid": spec_valid,
        "may_restart": may_restart,
        "needs_healing": needs_healing,
        "healthy": healthy,
        "down": not primary and not (last and not last["reachable"] and not last["stopped"] and last["ready"]),
        "settled": healthy and spec_valid and not any((old_users, old_settings, outdated, leaving, mislabelled)),
        "successors": [
            node_ref(each.node)
            | {"why": each.why, "may_lose_data": each.may_lose_data, "loss_id": election.loss_id(group, each.node)}
            for each in filter(None, [choice])
        ],
        "service_is_wrong": service_is_wrong,
        "record_changes": group.record_changes(),
        "unfenced_pods": unfenced,
        "nodes_with_old_users": old_users,
        "nodes_with_old_settings": old_settings,
        "has_silent_replicas": healing.has_silent_replicas(group),
        "unattached_nodes": unattached,
        "mislabelled_pods": mislabelled,
        "broken_pods": broken,
        "movable_pods": [
            pod for pod in healing.movable_pods(group) if pod["pod"] not in (each["pod"] for each in broken)
        ],
        "successors_of_stopping_primary": stopping,
        "leaving_pods": leaving,
        "removable_pods": changes.removable_pods(group),
        "successors_of_leaving_primary": changes.successor_that_stays(group) if primary and primary["leaving"] else [],
        "outdated_pods": [node["pod"] for node in outdated],
        "restartable_pods": changes.restartable_pods(group, outdated),
        "successors_of_outdated_primary": changes.successor_that_stays(group) if outdated == [primary] else [],
        "failover_groups": [
            {
                "leader": primary["pod"] if primary and primary["in_service"] else None,
                "members": [node["pod"] for node in group.nodes],
                "candidates": [node["pod"] for node in candidates],
            }
        ],
        "requested_successors": [node_ref(node) for node in candidates if node["pod"] in failover_to],
        "import_stage": group.import_stage,
        "restore": restore,
    }


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"redis_replication_view": redis_replication_view}

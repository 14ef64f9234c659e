"""The filter that turns the answers of a cluster's nodes into the facts that roles/redis_cluster/tasks/main.yml tests.

It chooses no step. Whether a step must wait for a healthy cluster, or for another step, is a condition in that file.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Annotated, Any, TypedDict

from ..module_utils.plain import plain
from ..module_utils.redis.cluster_state import ClusterState, node_ref
from ..module_utils.redis.topology import Node, summarize_slots
from ..plugin_utils.messages import MessageContext
from ..plugin_utils.redis import changes, configuration, draining, healing, requested_failover, shard_count
from ..plugin_utils.redis.diagnosis import diagnose
from ..plugin_utils.redis.placement import first_masters
from .redis_health import availability


class RedisView(TypedDict):
    """What is true of a Redis Cluster now. A node is a dict with `pod`, `ip` and `id`, as the modules take it."""

    reachable_nodes: Annotated[list[Node], "The nodes that answered."]
    masters: Annotated[list[Node], "The masters that answered, with or without slots."]

    spec_valid: Annotated[bool, "The spec was accepted and applied, and no hook blocks it."]
    may_restart: Annotated[bool, "The maintenance window and the operator's --max-rolling allow a planned restart now."]
    mixed: Annotated[
        bool,
        "A node or a volume belongs to another cluster. The facts about healing then leave out the shard that has the "
        "foreign volume. They are all empty if it is not clear which shard that is.",
    ]
    needs_healing: Annotated[
        bool,
        "There is a broken pod, an unmet or unattached node, a promotable replica, a stale node ID, an interrupted "
        "slot move, or an accepted data loss.",
    ]
    healthy: Annotated[
        bool,
        "Every pod answers, every slot is served, every replica is in sync, all nodes agree and may serve replicas, "
        "the cluster is not mixed, and nothing needs healing. The spec may still ask for a change.",
    ]
    down: Annotated[bool, "Some slots are known not to be served. The condition Available is then False."]
    settled: Annotated[bool, "The cluster is healthy, and its pods, settings, slots and masters match the spec."]

    first_masters: Annotated[
        list[Node],
        "In a new cluster whose pods all answer and hold no key, a master for each shard, with its `slots` and "
        "`epoch`. Otherwise empty.",
    ]
    nodes_with_old_users: Annotated[
        list[Node],
        "The nodes whose ACL users differ from the wanted ones. `outdated` is false if only the right to replicate "
        "differs, and `more_rules` grants that right.",
    ]
    nodes_with_old_settings: Annotated[
        list[Node],
        "The nodes whose settings or certificate differ from the spec, with the wanted `settings`. `online` is false "
        "if only a restart can apply them.",
    ]

    broken_pods: Annotated[
        list[Node],
        "The pods that serve no slots and will not recover, with `pod`, `uid` and `why`. `wipe` is true if the volume "
        "is useless and another pod has the data. `force` is true if the pod's Kubernetes node is lost.",
    ]
    unmet_nodes: Annotated[list[Node], "All reachable nodes, if one of them does not know another's current address."]
    promotable_replicas: Annotated[
        list[Node],
        "The best replica of each master that is certainly gone or whose PVC was deleted, with the failover's `mode`.",
    ]
    unattached_nodes: Annotated[
        list[Node],
        "The nodes that hold no needed data and do not replicate from their shard's master, with its `master_id`.",
    ]
    unknown_node_ids: Annotated[list[str], "The node IDs that belong to no pod. Empty until every pod has answered."]
    stale_node_ids: Annotated[list[str], "The unknown node IDs with no slots and no replica, while no slot is open."]
    lost_slots: Annotated[str, "The ranges of slots whose data no pod has, shortened for a message. Empty if none."]
    loss_id: Annotated[str, "The value with which a person accepts the loss of those slots. Empty if none are lost."]
    new_owners_of_lost_slots: Annotated[
        list[Node],
        "If no pod has the data of some slots, the nodes that could serve them empty. A replica has the failover's "
        "`mode`, and a master has the `slots` to claim.",
    ]
    data_loss_accepted: Annotated[bool, "The annotation rolecall.dev/accept-data-loss is set to `loss_id`."]
    has_interrupted_move: Annotated[bool, "Some slot is open, every pod answers, and all other slots are served."]

    replicas_of_cordoned_masters: Annotated[
        list[Node],
        "While a drain has left a pod Pending, a replica on another node for each master on a cordoned node, with the "
        "failover's `mode`.",
    ]
    movable_pods: Annotated[
        list[Node],
        "The pods that are Pending because their volume is tied to the node `cordoned`, with `pod` and `uid`. Another "
        "node has room for each, and its master serves its data.",
    ]

    leaving_pods: Annotated[list[str], "The pods that the spec no longer asks for."]
    shards_with_removable_pods: Annotated[
        list[Node],
        "The shards whose leaving pods hold no needed data, with `shard`, those `pods`, and how many pods `stay`.",
    ]
    replicas_of_leaving_masters: Annotated[
        list[Node], "A replica that stays, for each master whose pod is leaving, with the failover's `mode`."
    ]
    outdated_pods: Annotated[list[str], "The pods that must restart, for the spec or for `kubectl rollout restart`."]
    restartable_pods: Annotated[
        list[Node],
        "The next outdated pod, with `pod`, `uid` and `role`. Unready pods go first, then replicas. `outage` "
        "is true for a master that has no replica. Empty if the next one is a master that can fail over. A master "
        "without a replica is left out while its volume is tied to a cordoned node.",
    ]
    replicas_of_outdated_masters: Annotated[
        list[Node], "If the next outdated pod is a master, one of its replicas, with the failover's `mode`."
    ]
    pods_without_address: Annotated[list[str], "With spec.externalAccess, the pods whose load balancer has no address."]
    shard_masters: Annotated[list[Node], "Each shard's master, with `shard`, `slots`, `capacity` and `leaving`."]
    slots_to_move: Annotated[
        int, "How many slots must move to give the wanted shards even shares. 0 while a shard has no single master."
    ]
    reshard_refusal: Annotated[
        dict[str, str] | None,
        "The `reason` and `message`, if this run has found that no slot can move. Otherwise null.",
    ]
    better_placed_replicas: Annotated[
        list[Node],
        "The replicas whose promotion spreads the masters more evenly over zones, and then over Kubernetes nodes, with "
        "the failover's `mode`. A master that a requested failover has left in place is not moved.",
    ]
    failover_groups: Annotated[
        list[Node],
        "For each shard with slots, the pod names of its `leader`, its `members`, and the `candidates` to take over.",
    ]
    requested_replicas: Annotated[
        list[Node], "The candidates that the annotation rolecall.dev/failover asks for, with the failover's `mode`."
    ]
    proposed_size: Annotated[
        dict[str, Any] | None,
        "If spec.autoscaling calls for another number of `shards` now, that number, with a `reason` and a `message`. "
        "Otherwise null.",
    ]
    autoscaling: Annotated[
        dict[str, Any],
        "What autoscaling keeps in the `record`, its condition as a `notice`, and for each master the `ranges` of "
        "memory use that need no new decision.",
    ]
    has_unreported_failover: Annotated[bool, "A pod that status shows as a master is now a replica."]
    restore: Annotated[
        str,
        "`loading` until the keys of a backup are copied, and `loaded` until clients are let in. `abandoned` "
        "if spec.restoreFrom was removed before that. Otherwise `none`.",
    ]


def redis_view(
    nodes: list[Node],
    formed: bool,
    *,
    spec_valid: bool = True,
    may_restart: bool = True,
    consent: str = "",
    acl_revision: str = "",
    fixed_settings: Collection[str] = (),
    reshard_refusal: dict[str, str] | None = None,
    restore: str = "none",
    reported_shards: Sequence[Node] = (),
    failover: dict[str, list[str]] | None = None,
    autoscaling: dict[str, Any] | None = None,
) -> RedisView:
    """Return the facts about a Redis Cluster that its runbook tests, as the variable `redis`.

    Args:
        nodes: The result of the module redis_node_info.
        formed: Whether an earlier run has seen all slots assigned.
        spec_valid: Becomes the fact of this name.
        may_restart: Becomes the fact of this name.
        consent: The value of the annotation rolecall.dev/accept-data-loss.
        acl_revision: The checksum of the wanted users.
        fixed_settings: The settings that only a restart can change, from the module redis_config.
        reshard_refusal: Why no slot can move, from the module redis_plan_moves or redis_move_slots.
        restore: Becomes the fact of this name.
        reported_shards: status.shards, as the last run has reported them.
        failover: The result of the filter requested_failover.
        autoscaling: With spec.autoscaling, the `spec`, the store's `record`, whether a hook `is_blocked`, and `now`.
    """
    cluster = ClusterState(nodes, formed)
    mixed = cluster.mixed_clusters_warning() is not None
    own = cluster.without_foreign_volumes() or ClusterState([], True)

    removals = changes.pod_removals(cluster)
    # An interrupted removal has deleted these pods' PVCs. They are to be removed, not given new volumes.
    removable = set() if mixed else {pod for shard in removals for pod in shard["pods"]}
    half_removed = {node["pod"] for node in cluster.nodes if node["pod"] in removable and node["volume"] == "deleted"}
    broken = [pod for pod in healing.replacements(own) if pod["pod"] not in half_removed]
    unmet, unattached = healing.nodes_to_meet(own), healing.replicas_to_attach(own)
    promotable = healing.promotions(own) + healing.pvc_deletion_failovers(own)
    stale, interrupted = healing.stale_node_ids(own), healing.has_interrupted_move(own)
    new_owners = [] if cluster.may_hide_data() else healing.new_owners_of_lost_slots(own)
    lost = cluster.lost_slots()
    loss_id = cluster.loss_id() if lost else ""
    accepted = bool(lost) and consent == loss_id
    needs_healing = any((broken, unmet, promotable, unattached, stale, interrupted, accepted and new_owners))
    has_problem = next(diagnose(cluster, MessageContext()), None) is not None
    # A node that refuses replicas must not become a master, so planned changes wait until its users are updated.
    healthy = not (needs_healing or has_problem) and all(node["gives_copies"] for node in cluster.nodes)

    old_users = configuration.nodes_with_old_users(own, acl_revision)
    old_settings = configuration.nodes_with_old_settings(cluster.answered, fixed_settings)
    outdated = [
        node
        for node in cluster.nodes
        if node["outdated"] or node["restart_requested"] or configuration.needs_restart(node, fixed_settings)
    ]
    pinned = draining.pinned_only_copies(cluster)
    rolling = changes.rolling_step(cluster, [node for node in outdated if node not in pinned])
    leaving = [node["pod"] for node in cluster.nodes if node["leaving"]]
    without_address = [node["pod"] for node in cluster.nodes if node["awaits_address"]]
    failover = failover or {"to": [], "keep": []}
    shard_masters, better_placed = changes.masters(cluster), changes.rebalancing_failovers(cluster, failover["keep"])
    slots_to_move = changes.slots_to_move(cluster)
    must_reshard = changes.has_wrong_slot_owners(shard_masters) if reshard_refusal else slots_to_move
    has_work = any((old_users, old_settings, outdated, leaving, without_address, must_reshard, better_placed))
    reported = {node["pod"] for shard in reported_shards for node in shard["nodes"] if node.get("role") == "master"}
    sizing = shard_count.OFF
    if autoscaling:
        facts = shard_count.Facts(
            masters=[master for shard in cluster.shards if (master := cluster.master_of(shard))],
            is_steady=healthy and spec_valid and restore == "none" and not (outdated or leaving or must_reshard),
            is_blocked=healthy and autoscaling["is_blocked"],
            refusal=reshard_refusal if healthy else None,
            now=autoscaling["now"],
        )
        sizing = shard_count.plan(plain(autoscaling["spec"]), plain(autoscaling["record"]), facts)

    return {
        "reachable_nodes": [node_ref(node) for node in cluster.answered],
        "masters": [node_ref(node) for node in own.answered if node["role"] == "master"],
        "spec_valid": spec_valid,
        "may_restart": may_restart,
        "mixed": mixed,
        "needs_healing": needs_healing,
        "healthy": healthy,
        "down": availability(cluster)["status"] == "False",
        "settled": healthy and spec_valid and not has_work,
        "first_masters": first_masters(own.shards) if own.can_form() else [],
        "nodes_with_old_users": old_users,
        "nodes_with_old_settings": old_settings,
        "broken_pods": broken,
        "unmet_nodes": unmet,
        "promotable_replicas": promotable,
        "unattached_nodes": unattached,
        "unknown_node_ids": sorted({entry["id"] for entry in own.unmatched_entries}),
        "stale_node_ids": stale,
        "lost_slots": summarize_slots(lost),
        "loss_id": loss_id,
        "new_owners_of_lost_slots": new_owners,
        "data_loss_accepted": accepted,
        "has_interrupted_move": interrupted,
        "replicas_of_cordoned_masters": draining.handovers(own),
        "movable_pods": draining.movable_pods(own, {pod["pod"] for pod in broken} | removable),
        "leaving_pods": leaving,
        "shards_with_removable_pods": removals,
        "replicas_of_leaving_masters": changes.scale_in_failovers(cluster),
        "outdated_pods": [node["pod"] for node in outdated],
        "restartable_pods": rolling["restart"],
        "replicas_of_outdated_masters": rolling["failover"],
        "pods_without_address": without_address,
        "shard_masters": shard_masters,
        "slots_to_move": slots_to_move,
        "reshard_refusal": reshard_refusal,
        "better_placed_replicas": better_placed,
        "failover_groups": requested_failover.failover_groups(cluster),
        "requested_replicas": requested_failover.requested_replicas(cluster, failover["to"]),
        "proposed_size": sizing["proposal"],
        "autoscaling": {"record": sizing["record"], "notice": sizing["notice"], "ranges": sizing["ranges"]},
        "has_unreported_failover": any(
            node["pod"] in reported for node in cluster.answered if node["role"] == "replica"
        ),
        "restore": restore,
    }


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"redis_view": redis_view}

"""The filter that decides which steps are both needed and safe. The role's tasks decide their order."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

from ..module_utils.redis.cluster_state import ClusterState, is_empty_master, node_ref, replication_user, slot_owners
from ..module_utils.redis.topology import Node, to_bits
from ..plugin_utils.redis import changes, healing
from ..plugin_utils.redis.diagnosis import MessageContext, diagnose
from ..plugin_utils.redis.placement import first_masters

# The keys that every plan has, as lists. tasks/main.yml and tasks/heal.yml show what is done with each.
STEPS = (
    "assign", "replace", "meet", "promote", "claim", "replicate", "forget", "configure", "update_acl", "repair",
    "remove_pods", "scale_in_failover", "restart", "fail_over", "masters", "spread", "start_empty",
)  # fmt: skip


def redis_plan(
    nodes: list[Node], formed: bool, consent: str = "", acl_revision: str = "", fixed_settings: Collection[str] = ()
) -> dict[str, Any]:
    """Return a plan: for each of STEPS, the input of a module or a task. A step is empty when there is nothing to do.

    `masters` is the exception: it is filled whenever slots may move, also on an idle cluster. The role passes it to the
    filter redis_slot_moves, which decides whether to reshard. The other keys are facts, not steps: `reachable_nodes`,
    `all_masters`, the `outdated` pods, and the node IDs that are `gone` because they belong to no pod.

    `consent` is the value of the accept-data-loss annotation. `fixed_settings` are the settings that only a restart can
    change.
    """
    cluster = ClusterState(nodes, formed)
    plan: dict[str, Any] = {step: [] for step in STEPS}
    plan["reachable_nodes"] = [node_ref(node) for node in cluster.answered]
    outdated = [node for node in cluster.nodes if node["outdated"] or _needs_restart(node, fixed_settings)]
    plan["outdated"] = [node["pod"] for node in outdated]
    consented = consent == cluster.loss_id() and not cluster.may_hide_data()
    if cluster.mixed_clusters_warning():
        if rest := cluster.without_foreign_volumes():
            plan |= _healing(rest, consented) | {"update_acl": _acl_updates(rest, acl_revision)}
        # With a foreign node in the cluster, forgetting nodes or repairing slots could undo a person's work, such as a
        # move of slots to that node.
        return plan | {"forget": [], "repair": []} if cluster.foreign_nodes else plan
    plan |= _healing(cluster, consented)
    plan["configure"] = [
        node_ref(node) | {"settings": settings} for node in cluster.answered if (settings := _differences(node))
    ]
    plan["update_acl"] = _acl_updates(cluster, acl_revision)
    plan["remove_pods"] = changes.pod_removals(cluster)
    removing = {pod for step in plan["remove_pods"] for pod in step["pods"]}
    half_removed = {node["pod"] for node in cluster.nodes if node["pod"] in removing and node["volume"] == "deleted"}
    plan["replace"] = [step for step in plan["replace"] if step["pod"] not in half_removed]
    if next(diagnose(cluster, MessageContext()), None):
        return plan
    rolling = changes.rolling_step(cluster, outdated)
    return plan | {
        "scale_in_failover": changes.scale_in_failovers(cluster),
        "restart": rolling["restart"],
        "fail_over": rolling["failover"],
        # Never move keys from a newer server to an older one, or to a master that clients have no address for.
        "masters": []
        if outdated or any(node["awaits_address"] for node in cluster.nodes)
        else changes.masters(cluster),
        "spread": changes.rebalancing_failovers(cluster),
    }


def _healing(cluster: ClusterState, consented: bool) -> dict[str, Any]:
    """Return the healing steps, which do not wait for a healthy cluster."""
    after_loss = healing.data_loss_steps(cluster) if consented else {"promote": [], "claim": []}
    all_masters = [node_ref(node) for node in cluster.answered if node["role"] == "master"]
    opened = to_bits([slot, slot] for node in cluster.answered for slot in node["open_slots"])
    # While a move is being reversed, its slots are open and no master claims them.
    interrupted = opened and not cluster.unserved & ~opened
    return {
        "assign": first_masters(cluster.shards) if cluster.can_form() else [],
        "replace": healing.replacements(cluster),
        "meet": healing.nodes_to_meet(cluster),
        "promote": healing.promotions(cluster) + healing.pvc_deletion_failovers(cluster) + after_loss["promote"],
        "claim": after_loss["claim"],
        "start_empty": [node["id"] for node in after_loss["promote"] + after_loss["claim"]],
        "replicate": healing.replicas_to_attach(cluster),
        "forget": healing.stale_node_ids(cluster),
        "repair": all_masters if interrupted and slot_owners(cluster.nodes) and cluster.all_answered else [],
        "all_masters": all_masters,
        "gone": sorted({entry["id"] for entry in cluster.unmatched_entries}),
    }


def _acl_updates(cluster: ClusterState, revision: str) -> list[Node]:
    """Return the nodes whose ACL users are out of date, with the replication permissions that each should grant.

    An empty master may have taken over the IP address of a lost master. It must refuse full syncs while some slots are
    unserved, or it could wipe a replica that holds the only copy of them.
    """
    updates = []
    for node in cluster.answered:
        gives_copies = node["gives_copies"] or not is_empty_master(node) or not cluster.unserved
        if (node["acl_revision"], node["gives_copies"]) != (revision, gives_copies):
            rules = {replication_user(node["shard"]): ["+psync", "+sync"]} if gives_copies else {}
            updates.append(node_ref(node) | {"more_rules": rules, "outdated": node["acl_revision"] != revision})
    return updates


def _differences(node: Node) -> dict[str, str]:
    """Return the settings to change. One that the server does not know is skipped until its upgrade restarts it."""
    wanted, actual = node["wanted_settings"], node["settings"]
    return {name: value for name, value in wanted.items() if actual.get(name, value) != value}


def _needs_restart(node: Node, fixed_settings: Collection[str]) -> bool:
    return node["reachable"] and node["older_config"] and any(name in fixed_settings for name in _differences(node))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"redis_plan": redis_plan}

"""Which steps are needed, and safe, given what the nodes say. The role decides in which order to take them."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

from ..module_utils.redis.cluster_state import Survey, is_blank, owners, replication_user, target
from ..module_utils.redis.topology import Node, to_bits
from ..plugin_utils.redis import changes as redis_changes
from ..plugin_utils.redis import healing
from ..plugin_utils.redis.diagnosis import troubles
from ..plugin_utils.redis.placement import first_masters

STEPS = (
    "assign", "replace", "meet", "promote", "claim", "replicate", "forget", "configure", "grant", "repair",
    "retire", "hand_over", "restart", "fail_over", "masters", "spread", "start_empty",
)  # fmt: skip


def redis_plan(
    nodes: list[Node], formed: bool, consent: str = "", acl_revision: str = "", fixed_settings: Collection[str] = ()
) -> dict[str, Any]:
    """Each of STEPS is the input of a module or a task, and is empty when there is nothing to do.

    `consent` is the value of the annotation that accepts a loss. `fixed_settings` are those that need a restart.
    """
    survey = Survey(nodes, formed)
    plan: dict[str, Any] = {step: [] for step in STEPS} | {"everyone": [target(node) for node in survey.answered]}
    outdated = [node for node in survey.nodes if node["outdated"] or _needs_restart(node, fixed_settings)]
    plan["outdated"] = [node["pod"] for node in outdated]
    consented = consent == survey.incident() and not survey.may_hide_data()
    if survey.hazard():
        if rest := survey.without_foreign_volumes():
            plan |= _healing(rest, consented) | {"grant": _grants(rest, acl_revision)}
        # These could undo what a person does with a node of their own, such as a move of slots to it.
        return plan | {"forget": [], "repair": []} if survey.strangers else plan
    plan |= _healing(survey, consented)
    plan["configure"] = [
        target(node) | {"settings": changes} for node in survey.answered if (changes := _differences(node))
    ]
    plan["grant"] = _grants(survey, acl_revision)
    plan["retire"] = redis_changes.retirements(survey)
    retiring = {pod for step in plan["retire"] for pod in step["pods"]}
    half_retired = {node["pod"] for node in survey.nodes if node["pod"] in retiring and node["volume"] == "deleted"}
    plan["replace"] = [step for step in plan["replace"] if step["pod"] not in half_retired]
    if next(troubles(survey), None):
        return plan
    rolling = redis_changes.rolling_step(survey, outdated)
    return plan | {
        "hand_over": redis_changes.handovers(survey),
        "restart": rolling["restart"],
        "fail_over": rolling["failover"],
        # Keys never go from a newer server to an older one, nor to a master that clients have no address for.
        "masters": []
        if outdated or any(node["unaddressed"] for node in survey.nodes)
        else redis_changes.masters(survey),
        "spread": redis_changes.spreading(survey),
    }


def _healing(survey: Survey, consented: bool) -> dict[str, Any]:
    fresh = healing.fresh_start(survey) if consented else {"promote": [], "claim": []}
    all_masters = [target(node) for node in survey.answered if node["role"] == "master"]
    opened = to_bits([slot, slot] for node in survey.answered for slot in node["open_slots"])
    # While a move is being turned around, its slots are open and no master claims them.
    interrupted = opened and not survey.unserved & ~opened
    return {
        "assign": first_masters(survey.shards) if survey.can_form() else [],
        "replace": healing.replacements(survey),
        "meet": healing.meetings(survey),
        "promote": healing.promotions(survey) + healing.evacuations(survey) + fresh["promote"],
        "claim": fresh["claim"],
        "start_empty": [node["id"] for node in fresh["promote"] + fresh["claim"]],
        "replicate": healing.attachments(survey),
        "forget": healing.ghosts(survey),
        "repair": all_masters if interrupted and owners(survey.nodes) and survey.complete else [],
        "all_masters": all_masters,
        "gone": sorted({entry["id"] for entry in survey.outsiders}),
    }


def _grants(survey: Survey, revision: str) -> list[Node]:
    """A blank node may be at the address of a lost master. It gives no copy while a replica may have the only one."""
    grants = []
    for node in survey.answered:
        gives_copies = node["gives_copies"] or not is_blank(node) or not survey.unserved
        if (node["acl_revision"], node["gives_copies"]) != (revision, gives_copies):
            rules = {replication_user(node["shard"]): ["+psync", "+sync"]} if gives_copies else {}
            grants.append(target(node) | {"more_rules": rules, "outdated": node["acl_revision"] != revision})
    return grants


def _differences(node: Node) -> dict[str, str]:
    """A setting that a server does not know is left to the restart that brings its version."""
    wanted, actual = node["wanted_settings"], node["settings"]
    return {name: value for name, value in wanted.items() if actual.get(name, value) != value}


def _needs_restart(node: Node, fixed_settings: Collection[str]) -> bool:
    return node["reachable"] and node["older_config"] and any(name in fixed_settings for name in _differences(node))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"redis_plan": redis_plan}

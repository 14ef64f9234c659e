"""The filter that turns the answers of MySQL servers into the facts that roles/mysql_cluster/tasks/main.yml tests.

It chooses no step. Whether a step must wait for a healthy cluster, or for another step, is a condition in that file.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, TypedDict

from ..module_utils.kube.pods import Object
from ..module_utils.mysql import accounts, election
from ..module_utils.mysql.client import Node
from ..module_utils.mysql.group import Group, acks_for, reference
from ..module_utils.plain import plain
from ..plugin_utils.messages import MessageContext
from ..plugin_utils.mysql import changes, healing, pod_settings
from ..plugin_utils.mysql.diagnosis import diagnose
from ..plugin_utils.mysql.importing import Import
from ..plugin_utils.mysql.upgrade import Upgrade


class MysqlView(TypedDict):
    """What is true of a MySQLCluster now. A node is a dict with `pod`, `ip` and `id`, as the modules take it."""

    pods: Annotated[list[str], "The names of all pods that the cluster has or should have."]
    primary: Annotated[Node | None, "The recorded primary, if it answers and has its data. It may be read-only."]
    last_primary: Annotated[str | None, "The pod of the recorded primary."]
    replicas: Annotated[list[Node], "The replicas that are in sync and could take over, the best first."]
    replicating_pods: Annotated[list[str], "The pods that are set up to follow the primary, whatever their lag."]
    acks: Annotated[int, "For how many replicas a commit should wait now."]

    spec_valid: Annotated[bool, "The spec was accepted and applied, and no hook blocks it."]
    may_restart: Annotated[bool, "The maintenance window and the operator's --max-rolling allow a planned restart now."]
    can_commit: Annotated[bool, "The primary is writable, and enough replicas are connected to acknowledge."]
    needs_healing: Annotated[bool, "The primary is lost, read-only or stopping, or a healing step has something to do."]
    healthy: Annotated[
        bool,
        "Every pod answers, clients use the primary, every replica is in sync, and nothing needs healing. The spec may "
        "still ask for a change.",
    ]
    down: Annotated[bool, "Clients are known to be unable to commit. The condition Available is then False."]

    receivers_to_stop: Annotated[
        list[Node], "If the primary is lost and could be replaced, the servers that may still acknowledge its commits."
    ]
    successors: Annotated[
        list[Node],
        "Once the lost primary is fenced, the one server that should replace it, and `why`. `may_lose_data` is true if "
        "a person has chosen it with the annotation rolecall.dev/accept-data-loss, whose value is `loss_id`.",
    ]
    successors_of_stopping_primary: Annotated[
        list[Node], "If the primary's pod or PVC is being deleted, the best replica that is in sync."
    ]
    record_changes: Annotated[
        dict[str, Any],
        "What the record should say about the `primary`: its `pod` and `uuid`, and that each acknowledged commit is in "
        "the GTID set `floor`, or on `acks` of the `voters`.",
    ]
    service_is_wrong: Annotated[bool, "There is a primary, and the Service does not select it."]
    primary_is_read_only: Annotated[bool, "There is a primary that is not stopping, and it takes no writes yet."]
    acks_are_wrong: Annotated[
        bool, "The writable primary does not wait for `acks` replicas, or does not sync its logs."
    ]

    writable_replicas: Annotated[list[Node], "The servers besides the primary that take writes, with `uid`."]
    unfenced_pods: Annotated[list[Node], "The replaced primaries that may still run and do not answer, with `uid`."]
    nodes_to_isolate: Annotated[list[Node], "The servers that have diverged and are not isolated yet, with `why`."]
    unattached_nodes: Annotated[list[Node], "The servers that could follow the primary, and do not."]
    empty_nodes: Annotated[
        list[Node], "The next server that has no data, if the primary has some and no other is copying it."
    ]
    mislabelled_pods: Annotated[
        list[Node], "The pods that lack their `label` rolecall.dev/role, and whether each `was_primary`."
    ]
    broken_pods: Annotated[list[Node], "The pods that only a new pod can cure, with `pod`, `uid` and `why`."]
    useless_instances: Annotated[
        list[Node],
        "The diverged, damaged and lost instances, with `pod`, `why`, and the `keep_seconds` of their volumes. Empty "
        "while `too_many_kept_volumes`.",
    ]
    too_many_kept_volumes: Annotated[
        bool, "An instance is useless, and twice as many volumes as the cluster has instances are already kept."
    ]
    movable_instances: Annotated[
        list[Node], "The instances whose `pod` is Pending because its volume is tied to the node `cordoned`."
    ]
    expired_volumes: Annotated[list[str], "The pods of the retired instances whose volumes have been kept long enough."]

    root_password_is_due: Annotated[bool, "Root lacks the spec's password, or the overlap of a rotation has ended."]
    pods_with_old_certificate: Annotated[list[str], "The pods whose server does not show the current certificate yet."]
    unconfigured_nodes: Annotated[
        list[Node], "The servers that have not been given their `settings` yet, or on which one was changed by hand."
    ]

    import_status: Annotated[
        Object | None, "If the cluster imports or has done so, the `source`, `phase` and `lagSeconds`."
    ]
    nodes_to_copy_source_onto: Annotated[
        list[Node], "During an import, if every server is empty and idle, one of them."
    ]
    must_follow_source: Annotated[
        bool, "The primary has a copy of the import's source, and is not set up to follow it."
    ]
    can_cut_over: Annotated[bool, "spec.importFrom has been removed, and there is a copy or a person's consent."]
    import_loss_is_accepted: Annotated[bool, "A person has chosen to cut over without the source's confirmation."]

    surplus_pods: Annotated[list[str], "The pods beyond spec.instances. The primary is never among them."]
    removable_pods: Annotated[list[str], "The surplus pods, once commits no longer need them."]
    outdated_pods: Annotated[list[str], "The pods that must restart, for the spec or on request."]
    restartable_pods: Annotated[
        list[Node],
        "The next outdated replica, with `pod` and `uid`. Or the primary with `outage`, if it is alone and its volume "
        "is not tied to a cordoned node.",
    ]
    successors_of_outdated_primary: Annotated[list[Node], "If only the primary is outdated, its best replica."]
    upgrade: Annotated[
        Object | None, "While an upgrade is under way, the `status` and the `finding` that are reported."
    ]
    upgrade_needs_backup: Annotated[bool, "The spec asks for another release, and no backup has been started for that."]
    pods_to_upgrade: Annotated[
        list[str], "Once the backup is done and no upgraded instance has failed, the next replica, or a lone primary."
    ]
    upgraded_successors: Annotated[list[Node], "If only the primary is left to upgrade, its best replica."]
    pods_on_stray_release: Annotated[
        list[str],
        "The pods that have neither the primary's release nor the spec's, and whose data can take the spec's.",
    ]
    failover_groups: Annotated[
        list[Node], "One entry, with the pod names of the `leader`, the `members`, and the `candidates` to take over."
    ]
    requested_successors: Annotated[list[Node], "The replica that a person has asked for, if it is in sync."]


def mysql_view(
    nodes: list[Node],
    record: Object,
    spec: Object,
    *,
    instances: int,
    selected: str | None = None,
    fenced: bool = False,
    spec_valid: bool = True,
    may_restart: bool = True,
    consent: str = "",
    failover_to: Collection[str] = (),
    access: Object | None = None,
    kept_volumes: Sequence[Object] = (),
    releases: Object | None = None,
    upgrade_backups: Sequence[Object] = (),
    now: float = 0,
) -> MysqlView:
    """Return the facts about a MySQLCluster that its runbook tests, as the variable `mysql`.

    Args:
        nodes: The result of the module mysql_server_info.
        record: The cluster's record.
        instances: How many instances the last valid spec asks for.
        selected: The pod that the clients' Service selects.
        fenced: Whether this run has stopped the receivers, and promoted no server yet.
        spec_valid: Becomes the fact of this name.
        may_restart: Becomes the fact of this name.
        consent: The value of the annotation rolecall.dev/accept-data-loss.
        failover_to: The pods that a requested failover goes to.
        access: The result of the filter mysql_wanted_access.
        kept_volumes: From the filter mysql_layout.
        releases: The result of the filter mysql_releases.
        upgrade_backups: The MySQLBackup that the record names for an upgrade, if it exists.
    """
    group, limits, access = Group(plain(nodes), plain(record)), plain(spec["healing"]), plain(access) or {}
    primary, max_lag = group.primary, limits["maxLagSeconds"]
    moving_in = Import(group, spec, consent)
    is_lost = election.is_lost(group, limits["failoverSeconds"], fenced) and not moving_in.awaits_copy
    choice = election.elect(group, consent) if is_lost else None
    successor = choice.node if choice else None
    receivers = election.open_receivers(group) if successor else []
    acks = changes.wanted_acks(group, instances, max_lag)

    time = f"{datetime.fromtimestamp(now, UTC):%Y-%m-%dT%H:%M:%SZ}"
    expired = [each["pod"] for each in kept_volumes if each.get("until", "never") <= time]
    useless = healing.useless_instances(group, limits["keepVolumeSeconds"])
    backup = plain(upgrade_backups[0]) if upgrade_backups else {}
    upgrade = Upgrade(group, plain(releases) if releases and spec_valid else {}, backup, max_lag)
    useless += [each for each in upgrade.instances_to_rebuild() if each["pod"] not in {one["pod"] for one in useless}]
    too_many = bool(useless) and sum(each.get("until", time) > time for each in kept_volumes) >= 2 * instances
    stopping = changes.successors_of_stopping_primary(group, max_lag)
    service_is_wrong = bool(primary and primary["pod"] != selected)
    is_read_only = bool(primary and primary["read_only"] and not (primary["terminating"] or group.is_importing))
    acks_are_wrong = bool(primary and group.is_writable and (primary["acks"] != acks or not primary["durable"]))
    writable, unfenced = healing.writable_replicas(group), healing.unfenced_pods(group)
    diverged, unattached = healing.nodes_to_isolate(group), healing.unattached_nodes(group)
    empty, broken = healing.empty_nodes(group), healing.broken_pods(group)
    needs_healing = any(
        (successor, stopping, service_is_wrong, is_read_only, acks_are_wrong, writable, unfenced, unattached, broken)
    ) or any((diverged, empty, useless))
    healthy = not needs_healing and next(diagnose(group, max_lag, MessageContext()), None) is None

    outdated = [node for node in group.nodes if node["outdated"] or node["restart_requested"]]
    able, candidates = changes.able_replicas(group, max_lag), changes.failover_candidates(group, max_lag)
    surplus = [node["pod"] for node in changes.surplus_instances(group, instances, max_lag)]
    last = group.last_primary
    may_serve = last and last["ready"] and not (last["reachable"] or last["stopped"] or choice)

    return {
        "pods": [node["pod"] for node in group.nodes],
        "primary": primary and reference(primary),
        "last_primary": group.term.get("pod"),
        "replicas": _references(able),
        "replicating_pods": [
            node["pod"] for node in group.others if group.can_follow(node) and group.is_attached(node)
        ],
        "acks": acks,
        "spec_valid": spec_valid,
        "may_restart": may_restart,
        "can_commit": group.can_commit,
        "needs_healing": needs_healing,
        "healthy": healthy,
        "down": not (group.can_commit or may_serve),
        "receivers_to_stop": _references(receivers),
        "successors": [
            reference(successor)
            | {"why": choice.why, "may_lose_data": choice.may_lose_data, "loss_id": election.loss_id(group, successor)}
        ]
        if choice and successor and not receivers
        else [],
        "successors_of_stopping_primary": _references(stopping),
        "record_changes": {"primary": group.next_term(acks_for(instances)) or None}
        | pod_settings.record_changes(group)
        | upgrade.record_changes()
        | moving_in.record_changes(),
        "service_is_wrong": service_is_wrong,
        "primary_is_read_only": is_read_only,
        "acks_are_wrong": acks_are_wrong,
        "writable_replicas": writable,
        "unfenced_pods": unfenced,
        "nodes_to_isolate": diverged,
        "unattached_nodes": unattached,
        "empty_nodes": empty,
        "mislabelled_pods": healing.mislabelled_pods(group, max_lag),
        "broken_pods": broken,
        "useless_instances": [] if too_many else useless,
        "too_many_kept_volumes": too_many,
        "movable_instances": healing.movable_instances(group),
        "expired_volumes": expired,
        "root_password_is_due": bool(
            primary
            and access.get("root")
            and not group.is_importing
            and accounts.is_due(primary["root"], access["root"], now)
        ),
        "pods_with_old_certificate": [
            node["pod"] for node in group.answered if access.get("certificate") not in (None, node["certificate"])
        ],
        "unconfigured_nodes": pod_settings.unconfigured_nodes(group),
        "import_status": moving_in.status(),
        "nodes_to_copy_source_onto": moving_in.nodes_to_copy_onto(),
        "must_follow_source": moving_in.must_follow,
        "can_cut_over": moving_in.can_cut_over,
        "import_loss_is_accepted": moving_in.is_accepted,
        "surplus_pods": surplus,
        "removable_pods": surplus if changes.may_shrink(group, instances) else [],
        "outdated_pods": [node["pod"] for node in outdated],
        "restartable_pods": changes.restartable_pods(group, outdated),
        "successors_of_outdated_primary": _references(changes.on_same_version(group, able)[:1])
        if outdated == [primary]
        else [],
        "upgrade": upgrade.progress(),
        "upgrade_needs_backup": upgrade.needs_backup,
        "pods_to_upgrade": upgrade.next_pods(),
        "upgraded_successors": _references(able[:1]) if upgrade.only_primary_is_left else [],
        "pods_on_stray_release": upgrade.stray_pods(),
        "failover_groups": [
            {
                "leader": primary["pod"]
                if primary and (group.is_writable or group.is_importing) and not service_is_wrong
                else None,
                "members": [node["pod"] for node in group.nodes],
                "candidates": [node["pod"] for node in candidates],
            }
        ],
        "requested_successors": _references(node for node in candidates if node["pod"] in failover_to),
    }


def _references(nodes: Iterable[Node]) -> list[Node]:
    return list(map(reference, nodes))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"mysql_view": mysql_view}

"""Finds how far the upgrade of a MySQLCluster is, and which instance it may reach next.

An upgrade reaches an instance by writing the release on its PVC. Its StatefulSet then follows the spec, and its pod is
restarted like any outdated one. The cluster's own release changes when an upgraded replica becomes the primary.
The record's `upgrade` has the name of the `backup`, and a `failure` whose evidence would otherwise be healed away.
"""

from __future__ import annotations

from ...module_utils.findings import LATER, SOON, Finding, name_list
from ...module_utils.kube import pods
from ...module_utils.kube.pods import Object
from ...module_utils.mysql.client import Node
from ...module_utils.mysql.cloning import can_clone
from ...module_utils.mysql.group import Group, cannot_apply
from .. import records
from . import releases
from .healing import is_damaged, is_kept


class Upgrade:
    """`cluster` is from the filter mysql_releases, or empty while the spec is not applied. `backup` may be empty."""

    def __init__(self, group: Group, cluster: Object, backup: Object, max_lag: float) -> None:
        self._group, self._cluster, self._backup, self._max_lag = group, cluster, backup, max_lag
        self.current, self.wanted = cluster.get("current"), cluster.get("wanted")
        self.is_ahead = self.current != self.wanted  # the primary has not moved yet
        self._state = group.record.get("upgrade", {})
        nodes = [node for node in group.nodes if cluster and node.get("release")]
        self.left = [node for node in nodes if node["release"] != self.wanted]
        # An upgrade that was undone or given another target has left these, or the primary has moved on without them.
        self._strays = [node for node in nodes if node["release"] not in (self.current, self.wanted)]
        self._reached = [node for node in nodes if node["release"] != self.current]

    def instances_to_rebuild(self) -> list[Node]:
        """Returns those whose data the wanted release cannot open, and the empty ones that cannot clone the primary."""
        group, found = self._group, []
        if not (group.primary and is_kept(group)):
            return []
        serving = [node for node in group.others if group.is_in_sync(node, self._max_lag)]
        for node in (node for node in self._reached if node is not group.primary):
            if group.needs_clone(node) and not can_clone(group.primary["version"], node["version"]):
                found.append((node, "is empty, and its version cannot clone the primary"))
            elif node in self._strays and not self._can_keep_data(node):
                is_its_turn = node not in serving or (serving == group.others and not found)
                found += [(node, f"cannot go back to {self._version}")] if is_its_turn else []
        return [{"pod": node["pod"], "why": f"{node['pod']} {why}", "keep_seconds": 0} for node, why in found]

    def stray_pods(self) -> list[str]:
        """Returns those that can take the wanted release as they are."""
        last = self._group.last_primary
        kept = [node for node in self._strays if (not self.is_ahead if node is last else self._can_keep_data(node))]
        alone = [node for node in self._strays if len(self._group.nodes) == 1]
        return [node["pod"] for node in alone or kept]

    def _can_keep_data(self, node: Node) -> bool:
        version = node["version"] if node["reachable"] else node["release"]["version"]
        return "cannot pull" in (node["waiting"] or "") or not releases.why_impossible(version, self._version)

    @property
    def _version(self) -> str:
        return str(self._cluster["wanted"]["version"])

    @property
    def _backup_status(self) -> Object:
        result = records.record_of_backup(self._backup).get("result", {}) if self._backup else {}
        return {**self._backup.get("status", {}), **result}

    @property
    def _awaits_backup(self) -> bool:
        is_wanted = self.is_ahead and self._cluster["takes_backup"] and not self._reached
        return bool(is_wanted and self._backup_status.get("phase") != "Completed")

    @property
    def needs_backup(self) -> bool:
        return self._awaits_backup and not (self._backup or self._locked_out)

    @property
    def _locked_out(self) -> list[str]:
        """The accounts that could no longer log in."""
        primary = self._group.primary
        return primary.get("native_accounts", []) if primary and not self._cluster["allows_native_passwords"] else []

    @property
    def _may_go_on(self) -> bool:
        is_busy = self._strays or self._awaits_backup or any(node["outdated"] for node in self._reached)
        return self.is_ahead and not (is_busy or self._locked_out or self.failure())

    def next_pods(self) -> list[str]:
        """Returns the next replica, or a primary that has none."""
        nodes = [node for node in self.left if node is not self._group.primary or len(self._group.nodes) == 1]
        return [node["pod"] for node in nodes[-1:]] if self._may_go_on else []

    @property
    def only_primary_is_left(self) -> bool:
        return self._may_go_on and all(node is self._group.primary for node in self.left)

    def failure(self) -> str | None:
        """What has gone wrong with an upgraded instance, as a sentence without its full stop."""
        for node in self._upgraded():
            if node["reachable"] and node["version"] != self._version:
                return f"The image of {node['pod']} has MySQL {node['version']}"
            if node["failing"] and not node["restarting"]:
                return f"{node['pod']} {node['waiting']}. {' '.join(node.get('refused_settings', []))}".rstrip(". ")
        return self._lasting_failure()

    def _upgraded(self) -> list[Node]:
        pinned = self._group.last_primary if len(self._group.nodes) > 1 else None
        nodes = [node for node in self._reached if self.is_ahead and node is not pinned]
        return [node for node in nodes if node not in self._strays and not node["outdated"]]

    def _lasting_failure(self) -> str | None:
        """Healing replaces such an instance by one on the old release, which must not be upgraded in its turn."""
        if self.is_ahead and self._state.get("failure", {}).get("of") == self.wanted:
            return str(self._state["failure"]["why"])
        for node in self._upgraded():
            if node["reachable"] and cannot_apply(node):
                return f"{node['pod']} could not apply a transaction (error {node['source']['apply_errno']})"
            if is_damaged(self._group, node):
                return f"{node['pod']} could not open its data"
        return None

    def record_changes(self) -> Object:
        if not self._cluster:
            return {}
        failure = {"failure": {"of": self.wanted, "why": why}} if (why := self._lasting_failure()) else {}
        release = {"of": self.current, "pulled": self._cluster["pulled"]}
        changes = {"upgrade": (self._state | failure or None) if self.is_ahead else None}
        return changes | ({"release": release} if release["pulled"] else {})

    def progress(self) -> Object | None:
        """Returns status.upgrade, and the `finding` for the condition Ready. None if no upgrade is under way."""
        if not self.is_ahead:
            message = (
                f"Pods still to bring to {self._version}: {name_list(node['pod'] for node in self.left)}."
                if self.left
                else ""
            )
            return {"finding": Finding("Upgrading", message, requeue_after=SOON)._asdict()} if self.left else None
        phase, finding = self._phase()
        shown = {"phase": phase, "from": self._cluster["current"]["version"], "to": self._version}
        return {"status": shown | {"backup": self._state.get("backup")}, "finding": finding._asdict()}

    def _phase(self) -> tuple[str, Finding]:
        old, name = self._cluster["current"]["version"], self._state.get("backup")
        if why := self.failure():
            message = (
                f"The upgrade to {self._version} has stopped. {why}. No other instance is upgraded. Correct the spec, "
                f"or undo the upgrade by setting spec.version to {old} and spec.image as it was."
            )
            return "Failed", Finding("UpgradeFailed", message, True, LATER)
        if accounts := self._locked_out:
            other = ", or set spec.config.mysql_native_password to true" * (releases.numbers(self._version) < (9,))
            message = (
                f"The upgrade to {self._version} waits, because it would lock out {name_list(accounts)}. Change each "
                f"with ALTER USER ... IDENTIFIED WITH caching_sha2_password BY ...{other}."
            )
            return "Blocked", Finding("UpgradeBlocked", message, True, LATER)
        if self._awaits_backup and self._backup_status.get("phase") == "Failed":
            message = (
                f"No instance was upgraded, because the backup {name} failed: {self._backup_status.get('failure', '')} "
                "To try again, delete that MySQLBackup."
            )
            return "BackingUp", Finding("UpgradeBackupFailed", message, True, LATER)
        if self._awaits_backup:
            said = pods.condition(self._backup, "Ready").get("message", "")
            message = f"Upgrading to {self._version} once its backup is done. {said}".strip()
            return "BackingUp", Finding("Upgrading", message, requeue_after="5s")
        left = name_list(node["pod"] for node in self._group.nodes if node in self.left or node["outdated"])
        message = f"Upgrading from {old} to {self._version}.{f' Pods still to go: {left}.' if left else ''}"
        return "Rolling", Finding("Upgrading", message, requeue_after=SOON)

"""Finds how far the import of a MySQLCluster is, and words that for status.

The record has `importing` from before the first pod until the cut-over: the source's `host` and `port`, and `copying`
once a clone may have begun. Meanwhile the cluster forms, heals and fails over as usual, but its primary stays
read-only, and follows the source on a channel of its own. Afterwards the record has `imported`.
"""

from __future__ import annotations

from ...module_utils.findings import SOON, Finding
from ...module_utils.kube.manifests import checksum_of
from ...module_utils.kube.pods import Object
from ...module_utils.mysql import election
from ...module_utils.mysql.client import ACCESS_DENIED, Node
from ...module_utils.mysql.group import Group, clone_state, held, reference
from ..messages import CONSENT_ANNOTATION, MessageContext

_LOGS_ARE_GONE = (1236, 13114)
_AGAIN = "To start again, delete this MySQLCluster and its PVCs, and create it anew"


def address(state: Object) -> str:
    return f"{state['host']}:{state['port']}"


class Import:
    def __init__(self, group: Group, spec: Object, consent: str = "") -> None:
        self._group, self._state = group, group.record.get("importing", {})
        self._max_lag = spec["healing"]["maxLagSeconds"]
        self._link = group.primary.get("import") if group.primary else None
        self._all_answer = len(group.answered) == len(group.nodes)
        self._copying = [node for node in group.answered if clone_state(node) == "In Progress"]
        self._loss_id = checksum_of([group.record.get("id"), "import"])[:10]
        self.is_ending = group.is_importing and "importFrom" not in spec
        self.is_accepted = self.is_ending and consent == self._loss_id
        # No server may become the primary of an empty cluster.
        self.awaits_copy = group.is_importing and not (group.term or any(map(held, group.with_data)))

    @property
    def _is_idle(self) -> bool:
        return self.awaits_copy and self._all_answer and not self._copying

    def nodes_to_copy_onto(self) -> list[Node]:
        nodes = self._group.nodes if self._is_idle and not self.is_accepted else []
        able = (node for node in nodes if not node["terminating"])
        return [reference(node) for node in sorted(able, key=lambda node: not clone_state(node))[:1]]

    @property
    def must_follow(self) -> bool:
        primary, link = self._group.primary, self._link
        if not (primary and self._state.get("copying")) or primary["terminating"]:
            return False
        if not link or link["acknowledges"] or address(link) != address(self._state):
            return True
        return not link["applying"] or link["receiving"] == "off" or link["receive_errno"] in (ACCESS_DENIED, 2026)

    @property
    def can_cut_over(self) -> bool:
        if self._group.primary:
            return self.is_ending and bool(self._state.get("copying") or self.is_accepted)
        return self.is_accepted and self._is_idle

    @property
    def starts_over(self) -> bool:
        """The source has every commit. So if copies are lost, the fullest one serves, or a new one is made."""
        group = self._group
        is_lost = group.is_importing and group.term and not group.primary and self._all_answer
        return bool(is_lost and not election.elect(group).node)

    def record_changes(self) -> Object:
        return {"primary": None} if self.starts_over else {}

    def status(self) -> Object | None:
        if not self._group.is_importing:
            source = self._group.record.get("imported")
            return {"source": source, "phase": "Completed", "lagSeconds": None} if source else None
        phase = "Copying" if self.awaits_copy else "Following" if self._is_connected else "Disconnected"
        return {"source": address(self._state), "phase": phase, "lagSeconds": self._link and self._link["lag"]}

    @property
    def _is_connected(self) -> bool:
        return bool(self._link and self._link["receiving"] == "on" and self._link["applying"])

    def finding(self, problem: str, context: MessageContext) -> Finding | None:
        """`problem` is what a step of this run has learnt from the source. None means that all is as it should be."""
        if not self._group.is_importing:
            return None
        source = address(self._state)
        if self.starts_over:
            return Finding("Importing", f"The primary's copy of {source} is lost, and is replaced.", requeue_after=SOON)
        if why := self._failure(problem):
            result = "start empty" if self.awaits_copy else "cut over to the data as it is, which may lack commits"
            command = (
                f" The cut-over waits. As a last resort, {result}: `kubectl annotate mysqlcluster/{context.name} -n "
                f"{context.namespace} --overwrite {CONSENT_ANNOTATION}={self._loss_id}`."
            )
            message = f"Cannot import from {source}. {why[0].upper()}{why[1:].rstrip('.')}."
            return Finding("ImportFailed", message + command * self.is_ending, True, "5s")
        if self._copying and self.awaits_copy:
            message = f"{self._copying[0]['pod']} is copying {source} ({self._copying[0]['clone']['percent']}%)."
            return Finding("Importing", message, requeue_after="2s")
        if self._is_idle or (self._group.primary and not self._is_connected):
            return Finding("Importing", f"Connecting to {source}.", requeue_after=SOON)
        if self._link and (self._link["lag"] or 0) > self._max_lag:
            return Finding("Importing", f"The primary is {self._link['lag']} s behind {source}.", requeue_after="5s")
        if self.is_ending and self._group.primary:
            return Finding("Importing", f"The cut-over waits for the last commits of {source}.", requeue_after=SOON)
        return None

    def _failure(self, problem: str) -> str | None:
        link = self._link or {}
        if self._group.primary and not self._state.get("copying"):
            return "The volumes already had other data, which is kept read-only. Remove spec.importFrom to use it"
        if link.get("receive_errno") in _LOGS_ARE_GONE:
            return f"Its binary logs do not continue the copy ({link['receive_error'][:400]}). {_AGAIN}"
        if link.get("apply_errno"):
            return (
                f"One of its transactions cannot be applied (error {link['apply_errno']}; see the pod's log). {_AGAIN}"
            )
        failed = [node for node in self._group.answered if self._is_idle and clone_state(node) == "Failed"]
        retried = failed and f"The clone has failed, and is retried: {failed[0]['clone']['error']}"
        return problem or retried or (link.get("receive_error") if not self._is_connected else None)

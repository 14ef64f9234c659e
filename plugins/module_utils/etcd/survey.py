"""Finds out, just before an action, which members serve. guards.py judges the result.

The members come from etcd's own list, and their addresses from Kubernetes, so a short or stale argument hides none.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit

from ansible.module_utils.basic import AnsibleModule

from ..kube.api import Namespace, open_namespace
from ..kube.pods import Object, is_ready, is_running, keeps_data
from .client import Cluster, Member, Session
from .guards import Seen
from .status import ask_all, connected

MAX_WAIT_SECONDS = 3  # for one member. A lost node must not hold up the removal of its member for long.


def survey_via(module: AnsibleModule, session: Session) -> list[Seen]:
    """Returns the members that the session's member lists. It must just have shown that it has a quorum."""
    with open_namespace(module) as namespace:
        survey = _Survey(module.params, namespace, session.cluster.token)
        return survey.members(session.members())


def survey_from(module: AnsibleModule, namespace: Namespace, names: list[str]) -> list[Seen]:
    """Returns the named members, and all that the leader lists if it is among them. Works without a quorum."""
    survey = _Survey(module.params, namespace, None)
    survey.ask(names)
    return survey.members(survey.leader()[1])


def pod_name(entry: Member) -> str:
    """Returns the pod of an entry in etcd's member list. The entry has no name until the member has started."""
    return str(entry["name"] or (urlsplit(entry["peer_url"]).hostname or "").partition(".")[0])


class _Survey:
    def __init__(self, params: dict[str, Any], namespace: Namespace, token: str | None) -> None:
        self._cluster = Cluster(params | {"timeout": min(params["timeout"], MAX_WAIT_SECONDS)})
        self._cluster.token = token
        self._namespace = namespace
        self._pods: dict[str, Object | None] = {}
        self._running: dict[str, Member] = {}
        self._answers: dict[str, dict[str, Any]] = {}

    def ask(self, names: Iterable[str]) -> None:
        """Asks those of the members that have not been asked yet."""
        pods = {name: self._namespace.pod(name) for name in names if name not in self._pods}
        running = {
            name: {"name": name, "ip": pod["status"]["podIP"]} for name, pod in pods.items() if pod and is_running(pod)
        }
        self._pods |= pods
        self._running |= running
        self._answers |= ask_all(self._cluster, running)

    def leader(self) -> tuple[Member | None, list[Member]]:
        """Returns the leader and its member list. Two leaders mean an election or two clusters, and count as none."""
        leaders = [name for name, answer in self._answers.items() if "listed" in answer]
        return (self._running[leaders[0]], self._answers[leaders[0]]["listed"]) if len(leaders) == 1 else (None, [])

    def members(self, listed: list[Member]) -> list[Seen]:
        entries = {pod_name(entry): entry for entry in listed}
        self.ask(entries)
        leader, _ = self.leader()
        all_serve = all(self._answers.get(name, {}).get("healthy") for name in entries)
        peers = connected(self._cluster, leader) if leader and not all_serve else None
        if leader and peers is not None:
            peers.append(self._answers[leader["name"]]["id"])
        return [self._seen(name, entries.get(name), peers) for name in self._pods]

    def _seen(self, name: str, entry: Member | None, peers: list[str] | None) -> Seen:
        pod, pvc, answer = self._pods[name], self._namespace.pvc_of(name), self._answers.get(name, {})
        answers = "id" in answer and (not entry or answer["id"] == entry["id"])
        return Seen(
            name=name,
            id=entry["id"] if entry else None,
            voter=bool(entry and not entry["learner"]),
            answers=answers,
            serves=answers and answer["healthy"],
            connected=entry["id"] in peers if entry and peers is not None else None,
            ready=bool(pod and is_running(pod) and is_ready(pod)),
            keeps_data=keeps_data(pvc),
            pvc_deleted=bool(pvc) and not keeps_data(pvc),
        )

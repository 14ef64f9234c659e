"""Finds out, just before an action, what the servers of a MySQLCluster hold. guards.py judges the result.

The pods, their addresses and the record come from Kubernetes, so a short or stale argument hides none.
"""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from ansible.module_utils.basic import AnsibleModule

from ..kube import pods
from ..kube.api import Namespace, open_namespace
from .client import Node, Servers
from .group import Group
from .server_info import observe_all

LABEL = "mysql-cluster"
POD_NAME = r"(.+)-mysql-(\d+)-0"
KEEP_UNTIL, REPLACED_BECAUSE = "rolecall.dev/keep-until", "rolecall.dev/replaced-because"  # on a retired PVC
MAX_WAIT_SECONDS = 1.5  # for one server. A pod on a lost Kubernetes node must not hold up a failover for long.


class Survey:
    """The instances of the cluster that a pod belongs to."""

    def __init__(self, module: AnsibleModule, namespace: Namespace, pod: str) -> None:
        parts = re.fullmatch(POD_NAME, pod) or module.fail_json(msg=f"{pod} is not a pod's name like NAME-mysql-N-0")
        labels = {"name": LABEL, "instance": parts[1], "component": "server"}
        self.labels = {f"app.kubernetes.io/{key}": value for key, value in labels.items()}
        selector = ",".join(map("=".join, self.labels.items()))
        running = {each["metadata"]["name"]: each for each in namespace.pods(selector)}
        self.pvcs = {
            name: pvc
            for pvc in namespace.pvcs(selector)
            if (found := re.fullmatch(POD_NAME, name := pods.pod_name_of(pvc))) and found[1] == parts[1]
        }
        self.namespace = namespace
        self.members = [_member(name, running.get(name), self.pvcs.get(name)) for name in sorted({*self.pvcs, pod})]
        records = [json.loads(pods.annotations_of(pvc).get("rolecall.dev/record", "{}")) for pvc in self.pvcs.values()]
        self.record: pods.Object = max(records, key=lambda record: record.get("serial", 0), default={})
        self._servers = Servers(module.params | {"timeout": min(module.params["timeout"], MAX_WAIT_SECONDS)})

    @property
    def recorded_primary(self) -> str | None:
        name: str | None = self.record.get("primary", {}).get("pod")
        return name

    def ask(self, only: Collection[str | None] | None = None) -> Group:
        """Asks these pods, or all. The others count as silent."""
        asked = [each for each in self.members if only is None or each["pod"] in only]
        answers = {node["pod"]: node for node in observe_all(self._servers, asked)}
        unasked = {"reachable": False, "stopped": False}
        return Group([answers.get(each["pod"], each | unasked) for each in self.members], self.record)


@contextmanager
def survey_of(module: AnsibleModule, pod: str) -> Iterator[Survey]:
    with open_namespace(module) as namespace:
        yield Survey(module, namespace, pod)


def named(group: Group, pod: str) -> Node:
    return next((node for node in group.nodes if node["pod"] == pod), {"pod": pod, "reachable": False})


def _member(name: str, pod: pods.Object | None, pvc: pods.Object | None) -> Node:
    return {
        "pod": name,
        "ip": pods.address_of(pod),
        "ready": bool(pod and pods.is_ready(pod)),
        "terminating": bool(pod and not pods.not_terminating(pod)),
        "volume": "bound" if pods.keeps_data(pvc) else "deleted" if pvc else "none",
    }

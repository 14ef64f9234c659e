"""Finds a server of a MySQLCluster, and the operator's login for it."""

from __future__ import annotations

DOCUMENTATION = r"""
name: mysql_server
short_description: Find a server of a MySQLCluster, and the operator's login
description:
  - The primary is the pod that the cluster's Service leads to.
  - It does not read the MySQLCluster, so a change of that resource's status starts no run.
  - The result holds a password, so use C(no_log).
author: The rolecall maintainers
options:
  _terms:
    description: The names of MySQLClusters.
    type: list
    elements: str
  namespace:
    description: Their namespace.
    type: str
    required: true
  pod:
    description: The pod to find instead of the primary.
    type: str
"""

EXAMPLES = r"""
- name: Find the primary
  ansible.builtin.set_fact:
    found: "{{ lookup('rolecall.ops.mysql_server', 'shop', namespace=cr.metadata.namespace) }}"
  no_log: true
"""

RETURN = r"""
_list:
  description:
    - For each cluster, C(server) has the C(pod) and its C(ip). It is null if no such pod has an address.
    - C(login) has the C(namespace), C(password) and C(ca) for the C(mysql_*) modules. It is null before the
      cluster has its Secret.
    - With TLS, C(certificates) has C(ca.crt) for clients, and the servers' C(tls.crt).
    - C(has_service) is true if the cluster has its Secret and its Service.
  type: list
  elements: dict
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..filter.store_connection import created_for
from ..filter.workloads import secret_texts
from ..module_utils.kube.pods import selected_pod
from .objects import read


def find(namespace: str, cluster: str, pod: str | None = None) -> dict[str, Any]:
    def named(kind: str, name: str | None) -> list[Any]:
        return read({"kind": kind, "namespace": namespace, "resource_name": name}, any_kind=False) if name else []

    system = f"{cluster}-mysql-system"
    secret = secret_texts(named("Secret", system)).get(system, {})
    if "operator-password" not in secret:
        return {"server": None, "login": None, "certificates": {}, "has_service": False}
    services = named("Service", cluster)
    pod = pod or next(map(selected_pod, services), None)
    own_labels = {"app.kubernetes.io/name": "mysql-cluster", "app.kubernetes.io/instance": cluster}
    servers = [
        {"pod": pod, "ip": each["status"]["podIP"]}
        for each in named("Pod", pod)
        if own_labels.items() <= each["metadata"].get("labels", {}).items() and each["status"].get("podIP")
    ]
    # The cluster's own connection Secret leaves out a previous CA as soon as no server needs it.
    owner = {"apiVersion": "rolecall.dev/v1alpha1", "kind": "MySQLCluster", "metadata": {"name": cluster}}
    published = secret_texts(created_for(named("Secret", f"{cluster}-connection"), owner))
    client_ca = next((each["ca.crt"] for each in published.values() if "ca.crt" in each), secret.get("trusted.crt"))
    return {
        "server": next(iter(servers), None),
        "login": {"namespace": namespace, "password": secret["operator-password"], "ca": secret.get("trusted.crt")},
        "certificates": {"ca.crt": client_ca, "tls.crt": secret["tls.crt"]} if "tls.crt" in secret else {},
        "has_service": bool(services),
    }


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **options: Any) -> list[dict[str, Any]]:
        return [find(options["namespace"], term, options.get("pod")) for term in terms]

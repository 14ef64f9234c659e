"""Works out which node a volume is tied to, and on which nodes a pod could run with a new volume.

These are the scheduler's hard rules, as far as they follow from the nodes and from one store's pods. Free CPU and
memory are not among them: only the scheduler knows those.
"""

from __future__ import annotations

import re
from collections import Counter

from ..module_utils.kube.pods import Object, is_ready, not_terminating

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
# Such as kubernetes.io/hostname, topology.topolvm.io/node and openebs.io/nodename. A zone or a rack is not one node.
_NAMES_A_NODE = re.compile(r"(.*/)?(hostname|node|node-?name|node-?id)|metadata\.name", re.IGNORECASE)
_CORDON = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}


def is_cordoned(node: Object) -> bool:
    return bool(node.get("spec", {}).get("unschedulable"))


def tolerates_cordon(pod_spec: Object) -> bool:
    return any(_tolerates(toleration, _CORDON) for toleration in pod_spec.get("tolerations") or [])


def is_node_local(volume: Object) -> bool:
    """Whether a PersistentVolume names one node. A volume that is tied to a zone can follow its pod to a new node."""
    return node_rule(volume) is not None


def node_rule(volume: Object) -> Object | None:
    """The rule of a PersistentVolume's node affinity that names its one node, or None."""
    terms = _volume_terms(volume)
    rules = terms[0].get("matchExpressions", []) + terms[0].get("matchFields", []) if len(terms) == 1 else []
    exact = (rule for rule in rules if rule["operator"] == "In" and len(rule["values"]) == 1)
    return next((rule for rule in exact if _NAMES_A_NODE.fullmatch(rule["key"])), None)


def can_mount(node: Object, volume: Object) -> bool:
    return _matches_terms(node, _volume_terms(volume))


def admits(node: Object, pod: Object) -> bool:
    """Whether the node is ready and not cordoned, and suits the pod's tolerations, selector and node affinity."""
    return is_ready(node) and not is_cordoned(node) and _is_tolerated(node, pod) and _is_selected(node, pod)


def suits_peers(node: Object, pod: Object, peers: list[Object], nodes: list[Object]) -> bool:
    """Whether the pod's required anti-affinity and topology spread allow the node, given where its `peers` run.

    A required pod affinity depends on pods that are not known here, so it allows no node.
    """
    by_name = {each["metadata"]["name"]: each for each in nodes}
    placed = [
        (peer, by_name[peer["spec"]["nodeName"]])
        for peer in peers
        if not_terminating(peer) and peer["spec"].get("nodeName") in by_name
    ]
    affinity = pod["spec"].get("affinity", {})
    for term in affinity.get("podAntiAffinity", {}).get(_REQUIRED, []):
        domain = _labels(node).get(term["topologyKey"])
        taken = {_labels(host).get(term["topologyKey"]) for peer, host in placed if _selects(term, pod, peer)}
        if domain is not None and domain in taken:
            return False
    return not affinity.get("podAffinity", {}).get(_REQUIRED) and all(
        _keeps_spread(node, pod, constraint, placed, nodes)
        for constraint in pod["spec"].get("topologySpreadConstraints", [])
        if constraint["whenUnsatisfiable"] == "DoNotSchedule"
    )


def _keeps_spread(
    node: Object, pod: Object, constraint: Object, placed: list[tuple[Object, Object]], nodes: list[Object]
) -> bool:
    key = constraint["topologyKey"]

    def counts(host: Object) -> bool:
        return (
            key in _labels(host)
            and (constraint.get("nodeAffinityPolicy") == "Ignore" or _is_selected(host, pod))
            and (constraint.get("nodeTaintsPolicy") != "Honor" or _is_tolerated(host, pod))
        )

    if key not in _labels(node):
        return False
    domains = {_labels(host)[key] for host in nodes if counts(host)}
    pods = Counter(_labels(host)[key] for peer, host in placed if counts(host) and _selects(constraint, pod, peer))
    fewest = min(pods[domain] for domain in domains) if len(domains) >= constraint.get("minDomains", 1) else 0
    return bool(pods[_labels(node)[key]] + _selects(constraint, pod, pod) - fewest <= constraint["maxSkew"])


def _selects(rule: Object, pod: Object, peer: Object) -> bool:
    """Whether an anti-affinity term or a spread constraint of the pod counts the peer."""
    if (selector := rule.get("labelSelector")) is None:
        return False
    own = {key: _labels(pod)[key] for key in rule.get("matchLabelKeys", []) if key in _labels(pod)}
    return (selector.get("matchLabels", {}) | own).items() <= _labels(peer).items() and all(
        _holds(each, _labels(peer)) for each in selector.get("matchExpressions", [])
    )


def _is_tolerated(node: Object, pod: Object) -> bool:
    taints = node.get("spec", {}).get("taints", []) + [_CORDON] * is_cordoned(node)
    return all(
        any(_tolerates(toleration, taint) for toleration in pod["spec"].get("tolerations", []))
        for taint in taints
        if taint["effect"] != "PreferNoSchedule"
    )


def _tolerates(toleration: Object, taint: Object) -> bool:
    return all(toleration.get(field) in (None, "", taint[field]) for field in ("key", "effect")) and (
        toleration.get("operator") == "Exists" or toleration.get("value", "") == taint.get("value", "")
    )


def _is_selected(node: Object, pod: Object) -> bool:
    required = pod["spec"].get("affinity", {}).get("nodeAffinity", {}).get(_REQUIRED, {})
    return pod["spec"].get("nodeSelector", {}).items() <= _labels(node).items() and _matches_terms(
        node, required.get("nodeSelectorTerms", [])
    )


def _matches_terms(node: Object, terms: list[Object]) -> bool:
    return not terms or any(
        bool(term.get("matchExpressions") or term.get("matchFields"))
        and all(_holds(rule, _labels(node)) for rule in term.get("matchExpressions", []))
        and all(_holds(rule, {"metadata.name": node["metadata"]["name"]}) for rule in term.get("matchFields", []))
        for term in terms
    )


def _holds(rule: Object, labels: dict[str, str]) -> bool:
    value, operator = labels.get(rule["key"]), rule["operator"]
    if operator in ("Exists", "DoesNotExist"):
        return bool((value is not None) == (operator == "Exists"))
    if operator in ("In", "NotIn"):
        return bool((value in rule["values"]) == (operator == "In"))
    try:
        difference = int(value or "") - int(rule["values"][0])
    except ValueError:
        return False
    return difference > 0 if operator == "Gt" else difference < 0


def _volume_terms(volume: Object) -> list[Object]:
    return list(volume["spec"].get("nodeAffinity", {}).get("required", {}).get("nodeSelectorTerms", []))


def _labels(item: Object) -> dict[str, str]:
    return item["metadata"].get("labels") or {}

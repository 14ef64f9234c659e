"""Finds the other NetworkPolicies in a namespace that affect a store's pods."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..module_utils.kube.pods import Object


def isolating_policies(policies: Sequence[Object], pod_labels: Sequence[Mapping[str, str]]) -> list[str]:
    """The names of the policies that limit who may connect to a pod with any of these sets of labels.

    Policies are additive. If one of these exists, a policy of ours that allows everyone would cancel its effect.

    Args:
        policies: The NetworkPolicies of the namespace.
        pod_labels: The labels of each pod.
    """
    return [
        policy["metadata"]["name"]
        for policy in policies
        if "Ingress" in policy["spec"]["policyTypes"]
        if any(_selects(policy["spec"].get("podSelector") or {}, labels) for labels in pod_labels)
    ]


def _selects(selector: Object, labels: Mapping[str, str]) -> bool:
    exact = [
        {"key": key, "operator": "In", "values": [value]} for key, value in selector.get("matchLabels", {}).items()
    ]
    return all(_matches_term(term, labels) for term in [*exact, *selector.get("matchExpressions", [])])


def _matches_term(term: Object, labels: Mapping[str, str]) -> bool:
    found = labels.get(term["key"]) in term["values"] if term["operator"].endswith("In") else term["key"] in labels
    return found == (term["operator"] in ("In", "Exists"))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"isolating_policies": isolating_policies}

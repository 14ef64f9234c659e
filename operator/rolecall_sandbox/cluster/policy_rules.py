"""Pure functions that turn the ingress rules of NetworkPolicies into a node's iptables rules.

The rules filter forwarded packets. A node forwards every packet to a pod, after it has translated a Service's address.
Packets that the node itself sends, such as probes, are not forwarded, so they are always allowed.
"""

import ipaddress
from collections.abc import Iterator, Mapping, Sequence

from rolecall_sandbox.cluster.api import Object

ANYWHERE = "0.0.0.0/0"


def for_node(node: str, policies: Sequence[Object], pods: Sequence[Object], namespaces: Sequence[Object]) -> list[str]:
    pods = [pod for pod in pods if _has_address(pod)]
    namespace_labels = {each["metadata"]["name"]: _labels(each) for each in namespaces}
    rules = []
    for pod in (pod for pod in pods if pod["spec"].get("nodeName") == node):
        address, namespace = pod["status"]["podIP"], pod["metadata"]["namespace"]
        selecting = [policy for policy in policies if _isolates(policy, pod)]
        if not selecting:
            continue
        rules.append(f"-d {address} -s {address} -j ACCEPT")  # a pod may reach itself through a Service
        for rule in (rule for policy in selecting for rule in policy["spec"].get("ingress", [])):
            peers = rule.get("from") or [{"ipBlock": {"cidr": ANYWHERE}}]
            sources = {source for peer in peers for source in _sources(peer, namespace, pods, namespace_labels)}
            rules += [
                f"-d {address} -s {source}{port} -j ACCEPT" for port in _ports(rule, pod) for source in sorted(sources)
            ]
        rules.append(f"-d {address} -j DROP")
    return ["-m conntrack --ctstate ESTABLISHED,RELATED -j ACCEPT", *rules] if rules else []


def selects(selector: Object, labels: Mapping[str, str]) -> bool:
    def holds(expression: Object) -> bool:
        key, operator = expression["key"], expression["operator"]
        found = labels.get(key) in expression["values"] if operator in ("In", "NotIn") else key in labels
        return found == (operator in ("In", "Exists"))

    equal = selector.get("matchLabels", {}).items() <= labels.items()
    return equal and all(map(holds, selector.get("matchExpressions", [])))


def _labels(item: Object) -> dict[str, str]:
    return dict(item["metadata"].get("labels", {}))


def _has_address(pod: Object) -> bool:
    """Whether the pod has its own IPv4 address now. A finished pod still shows one, which may have been reused."""
    status = pod.get("status", {})
    is_ipv4 = (
        status.get("podIP") and ":" not in status["podIP"]
    )  # one IPv6 address would make iptables reject all rules
    return bool(is_ipv4) and status.get("phase") not in ("Succeeded", "Failed") and not pod["spec"].get("hostNetwork")


def _isolates(policy: Object, pod: Object) -> bool:
    return (
        policy["metadata"]["namespace"] == pod["metadata"]["namespace"]
        and "Ingress" in policy["spec"]["policyTypes"]
        and selects(policy["spec"].get("podSelector", {}), _labels(pod))
    )


def _sources(
    peer: Object, own_namespace: str, pods: Sequence[Object], namespaces: Mapping[str, Mapping[str, str]]
) -> list[str]:
    if "ipBlock" in peer:
        return _blocks(peer["ipBlock"])
    allowed = {own_namespace}
    if "namespaceSelector" in peer:
        allowed = {name for name, labels in namespaces.items() if selects(peer["namespaceSelector"], labels)}
    return [
        pod["status"]["podIP"]
        for pod in pods
        if pod["metadata"]["namespace"] in allowed and selects(peer.get("podSelector", {}), _labels(pod))
    ]


def _blocks(block: Object) -> list[str]:
    """The CIDRs that cover an ipBlock without its `except` ranges."""
    if ":" in block["cidr"]:  # the sandbox has no IPv6
        return []
    blocks = [ipaddress.IPv4Network(block["cidr"], strict=False)]
    for excluded in (ipaddress.IPv4Network(each, strict=False) for each in block.get("except", [])):
        kept = [each for each in blocks if not each.subnet_of(excluded)]
        blocks = [
            part for each in kept for part in (each.address_exclude(excluded) if excluded.subnet_of(each) else [each])
        ]
    return list(map(str, blocks))


def _ports(rule: Object, pod: Object) -> Iterator[str]:
    if not rule.get("ports"):
        yield ""
    declared = [port for container in pod["spec"]["containers"] for port in container.get("ports", [])]
    for entry in rule.get("ports", []):
        port, match = entry.get("port"), f" -p {entry['protocol'].lower()}"
        if port is None:
            yield match
        elif isinstance(port, int):
            yield f"{match} --dport {port}:{entry.get('endPort', port)}"
        else:
            for each in declared:
                if (each.get("name"), each["protocol"]) == (port, entry["protocol"]):
                    yield f"{match} --dport {each['containerPort']}"

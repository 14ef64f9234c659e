"""A short form of the nodes' views, for their way through Ansible, which walks a result value by value many times.

Each node lists every other, so 200 nodes have 40,000 entries. Nearly all equal those of the first view.
"""

from __future__ import annotations

from .topology import Node


def compacted(nodes: list[Node]) -> list[Node]:
    """Equal entries are recognized by their identity, since `parse_nodes` returns the same object for them."""
    first = next((node for node in nodes if "view" in node), None)
    if not first:
        return nodes
    common = {id(entry): position for position, entry in enumerate(first["view"])}

    def differences(view: list[Node]) -> Node:
        lacks = sorted(common[key] for key in common.keys() - set(map(id, view)))
        return {"view": [entry for entry in view if id(entry) not in common], "view_lacks": lacks}

    return [node | differences(node["view"]) if "view" in node and node is not first else node for node in nodes]


def expanded(nodes: list[Node]) -> list[Node]:
    """Undo `compacted`, but for the order of the entries. A node with its whole view is returned as it is."""
    common: list[Node] = next((node["view"] for node in nodes if "view" in node), [])

    def whole(node: Node) -> Node:
        lacks, rest = set(node["view_lacks"]), {key: value for key, value in node.items() if key != "view_lacks"}
        return rest | {"view": [entry for position, entry in enumerate(common) if position not in lacks] + node["view"]}

    return [whole(node) if "view_lacks" in node else node for node in nodes]

"""What a run of a confined watch may ask for: its own namespace, and a look at the nodes. Pure."""

from rolecall.proxy import calls


def allows(namespace: str, method: str, path: str) -> bool:
    if {".", ".."} & set(path.split("/")):
        return False
    target = calls.target(path)
    if not target:
        return method == "GET" and (calls.is_discovery(path) or path.startswith("/openapi/"))
    if target.namespace:
        return target.namespace == namespace
    readable = target.plural == "nodes" or (target.plural, target.name) == ("namespaces", namespace)
    return method == "GET" and readable and not target.group and not target.subresource

"""Enforces NetworkPolicies with iptables on each node. Pods and namespaces are watched only once a policy exists."""

import threading
import time
import traceback
from collections.abc import Collection

from rolecall_sandbox.cluster import background, policy_rules
from rolecall_sandbox.cluster.api import Api, Object
from rolecall_sandbox.cluster.node import Node

POLICIES = "/apis/networking.k8s.io/v1/networkpolicies"
PODS = "/api/v1/pods"
NAMESPACES = "/api/v1/namespaces"
DEBOUNCE_SECONDS = 0.1  # so that a burst of changes costs one pass


class Policies:
    def __init__(self, api: Api, nodes: Collection[Node]) -> None:
        self._api = api
        self._nodes = nodes
        self._objects: dict[str, list[Object]] = {}
        self._watched: set[str] = set()
        self._changed = threading.Event()

    def refresh(self) -> None:
        self._changed.set()

    def enforce_forever(self) -> None:
        self._watch(POLICIES)
        while not self._objects.get(POLICIES):
            self._await_change()
        self._watch(PODS)
        self._watch(NAMESPACES)
        while True:
            self._await_change()
            if self._objects.keys() == {POLICIES, PODS, NAMESPACES}:
                self._enforce()

    def _await_change(self) -> None:
        self._changed.wait()
        time.sleep(DEBOUNCE_SECONDS)
        self._changed.clear()

    def _enforce(self) -> None:
        objects = [self._objects[path] for path in (POLICIES, PODS, NAMESPACES)]
        for node in self._nodes:
            try:
                node.filter_forwarding(policy_rules.for_node(node.name, *objects))
            except Exception:  # continue with the other nodes; the next listing retries this one
                traceback.print_exc()

    def _watch(self, path: str) -> None:
        def follow() -> None:
            while True:
                try:
                    for objects in self._api.snapshots(path):
                        self._objects[path] = objects
                        self._changed.set()
                except (OSError, ValueError) as error:
                    print(f"The watch of {path} broke: {error}")
                    time.sleep(1)

        if path not in self._watched:  # enforce_forever may be started again
            self._watched.add(path)
            background.start(follow)

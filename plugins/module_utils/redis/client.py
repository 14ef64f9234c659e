"""What the redis_* modules share: their common options, and sessions with many nodes in parallel."""

from __future__ import annotations

import os
import re
import socket
import ssl
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any, TypeVar

import redis
from ansible.module_utils.basic import AnsibleModule

from ..kube.pod_network import PodNetwork
from ..refusals import Refusal
from ..tls import trusting
from ..waiting import concurrently
from .topology import Node, myself, parse_nodes

MAX_ERRORS_SHOWN = 3

COMMON_OPTIONS = {
    "namespace": {"type": "str", "required": True},
    "username": {"type": "str", "default": "default"},
    "password": {"type": "str", "required": True, "no_log": True},
    "ca": {"type": "str"},
    "port": {"type": "int", "default": 6379},
    "timeout": {"type": "float", "default": 5},
}
NODES_OPTION = {"nodes": {"type": "list", "elements": "dict", "required": True}}

_BUSY_REPLIES = {
    r"^BUSY\b|is busy running": "a script, a function or a module command is still running",
    r"loading the dataset": "it is loading its data",
    r"max number of clients": "it has reached maxclients",
}

Result = TypeVar("Result")


class NodeError(Exception):
    """A node could not be reached, or refused a command. The message names the pod."""


class LoginRefused(NodeError):
    """The node does not accept our user and password."""


class NodeBusy(NodeError):
    """The node is alive, but does not answer commands for now."""


class _SocketConnection(redis.Connection):
    """A redis-py connection over a socket that is already open."""

    def __init__(self, sock: socket.socket, **options: Any) -> None:
        super().__init__(protocol=2, decode_responses=True, **options)
        self._open_socket = sock

    def _connect(self) -> socket.socket:
        return self._open_socket

    def _host_error(self) -> str:
        return "the node"


class RedisSession:
    """A logged-in connection to one node."""

    def __init__(self, node: Node, connection: redis.Connection) -> None:
        self.node = node
        self._connection = connection

    def pipeline(self, *commands: Sequence[str | int]) -> list[Any]:
        self.send(self.packed(*commands))
        return self.receive(len(commands))

    def packed(self, *commands: Sequence[str | int]) -> list[bytes]:
        return [b"".join(self._connection.pack_commands(commands))]

    def send(self, packed: list[bytes]) -> None:
        with _translate_errors(self.node):
            self._connection.send_packed_command(packed)

    def receive(self, count: int) -> list[Any]:
        with _translate_errors(self.node):
            return [self._connection.read_response() for _ in range(count)]

    def call(self, *command: str | int) -> Any:
        return self.pipeline(command)[0]

    def settings(self, names: Sequence[str]) -> dict[str, str]:
        return pairs(self.call("CONFIG", "GET", *names)) if names else {}

    def user(self, name: str) -> dict[str, Any]:
        """Return the fields of ACL GETUSER, or an empty dict if there is no such user."""
        return pairs(self.call("ACL", "GETUSER", name) or [])

    def view(self) -> list[Node]:
        """Return the node's view of the cluster: its parsed CLUSTER NODES."""
        return parse_nodes(self.call("CLUSTER", "NODES"))

    def verify(self) -> None:
        """Raise NodeError unless the server has the node's ID. Outside a cluster, that is the ID of its process."""
        info = parse_info(self.call("INFO", "server", "cluster"))
        if info["cluster_enabled"] == "1":
            self.verified_view()
        elif info["run_id"] != self.node["id"]:
            raise NodeError(f"{self.node['pod']}: the server at {self.node['ip']} is not the one that was observed")

    def verified_view(self) -> list[Node]:
        """Return the node's view. Raise NodeError if its ID or IP address is not the one that the plan was made for."""
        view = self.view()
        found = myself(view)
        if (found["id"], found["ip"]) != (self.node["id"], self.node["ip"]):
            raise NodeError(
                f"{self.node['pod']}: expected node {self.node['id']} at {self.node['ip']}, "
                f"found {found['id']} at {found['ip']}"
            )
        return view


class Cluster:
    """Opens sessions with the nodes that a module was given."""

    def __init__(self, params: dict[str, Any], environment: Mapping[str, str] = os.environ) -> None:
        self._params = params
        self._network = PodNetwork(params["namespace"], params["timeout"], environment)
        self._tls = trusting(params["ca"]) if params.get("ca") else None

    @contextmanager
    def session(self, node: Node) -> Iterator[RedisSession]:
        params = self._params
        with ExitStack() as stack:
            with _translate_errors(node, connected=False):
                sock = stack.enter_context(self._network.connect(node["pod"], node["ip"], params["port"]))
            with _translate_errors(node):
                if self._tls:
                    sock = stack.enter_context(_shake_hands(self._tls, sock, node))
                connection = _SocketConnection(
                    sock, username=params["username"], password=params["password"], socket_timeout=params["timeout"]
                )
                stack.callback(connection.disconnect)
                connection.connect()
            yield RedisSession(node, connection)


def redis_module(**options: Any) -> AnsibleModule:
    """Return an AnsibleModule with the options of the `redis` documentation fragment, plus `options`."""
    return AnsibleModule(argument_spec=COMMON_OPTIONS | options, supports_check_mode=True)


def node_module(**options: Any) -> AnsibleModule:
    """Return a module that also has the option `nodes`."""
    return redis_module(**NODES_OPTION, **options)


def run_check_module(check_answers: Callable[..., Generator[dict[str, Any]]], *keys: str) -> None:
    """Run a module whose result the operator can also ask for between runs. Each of its nodes must have `keys`."""
    module = node_module()
    require_keys(module, *keys)
    try:
        with closing(check_answers(module.params, os.environ)) as answers:
            result = next(answers)
    except NodeError as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=False, **result)


@contextmanager
def open_sessions(module: AnsibleModule, *keys: str) -> Iterator[list[RedisSession]]:
    """Open sessions with all of the module's nodes, each of which must have `keys`. A NodeError fails the module."""
    require_keys(module, "id", *keys)
    try:
        cluster = Cluster(module.params)
        with ExitStack() as stack:
            yield concurrently(lambda node: stack.enter_context(cluster.session(node)), module.params["nodes"])
    except NodeError as error:
        module.fail_json(msg=str(error))


def on_each_node(
    module: AnsibleModule, action: Callable[[RedisSession], Result], *keys: str, sequential: bool = False
) -> dict[str, Result]:
    """Run `action` on each of the module's nodes, and return the results by pod. Each node must have `keys`.

    A NodeError fails the module only after all other nodes have been tried, so that one pod cannot block the rest.
    """
    require_keys(module, "id", *keys)
    cluster, nodes = Cluster(module.params), module.params["nodes"]

    def attempt(node: Node) -> Result | NodeError:
        try:
            with cluster.session(node) as session:
                return action(session)
        except NodeError as error:
            return error

    outcomes = list(map(attempt, nodes)) if sequential else concurrently(attempt, nodes)
    results = {node["pod"]: each for node, each in zip(nodes, outcomes, strict=True) if not isinstance(each, NodeError)}
    if errors := [str(each) for each in outcomes if isinstance(each, NodeError)]:
        hidden = len(errors) - MAX_ERRORS_SHOWN
        message = "; ".join(errors[:MAX_ERRORS_SHOWN]) + (f"; and {hidden} more pods failed" if hidden > 0 else "")
        module.fail_json(msg=message, changed=any(results.values()))
    return results


def raise_if_refused(refusal: Refusal | None) -> None:
    """For a module that takes many nodes: a refusal is an error for one of them, like a server's own refusal."""
    if refusal:
        raise NodeError(refusal.why)


def require_keys(module: AnsibleModule, *keys: str) -> None:
    for index, node in enumerate(module.params["nodes"]):
        if missing := [key for key in ("pod", "ip", *keys) if key not in node]:
            module.fail_json(msg=f"nodes[{index}] needs the keys: {', '.join(missing)}")


def parse_info(text: str) -> dict[str, str]:
    return dict(line.split(":", 1) for line in text.splitlines() if ":" in line)


def pairs(reply: list[Any]) -> dict[str, Any]:
    return dict(zip(reply[::2], reply[1::2], strict=True))


def _shake_hands(tls: ssl.SSLContext, sock: socket.socket, node: Node) -> ssl.SSLSocket:
    """A server at maxclients closes a new connection before the handshake, so with TLS it cannot say why."""
    try:
        return tls.wrap_socket(sock)
    except (ssl.SSLEOFError, ssl.SSLZeroReturnError, ConnectionResetError) as error:
        raise NodeBusy(f"{node['pod']}: it closes new connections, as it does at maxclients") from error


@contextmanager
def _translate_errors(node: Node, connected: bool = True) -> Iterator[None]:
    """Turn client errors into NodeError or one of its subclasses, with the pod's name in the message.

    A timeout means NodeBusy only after the node has accepted the connection. Before that, it may be the network.
    """
    try:
        yield
    except redis.AuthenticationError as error:
        raise LoginRefused(f"{node['pod']}: the login was refused") from error
    except (redis.RedisError, OSError) as error:
        if connected and isinstance(error, redis.TimeoutError | TimeoutError):
            raise NodeBusy(f"{node['pod']}: it accepts connections and does not answer in time") from error
        if why := next((why for words, why in _BUSY_REPLIES.items() if re.search(words, str(error))), None):
            raise NodeBusy(f"{node['pod']}: {why}") from error
        refused = isinstance(error, redis.exceptions.NoPermissionError)
        raise (LoginRefused if refused else NodeError)(f"{node['pod']}: {error}") from error

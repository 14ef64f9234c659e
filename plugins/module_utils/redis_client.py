"""What the redis_* modules share: their common options, and sessions with many nodes at once."""

from __future__ import annotations

import socket
import ssl
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import redis
from ansible.module_utils.basic import AnsibleModule

from .pod_network import PodNetwork
from .redis_topology import Node, myself, parse_nodes

MAX_THREADS = 32
POLL_SECONDS = 0.05
_NO_CHECK_TIME = 0x200000  # OpenSSL's flag: a server whose certificate has expired must be reached to get a new one

Item = TypeVar("Item")
Result = TypeVar("Result")


class NodeError(Exception):
    """A node could not be reached, or refused a command. The message names the pod."""


class LoginRefused(NodeError):
    """The node does not accept our user and password."""


class _SocketConnection(redis.Connection):
    """redis-py's protocol over a socket that is already open."""

    def __init__(self, sock: socket.socket, **options: Any) -> None:
        super().__init__(protocol=2, decode_responses=True, **options)
        self._open_socket = sock

    def _connect(self) -> socket.socket:
        return self._open_socket

    def _host_error(self) -> str:
        return "the node"


class Session:
    """A logged-in connection to one node."""

    def __init__(self, node: Node, connection: redis.Connection) -> None:
        self.node = node
        self._connection = connection

    def pipeline(self, *commands: Sequence[str | int]) -> list[Any]:
        with _blaming(self.node):
            self._connection.send_packed_command(self._connection.pack_commands(commands))
            return [self._connection.read_response() for _ in commands]

    def call(self, *command: str | int) -> Any:
        return self.pipeline(command)[0]

    def settings(self, names: Sequence[str]) -> dict[str, str]:
        return _pairs(self.call("CONFIG", "GET", *names)) if names else {}

    def user(self, name: str) -> dict[str, Any]:
        """Empty if there is no such user."""
        return _pairs(self.call("ACL", "GETUSER", name) or [])

    def view(self) -> list[Node]:
        return parse_nodes(self.call("CLUSTER", "NODES"))

    def verified_view(self) -> list[Node]:
        """The node's view, once it has shown that it is still the node that the plan was made for."""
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

    def __init__(self, params: dict[str, Any]) -> None:
        self._params = params
        self._network = PodNetwork(params["namespace"], params["timeout"])
        self._tls = _trusting(params["ca"]) if params.get("ca") else None

    @contextmanager
    def session(self, node: Node) -> Iterator[Session]:
        params = self._params
        with ExitStack() as stack:
            with _blaming(node):
                sock = stack.enter_context(self._network.connect(node["pod"], node["ip"], params["port"]))
                if self._tls:
                    sock = stack.enter_context(self._tls.wrap_socket(sock))
                connection = _SocketConnection(
                    sock, username=params["username"], password=params["password"], socket_timeout=params["timeout"]
                )
                stack.callback(connection.disconnect)
                connection.connect()
            yield Session(node, connection)


def node_module(**options: Any) -> AnsibleModule:
    """A module with the options of the `redis` documentation fragment."""
    common = {
        "namespace": {"type": "str", "required": True},
        "nodes": {"type": "list", "elements": "dict", "required": True},
        "username": {"type": "str", "default": "default"},
        "password": {"type": "str", "required": True, "no_log": True},
        "ca": {"type": "str"},
        "port": {"type": "int", "default": 6379},
        "timeout": {"type": "float", "default": 5},
    }
    return AnsibleModule(argument_spec=common | options, supports_check_mode=True)


@contextmanager
def open_sessions(module: AnsibleModule, *keys: str) -> Iterator[list[Session]]:
    """Sessions with all of the module's nodes, each of which must have `keys`. A NodeError fails the module."""
    require_keys(module, "id", *keys)
    try:
        cluster = Cluster(module.params)
        with ExitStack() as stack:
            yield concurrently(lambda node: stack.enter_context(cluster.session(node)), module.params["nodes"])
    except NodeError as error:
        module.fail_json(msg=str(error))


def require_keys(module: AnsibleModule, *keys: str) -> None:
    for index, node in enumerate(module.params["nodes"]):
        if missing := [key for key in ("pod", "ip", *keys) if key not in node]:
            module.fail_json(msg=f"nodes[{index}] needs the keys: {', '.join(missing)}")


def concurrently(action: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    with ThreadPoolExecutor(MAX_THREADS) as pool:
        return list(pool.map(action, items))


def wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() >= deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True


def parse_info(text: str) -> dict[str, str]:
    return dict(line.split(":", 1) for line in text.splitlines() if ":" in line)


def _pairs(reply: list[Any]) -> dict[str, Any]:
    return dict(zip(reply[::2], reply[1::2], strict=True))


def _trusting(authorities: str) -> ssl.SSLContext:
    """Pods are dialled by address, which no certificate names. Each node shows its ID before it is changed."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN | _NO_CHECK_TIME
    context.load_verify_locations(cadata=authorities)
    return context


@contextmanager
def _blaming(node: Node) -> Iterator[None]:
    try:
        yield
    except redis.AuthenticationError as error:
        raise LoginRefused(f"{node['pod']}: the login was refused") from error
    except (redis.RedisError, OSError) as error:
        raise NodeError(f"{node['pod']}: {error}") from error

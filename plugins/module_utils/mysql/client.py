"""What the mysql_* modules share: their common options, and sessions with servers in pods."""

from __future__ import annotations

import os
import ssl
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any, TypeVar

import pymysql
from ansible.module_utils.basic import AnsibleModule

from ..kube.pod_network import SETTING, PodNetwork
from ..tls import trusting
from ..waiting import concurrently

Node = dict[str, Any]  # has at least `pod` and `ip`, and usually the server's UUID as `id`
Row = dict[str, Any]
Result = TypeVar("Result")

CLIENT_PORT = 3306
ADMIN_PORT = 33062  # max_connections does not apply to it
OWN_USERS = "rolecall_"  # starts the name of each account that the operator uses
COMMON_OPTIONS = {
    "namespace": {"type": "str", "required": True},
    "username": {"type": "str", "default": "rolecall_operator"},
    "password": {"type": "str", "required": True, "no_log": True},
    "ca": {"type": "str"},
    "port": {"type": "int"},
    "timeout": {"type": "float", "default": 5},
}
NODE_OPTION = {"type": "dict", "required": True}
NODES_OPTION = {"type": "list", "elements": "dict", "required": True}

ACCESS_DENIED, LOCK_WAIT_TIMEOUT, NO_SUCH_THREAD, _SYNTAX_ERROR = 1045, 1205, 1094, 1064
# Ours must not depend on spec.config, or on what a person has set globally.
_SESSION = (
    "SET SESSION sql_mode = '', time_zone = '+00:00', lock_wait_timeout = 2, max_execution_time = 0, "
    "sql_select_limit = DEFAULT, wait_timeout = 3600"
)


class ServerError(Exception):
    """A server could not be reached, or refused a statement. The message names the pod.

    `code` is MySQL's error number, if there is one. `cause` is the network's error, if that is the cause.
    """

    def __init__(self, message: str, code: int | None = None, cause: BaseException | None = None) -> None:
        super().__init__(message)
        self.code, self.cause = code, cause


class NoAnswer(ServerError):
    """The server has accepted the connection, and has not answered in time. It may still carry out the statement."""


class Session:
    """A logged-in connection to one server."""

    def __init__(self, node: Node, connection: pymysql.Connection[Any]) -> None:
        self.node = node
        self._connection = connection

    def rows(self, statement: str, *values: object) -> list[Row]:
        """Runs a statement, with each %s replaced by a value."""
        with _translate_errors(self.node), self._connection.cursor() as cursor:
            cursor.execute(statement, values or None)
            return list(cursor.fetchall())

    def row(self, statement: str, *values: object) -> Row:
        """Returns the first row, or {}."""
        return next(iter(self.rows(statement, *values)), {})

    def value(self, statement: str, *values: object) -> Any:
        """Returns the first column of the first row, or None."""
        return next(iter(self.row(statement, *values).values()), None)

    def wait_at_most(self, seconds: float) -> None:
        """Sets the time-out for the following replies."""
        self._connection._read_timeout = seconds  # type: ignore[attr-defined]

    def certificate(self) -> bytes:
        """The certificate that the server has shown, in DER."""
        return bytes(self._connection._sock.getpeercert(binary_form=True))  # type: ignore[attr-defined]


class Servers:
    """Opens sessions with the servers that a module was given."""

    def __init__(self, params: Mapping[str, Any], environment: Mapping[str, str] = os.environ) -> None:
        self._params = params
        self._network = PodNetwork(params["namespace"], params["timeout"], environment)
        self._port = params.get("port") or own_port(environment)
        self._tls = trusting(params["ca"]) if params.get("ca") else _unverified()

    @contextmanager
    def session(self, node: Node, timeout: float | None = None) -> Iterator[Session]:
        """`timeout` is for each reply. If the node has an `id`, another server at its address is an error."""
        params = self._params
        with ExitStack() as stack:
            try:
                sock = stack.enter_context(self._network.connect(node["pod"], node["ip"], self._port))
            except OSError as error:
                raise ServerError(f"{node['pod']}: {error}", cause=error) from error
            seconds = timeout or params["timeout"]
            connection = pymysql.Connection(
                host=node["pod"],
                user=params["username"],
                password=params["password"].encode(errors="surrogateescape"),
                ssl=self._tls,
                autocommit=True,
                cursorclass=pymysql.cursors.DictCursor,
                init_command=_SESSION,
                read_timeout=seconds,
                write_timeout=seconds,
                defer_connect=True,
            )
            with _translate_errors(node):
                connection.connect(sock)
            stack.callback(connection.close)
            session = Session(node, connection)
            if node.get("id") and (found := session.value("SELECT @@server_uuid")) != node["id"]:
                raise ServerError(f"{node['pod']}: expected the server {node['id']}, and found {found}")
            yield session


def own_port(environment: Mapping[str, str]) -> int:
    """The port for the operator's accounts. A port-forward leads to loopback, where the admin port does not listen."""
    return ADMIN_PORT if environment.get(SETTING) == "direct" else CLIENT_PORT


def mysql_module(**options: Any) -> AnsibleModule:
    """Returns an AnsibleModule with the options of the `mysql` documentation fragment, plus `options`."""
    module = AnsibleModule(argument_spec=COMMON_OPTIONS | options, supports_check_mode=True)
    for name in (name for name, option in options.items() if option in (NODE_OPTION, NODES_OPTION)):
        for node in module.params[name] if options[name] == NODES_OPTION else [module.params[name]]:
            if missing := [key for key in ("pod", "ip") if key not in node]:
                module.fail_json(msg=f"{name}: each server needs the keys {', '.join(missing)}")
    return module


def run_check_module(check_answers: Callable[..., Generator[dict[str, Any]]], **options: Any) -> None:
    """Runs a module whose result the operator can also ask for between runs. By default it has the option `nodes`."""
    module = mysql_module(**options or {"nodes": NODES_OPTION})
    try:
        with closing(check_answers(module.params, os.environ)) as answers:
            result = next(answers)
    except ServerError as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=False, **result)


@contextmanager
def open_session(module: AnsibleModule, node: Node, timeout: float | None = None) -> Iterator[Session]:
    """Opens a session with one server. A ServerError fails the module."""
    try:
        with Servers(module.params).session(node, timeout) as session:
            yield session
    except ServerError as error:
        module.fail_json(msg=str(error))


def on_each(module: AnsibleModule, nodes: Sequence[Node], action: Callable[[Session], Result]) -> dict[str, Result]:
    """Runs `action` on all servers at once, and returns the results by pod.

    A ServerError fails the module only after all others have been tried, so that one pod cannot block the rest.
    """
    servers = Servers(module.params)

    def attempt(node: Node) -> Result | ServerError:
        try:
            with servers.session(node) as session:
                return action(session)
        except ServerError as error:
            return error

    outcomes = dict(zip((node["pod"] for node in nodes), concurrently(attempt, nodes), strict=True))
    results = {pod: each for pod, each in outcomes.items() if not isinstance(each, ServerError)}
    if errors := [str(each) for each in outcomes.values() if isinstance(each, ServerError)]:
        module.fail_json(msg="; ".join(errors), changed=any(results.values()))
    return results


def _unverified() -> ssl.SSLContext:
    """Without spec.tls a server makes a certificate of its own, which still keeps passwords from being read."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


@contextmanager
def _translate_errors(node: Node) -> Iterator[None]:
    try:
        yield
    except pymysql.MySQLError as error:
        code, text = error.args if len(error.args) == 2 else (None, error)
        cause = error.__context__
        if isinstance(cause, TimeoutError):
            raise NoAnswer(f"{node['pod']}: it accepts connections and does not answer in time", code) from None
        if code == _SYNTAX_ERROR:  # its text quotes the statement, which may hold a password
            text = "the server does not understand a statement"
        raise ServerError(f"{node['pod']}: {text} (error {code})", code, cause) from None

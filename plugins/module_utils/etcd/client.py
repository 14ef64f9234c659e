"""What the etcd_* modules share: their common options, and sessions with etcd's JSON gateway."""

from __future__ import annotations

import http.client
import json
import os
import ssl
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..kube.pod_network import PodNetwork

Member = dict[str, Any]

CLIENT_PORT, METRICS_PORT = 2379, 2381
_TEXT = {"type": "str", "required": True}
COMMON_OPTIONS = {
    "namespace": _TEXT,
    "tls": {"type": "dict", "options": {"ca": _TEXT, "certificate": _TEXT, "key": _TEXT | {"no_log": True}}},
    "username": {"type": "str", "default": "root"},
    "password": {"type": "str", "default": "", "no_log": True},
    "timeout": {"type": "float", "default": 10},
}
_NO_KEY = {"key": "AA==", "count_only": True}
_NEEDS_LOGIN = ("user name is empty", "invalid auth token", "revision of auth store is old")
# With this header, a member that has no leader refuses a request at once. Otherwise it would time out.
_REQUIRE_LEADER = {"Grpc-Metadata-hasleader": "true"}
# These errors are normal for some seconds after any join, restart or election.
_TRANSIENT_ERRORS = (
    "unhealthy cluster",
    "in sync with leader",
    "not enough started members",
    "not leader",
    "no leader",
    "leader changed",
    "request timed out",
    "server stopped",
    "too many requests",
)


class MemberError(Exception):
    """A member could not be reached, or refused a request. The message names it."""


class LoginRefused(MemberError):
    """etcd does not accept our user and password."""


class MemberBusy(MemberError):
    """The member is running, but times out or rejects the request as one too many."""


class Cluster:
    """Opens sessions with members. They share one auth token: a learner accepts a token, but cannot issue one."""

    def __init__(self, params: dict[str, Any], environment: Mapping[str, str] = os.environ) -> None:
        self.params = params
        self.token: str | None = None
        self._network = PodNetwork(params["namespace"], params["timeout"], environment)
        self._tls = _mutual_tls_context(params["tls"]) if params["tls"] else None

    @contextmanager
    def session(self, member: Member) -> Iterator[Session]:
        with self._connection(member, CLIENT_PORT, self._tls) as connection:
            yield Session(self, member, connection)

    def metrics(self, member: Member) -> str:
        with self._connection(member, METRICS_PORT, None) as connection, _translate_errors(member):
            connection.request("GET", "/metrics")
            return connection.getresponse().read().decode()

    @contextmanager
    def _connection(
        self, member: Member, port: int, tls: ssl.SSLContext | None
    ) -> Iterator[http.client.HTTPConnection]:
        with ExitStack() as stack:
            with _translate_errors(member, connected=False):
                sock = stack.enter_context(self._network.connect(member["name"], member["ip"], port))
            with _translate_errors(member):
                if tls:
                    sock = stack.enter_context(tls.wrap_socket(sock, server_hostname=member["name"]))
            connection = http.client.HTTPConnection("localhost", port)
            connection.sock, connection.auto_open = sock, False
            yield connection


class Session:
    """One connection to the JSON gateway of one member."""

    def __init__(self, cluster: Cluster, member: Member, connection: http.client.HTTPConnection) -> None:
        self.member = member
        self.cluster = cluster
        self.login_demanded = False
        self._connection = connection

    @property
    def logged_in(self) -> bool:
        return bool(self.cluster.token)

    def call(self, path: str, /, **request: Any) -> dict[str, Any]:
        """Sends a request, and logs in first if etcd demands it. The reply omits fields that are false or zero."""
        try:
            return self._post(path, request, self._authorization)
        except MemberError as error:
            if not any(phrase in str(error) for phrase in _NEEDS_LOGIN):
                raise
        self.login_demanded = True
        params = self.cluster.params
        login = {"name": params["username"], "password": params["password"]}
        self.cluster.token = self._post("auth/authenticate", login, _REQUIRE_LEADER)["token"]
        return self._post(path, request, self._authorization)

    def get(self, path: str) -> str:
        """Returns the body of /version, /health or /metrics. They need no login and no quorum."""
        with _translate_errors(self.member):
            self._connection.request("GET", path)
            return self._connection.getresponse().read().decode(errors="replace")

    def read(self) -> dict[str, Any]:
        """Makes a linearizable read and returns its header. Only a voter with a quorum answers it."""
        return dict(self.call("kv/range", **_NO_KEY)["header"])

    def read_demands_login(self) -> bool:
        """Makes a linearizable read without a login, and returns whether authentication is on.

        etcd looks at the login only after the quorum has answered, so a refusal proves the quorum too.
        """
        try:
            self._post("kv/range", _NO_KEY, {})
        except MemberError as error:
            if not any(phrase in str(error) for phrase in _NEEDS_LOGIN):
                raise
            return True
        return False

    def members(self) -> list[Member]:
        """Returns the member list as this member knows it. Call `read` first to be sure that it is current."""
        return [
            {
                "id": to_hex(entry["ID"]),
                "name": entry.get("name", ""),  # a member that was added has none until it has started
                "started": bool(entry.get("clientURLs")),
                "peer_url": entry["peerURLs"][0],
                "learner": entry.get("isLearner", False),
            }
            for entry in self.call("cluster/member/list")["members"]
        ]

    def cluster_version(self) -> str | None:
        """Returns the version that the members have agreed on, such as 3.5.0. etcd never lowers it by itself."""
        agreed = json.loads(self.get("/version"))["etcdcluster"]
        return str(agreed) if agreed[0].isdigit() else None  # or "not_decided"

    def verify(self) -> None:
        """Makes sure that this is still the member that the plan was made for, and that it has a quorum."""
        found = to_hex(self.read()["member_id"])
        if found != self.member["id"]:
            raise MemberError(f"{self.member['name']}: expected member {self.member['id']}, found {found}")

    def set_timeout(self, seconds: float) -> None:
        self._connection.sock.settimeout(seconds)

    @property
    def _authorization(self) -> dict[str, str]:
        return {"Authorization": self.cluster.token} if self.cluster.token else {}

    def _post(self, path: str, request: dict[str, Any], extra_headers: dict[str, str]) -> dict[str, Any]:
        # Without Accept, etcd does not notice that a request came through its gateway, and treats the server's own
        # certificate as the user.
        headers = {"Accept": "application/json"} | extra_headers
        with _translate_errors(self.member):
            self._connection.request("POST", f"/v3/{path}", json.dumps(request), headers)
            response = self._connection.getresponse()
            text = response.read().decode(errors="replace")
        if response.status == 200:
            return dict(json.loads(text))
        reason = json.loads(text).get("message", text) if text.startswith("{") else text.strip()
        refused = "authentication failed" in reason or "permission denied" in reason
        busy = "too many requests" in reason
        raise (LoginRefused if refused else MemberBusy if busy else MemberError)(f"{self.member['name']}: {reason}")


def to_hex(number: str) -> str:
    """The gateway writes IDs in decimal, and etcd's logs and etcdctl in hexadecimal."""
    return f"{int(number):x}"


def to_decimal(member_id: str) -> str:
    return str(int(member_id, 16))


def etcd_module(**options: Any) -> AnsibleModule:
    """A module with the options of the `etcd` documentation fragment."""
    return AnsibleModule(argument_spec=COMMON_OPTIONS | options, supports_check_mode=True)


def etcd_module_with_via(**options: Any) -> AnsibleModule:
    """A module that also has the `via` option: the one member that gets its request."""
    module = etcd_module(via={"type": "dict", "required": True}, **options)
    if missing := [key for key in ("name", "ip", "id") if not (module.params["via"] or {}).get(key)]:
        module.fail_json(msg=f"via: {', '.join(missing)} is missing. Give a member that runs, such as etcd.leader")
    return module


@contextmanager
def open_session(module: AnsibleModule) -> Iterator[Session]:
    """Opens a session with the `via` member. A transient error ends the module with `deferred`. Others fail it."""
    try:
        with Cluster(module.params).session(module.params["via"]) as session:
            session.verify()
            yield session
    except MemberError as error:
        if any(phrase in str(error) for phrase in _TRANSIENT_ERRORS):
            module.exit_json(changed=False, deferred=str(error))
        module.fail_json(msg=str(error))


def _mutual_tls_context(tls: dict[str, str]) -> ssl.SSLContext:
    """Returns a client context that does not check host names.

    Pods are reached by IP address, which no certificate names. `Session.verify` checks the member's ID instead.
    """
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    context.load_verify_locations(cadata=tls["ca"])
    with _as_file(tls["certificate"]) as certificate, _as_file(tls["key"]) as key:
        context.load_cert_chain(certificate, key)
    return context


@contextmanager
def _as_file(text: str) -> Iterator[str]:
    """Yields the path of a pipe that holds the text. ssl takes a key only from a file, and it must not be on disk."""
    reader, writer = os.pipe()
    feeder = threading.Thread(target=_write_and_close, args=(writer, text))
    feeder.start()
    try:
        yield f"/dev/fd/{reader}"
    finally:
        os.close(reader)
        feeder.join()


def _write_and_close(pipe: int, text: str) -> None:
    with suppress(BrokenPipeError), open(pipe, "w", encoding="utf-8") as file:
        file.write(text)


@contextmanager
def _translate_errors(member: Member, connected: bool = True) -> Iterator[None]:
    """Turns network errors into MemberError.

    A timeout means MemberBusy only after the member has accepted the connection. Before that, it may be the network.
    """
    try:
        yield
    except (http.client.HTTPException, OSError) as error:
        kind = MemberBusy if connected and isinstance(error, TimeoutError) else MemberError
        raise kind(f"{member['name']}: {str(error) or type(error).__name__}") from error

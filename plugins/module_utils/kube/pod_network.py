"""A TCP connection to a pod, from inside or outside the cluster's network.

The default is the API server's port-forward, which works from anywhere. Pod IPs are used directly only with
ROLECALL_POD_NETWORK=direct. That is never auto-detected: on a laptop, or in a pod of another cluster, the same IP may
belong to an unrelated host, and the first thing that we send is a password.
"""

from __future__ import annotations

import json
import os
import select
import socket
import ssl
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any
from urllib.parse import quote, urlencode

SETTING = "ROLECALL_POD_NETWORK"
DATA_CHANNEL = b"\x00"


class PodNetwork:
    """Opens real sockets, so that any client library, and TLS, can run over them. Safe to share between threads."""

    def __init__(self, namespace: str, timeout: float, environment: Mapping[str, str] = os.environ) -> None:
        route = environment.get(SETTING) or "port-forward"
        if route not in ("direct", "port-forward"):
            raise ValueError(f"{SETTING} is {route!r}: set it to direct or port-forward")
        self._timeout = timeout
        self._forwarder = _PortForwarder(namespace, timeout, environment) if route == "port-forward" else None

    def connect(self, pod: str, ip: str, port: int) -> AbstractContextManager[socket.socket]:
        """Raises OSError when the pod cannot be reached."""
        if self._forwarder:
            return self._forwarder.connect(pod, port)
        return socket.create_connection((ip, port), self._timeout)


def execute(
    namespace: str, pod: str, container: str, command: Sequence[str], timeout: float, given: bytes = b""
) -> str:
    """Runs a command in a pod, and returns its output. Raises OSError if it cannot run or does not succeed.

    `given` is sent to its stdin. Stdin is never closed, so the command must know how many bytes to read.
    """
    import websocket

    query = [("container", container), ("stdout", "true"), ("stderr", "true"), *(("command", word) for word in command)]
    query += [("stdin", "true")] if given else []
    tunnel, channels = _PortForwarder(namespace, timeout).open(pod, "exec", query), [b""] * 4
    try:
        for start in range(0, len(given), 2**14):
            tunnel.send_binary(DATA_CHANNEL + given[start : start + 2**14])
        while frame := tunnel.recv():
            channels[frame[0]] += frame[1:]
    except websocket.WebSocketException as error:
        raise ConnectionError(f"exec failed: {error}") from error
    finally:
        tunnel.shutdown()
    _, output, errors, status = (data.decode(errors="replace") for data in channels)
    if '"Success"' not in status:
        with suppress(ValueError):  # the Status object is missing if the connection was cut
            errors = errors or json.loads(status).get("message")
        raise ConnectionError(f"exec failed: {errors or 'the API server reported no result'}")
    return output


class _PortForwarder:
    """Replaces the Kubernetes client's port-forward, which has no timeout and leaks a thread."""

    def __init__(self, namespace: str, timeout: float, environment: Mapping[str, str] = os.environ) -> None:
        api = api_settings(environment)
        self._timeout = timeout
        self._pods_url = f"{api.host.replace('http', 'ws', 1).rstrip('/')}/api/v1/namespaces/{quote(namespace)}/pods"
        self._headers = {auth["key"]: auth["value"] for auth in api.auth_settings().values() if auth["value"]}
        self._tls = _tls_options(api) if api.host.startswith("https") else {}

    def open(self, pod: str, action: str, query: Sequence[tuple[str, str]]) -> Any:
        import websocket

        try:
            return websocket.create_connection(
                f"{self._pods_url}/{quote(pod)}/{action}?{urlencode(query)}",
                timeout=self._timeout,
                header=self._headers,
                subprotocols=["v4.channel.k8s.io"],
                sslopt=self._tls,
                suppress_origin=True,
                http_no_proxy=["127.0.0.1", "localhost"],
            )
        except websocket.WebSocketBadStatusException as error:
            hint = f": allow the operator to get and create pods/{action}" if error.status_code == 403 else ""
            raise ConnectionError(f"the API server answered {error.status_code} to a {action}{hint}") from error
        except websocket.WebSocketException as error:
            raise ConnectionError(f"{action} failed: {error}") from error

    @contextmanager
    def connect(self, pod: str, port: int) -> Iterator[socket.socket]:
        tunnel = self.open(pod, "portforward", [("ports", str(port))])
        near, far = socket.socketpair()
        near.settimeout(self._timeout)
        relay = threading.Thread(target=_relay, args=(tunnel, far), name=f"port-forward {pod}")
        relay.start()
        try:
            yield near
        finally:
            near.close()
            # The caller may have wrapped its end in TLS, which moves the descriptor out of our reach.
            with suppress(OSError):
                far.shutdown(socket.SHUT_RDWR)
            relay.join()
            far.close()
            tunnel.shutdown()


def _relay(tunnel: Any, local: socket.socket) -> None:
    """Copies bytes both ways until either side closes. A frame's first byte is its channel: data or errors."""
    import websocket

    sockets = select.poll()  # select() takes no descriptor above 1023, and checks keep thousands open
    for each in (tunnel.sock, local):
        sockets.register(each, select.POLLIN)
    with suppress(OSError, websocket.WebSocketException):
        for _channel in ("data", "errors"):
            tunnel.recv()  # Each channel's first frame only repeats the port number.
        while True:
            decrypted = isinstance(tunnel.sock, ssl.SSLSocket) and tunnel.sock.pending()
            readable = {tunnel.sock.fileno()} if decrypted else dict(sockets.poll())
            if local.fileno() in readable:
                if not (data := local.recv(65536)):
                    tunnel.send_close()
                    break
                tunnel.send_binary(DATA_CHANNEL + data)
            if tunnel.sock.fileno() in readable:
                opcode, frame = tunnel.recv_data(control_frame=True)
                if opcode in (websocket.ABNF.OPCODE_PING, websocket.ABNF.OPCODE_PONG):
                    continue
                if opcode == websocket.ABNF.OPCODE_CLOSE or frame[:1] != DATA_CHANNEL:
                    break
                local.sendall(frame[1:])
    with suppress(OSError):
        local.shutdown(socket.SHUT_RDWR)


def api_settings(environment: Mapping[str, str] = os.environ) -> Any:
    """Finds the API server as kubernetes.core does, without changing the client's global default configuration."""
    from kubernetes import client, config

    settings = client.Configuration()
    kubeconfig = environment.get("K8S_AUTH_KUBECONFIG") or environment.get("KUBECONFIG")
    if not kubeconfig and "KUBERNETES_SERVICE_HOST" in environment:
        config.load_incluster_config(client_configuration=settings)
    else:
        context = environment.get("K8S_AUTH_CONTEXT")
        config.load_kube_config(kubeconfig, context, client_configuration=settings, persist_config=False)
    return settings


def _tls_options(api: Any) -> dict[str, Any]:
    options = {
        "ca_certs": api.ssl_ca_cert,
        "certfile": api.cert_file,
        "keyfile": api.key_file,
        "server_hostname": api.tls_server_name,
    }
    verification = {} if api.verify_ssl else {"cert_reqs": ssl.CERT_NONE, "check_hostname": False}
    return {name: value for name, value in options.items() if value} | verification

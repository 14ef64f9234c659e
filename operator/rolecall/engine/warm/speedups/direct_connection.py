"""Connects kubernetes.core to the operator's proxy through a local socket, without TLS.

Why: the handshake costs as much as two tasks, and each call is encrypted in the run only to be decrypted in the
operator.

Guard: only for the client that k8s_client.py has set up from the run's own kubeconfig, and only for the proxy's
address. It is the same server, and it asks for the same token. The operator holds the socket, under a random name.
"""

import socket
from typing import Any

import kubernetes
import urllib3

_SOCKET = "rolecall_local_socket"  # an attribute of the client's configuration


def use_for(configuration: Any, kubeconfig: dict[str, Any]) -> None:
    """Makes clients with this configuration use the socket that the kubeconfig names, if it names one."""
    for each in kubeconfig["clusters"][0]["cluster"].get("extensions") or ():
        if each["name"] == "rolecall" and not configuration.proxy:
            setattr(configuration, _SOCKET, each["extension"]["socket"])


def install() -> None:
    set_up = kubernetes.client.rest.RESTClientObject.__init__

    def set_up_direct(client: Any, configuration: Any, *arguments: Any, **options: Any) -> None:
        set_up(client, configuration, *arguments, **options)
        if name := getattr(configuration, _SOCKET, None):
            pool = client.pool_manager.connection_from_url(configuration.host)
            pool.ConnectionCls, pool.conn_kw = _Connection, {"socket_name": name}
            client.pool_manager.urlopen = _through(pool, f"{configuration.host}/", client.pool_manager.urlopen)

    kubernetes.client.rest.RESTClientObject.__init__ = set_up_direct


def _through(pool: Any, root: str, open_any: Any) -> Any:
    """Sends a request for the proxy straight to its pool, which urllib3 would work out from the URL each time."""

    def urlopen(method: str, url: str, **options: Any) -> Any:
        # A pod or Service behind the API server may redirect, and only `open_any` resolves "." and "..".
        if not url.startswith(root) or "/proxy" in url or "/." in url:
            return open_any(method, url, **options)
        return pool.urlopen(method, url[len(root) - 1 :], **options, assert_same_host=False, redirect=False)

    return urlopen


class _Connection(urllib3.connection.HTTPSConnection):
    def __init__(self, socket_name: str, **options: Any) -> None:
        super().__init__(**options)
        self._socket_name = socket_name
        self._unsent: list[bytes] = []

    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.connect(f"\0{self._socket_name}")
        self.is_verified = True

    def request(self, *arguments: Any, **options: Any) -> None:
        """Sends the headers and the body together, so that the operator wakes up once."""
        self._unsent.clear()
        super().request(*arguments, **options)
        super().send(b"".join(self._unsent))

    def send(self, data: Any) -> None:
        self._unsent.append(data)

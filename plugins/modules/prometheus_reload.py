"""Reload the configuration of Prometheus servers."""

from __future__ import annotations

DOCUMENTATION = r"""
module: prometheus_reload
short_description: Reload the configuration of Prometheus servers
description:
  - Sends SIGHUP. The HTTP reload endpoint stays disabled, because enabling it would also let clients stop the server.
  - Skips a server that has already loaded this revision.
author: The rolecall maintainers
options:
  namespace: {description: The pods' namespace., type: str, required: true}
  servers: {description: Each server's C(pod) and C(ip)., type: list, elements: dict, required: true}
  revision: {description: A string that occurs only in the wanted configuration., type: str, required: true}
"""

EXAMPLES = r"""
- name: Reload the configuration of Prometheus servers
  rolecall.ops.prometheus_reload:
    namespace: shop
    servers: [{pod: main-prometheus-0, ip: 10.0.0.7}]
    revision: revision-0123abcd
"""

RETURN = r"""
outdated:
  description: The servers that have not loaded it yet, each with its C(pod) and C(why).
  returned: success
  type: list
"""

import http.client
import json
import time
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.kube.pod_network import PodNetwork, execute
from ..module_utils.scrape_configs import FOLDER

PORT = 9090
TIMEOUT = 5
# Signals the server only once the kubelet has updated the mounted file.
RELOAD_SCRIPT = f'! grep -qF "$1" {FOLDER}/prometheus.yaml || (kill -HUP $(pidof prometheus) && echo sent)'


def get_status(network: PodNetwork, server: dict[str, str], what: str) -> Any:
    with network.connect(server["pod"], server["ip"], PORT) as stream:
        connection = http.client.HTTPConnection("prometheus")
        connection.sock = stream
        connection.request("GET", f"/api/v1/status/{what}")
        return json.load(connection.getresponse())["data"]


def why_outdated(network: PodNetwork, server: dict[str, str], revision: str) -> str | None:
    """Why the server does not run this revision, or None if it does.

    A server shows a configuration as soon as it has read it, even if the reload then fails. So check both.
    """
    has_revision = revision in get_status(network, server, "config")["yaml"]
    if not get_status(network, server, "runtimeinfo")["reloadConfigSuccess"]:
        return f"failed to reload its configuration (see `kubectl logs {server['pod']}`)"
    return None if has_revision else "has not loaded the new configuration yet"


def main() -> None:
    text = {"type": "str", "required": True}
    servers = {"type": "list", "elements": "dict", "required": True}
    module = AnsibleModule({"namespace": text, "servers": servers, "revision": text}, supports_check_mode=True)
    namespace, revision = module.params["namespace"], module.params["revision"]
    network, outdated, changed = PodNetwork(namespace, TIMEOUT), [], False
    for server in module.params["servers"]:
        try:
            why = why_outdated(network, server, revision)
            if why and (
                module.check_mode
                or execute(namespace, server["pod"], "server", ["sh", "-c", RELOAD_SCRIPT, "sh", revision], TIMEOUT)
            ):
                changed = True
                time.sleep(0.3)  # most reloads are done by then
                why = why_outdated(network, server, revision)
        except (OSError, ValueError, KeyError, http.client.HTTPException) as error:
            why = f"does not answer yet ({error})"
        outdated += [{"pod": server["pod"], "why": why}] if why else []
    module.exit_json(changed=changed, outdated=outdated)


if __name__ == "__main__":
    main()

"""Have Prometheus load its configuration."""

from __future__ import annotations

DOCUMENTATION = r"""
module: prometheus_reload
short_description: Have Prometheus load its configuration
description:
  - By SIGHUP, so that the server needs no open endpoint that could also stop it.
  - One that has this revision is left alone.
author: The rolecall maintainers
options:
  namespace: {description: That of the pods., type: str, required: true}
  servers: {description: Each with its C(pod) and C(ip)., type: list, elements: dict, required: true}
  revision: {description: A text that only the wanted configuration holds., type: str, required: true}
"""

EXAMPLES = r"""
- name: Have Prometheus load its configuration
  rolecall.ops.prometheus_reload:
    namespace: shop
    servers: [{pod: main-prometheus-0, ip: 10.0.0.7}]
    revision: revision-0123abcd
"""

RETURN = r"""
behind:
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

PORT, TIMEOUT = 9090, 5
SIGNAL = f'! grep -qF "$1" {FOLDER}/prometheus.yaml || (kill -HUP $(pidof prometheus) && echo sent)'


def ask(network: PodNetwork, server: dict[str, str], what: str) -> Any:
    with network.connect(server["pod"], server["ip"], PORT) as line:
        connection = http.client.HTTPConnection("prometheus")
        connection.sock = line
        connection.request("GET", f"/api/v1/status/{what}")
        return json.load(connection.getresponse())["data"]


def why_behind(network: PodNetwork, server: dict[str, str], revision: str) -> str | None:
    """A server shows a configuration as soon as it has read it, even if it then fails to load a part."""
    shows_it = revision in ask(network, server, "config")["yaml"]
    if not ask(network, server, "runtimeinfo")["reloadConfigSuccess"]:
        return "has refused a configuration; see kubectl logs"
    return None if shows_it else "has not loaded the new configuration yet"


def main() -> None:
    text = {"type": "str", "required": True}
    servers = {"type": "list", "elements": "dict", "required": True}
    module = AnsibleModule({"namespace": text, "servers": servers, "revision": text}, supports_check_mode=True)
    namespace, revision = module.params["namespace"], module.params["revision"]
    network, behind, changed = PodNetwork(namespace, TIMEOUT), [], False
    for server in module.params["servers"]:
        try:
            why = why_behind(network, server, revision)
            if why and (
                module.check_mode
                or execute(namespace, server["pod"], "server", ["sh", "-c", SIGNAL, "sh", revision], TIMEOUT)
            ):
                changed = True
                time.sleep(0.3)  # most reloads are done by then
                why = why_behind(network, server, revision)
        except (OSError, ValueError, KeyError, http.client.HTTPException) as error:
            why = f"does not answer yet ({error})"
        behind += [{"pod": server["pod"], "why": why}] if why else []
    module.exit_json(changed=changed, behind=behind)


if __name__ == "__main__":
    main()

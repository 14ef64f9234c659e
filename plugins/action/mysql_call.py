"""Runs a module of community.mysql against a server of a MySQLCluster.

Those modules take only a host and a port, need the CA in a file, and wait for a reply for ever. So each call gets a
local port that leads to the pod, and is closed after the time-out. TLS still runs from the module to the server.
"""

from __future__ import annotations

import functools
import os
import tempfile
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase

from ..lookup.mysql_server import find
from ..module_utils.kube.pod_network import PodNetwork
from ..module_utils.mysql import client
from ..plugin_utils import local_port

_ARGUMENTS = {
    "cluster": {"type": "str", "required": True},
    "namespace": {"type": "str", "required": True},
    "module": {"type": "str", "required": True},
    "args": {"type": "dict", "default": {}},
    "pod": {"type": "str"},
    "timeout": {"type": "float", "default": 20},
}
_CONNECT_SECONDS = 5


class ActionModule(ActionBase):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        _, call = self.validate_argument_spec(_ARGUMENTS)
        found = find(call["namespace"], call["cluster"], call["pod"])
        if not (server := found["server"]):
            missing = f"running pod {call['pod']}" if call["pod"] else "primary"
            raise AnsibleActionFail(f"MySQLCluster {call['cluster']} has no {missing} in {call['namespace']}.")

        task_environment: dict[str, Any] = {}
        self._compute_environment_string(task_environment)
        environment = {**os.environ, **task_environment}
        network = PodNetwork(call["namespace"], _CONNECT_SECONDS, environment)
        # The admin port accepts only accounts with SERVICE_CONNECTION_ADMIN.
        pod_port = client.CLIENT_PORT if "login_user" in call["args"] else client.own_port(environment)
        connect = functools.partial(network.connect, server["pod"], server["ip"], pod_port)
        with tempfile.NamedTemporaryFile("w") as ca, local_port.LocalPort(connect, call["timeout"]) as port:
            print(found["login"]["ca"], file=ca, flush=True)
            route = {
                "login_host": local_port.HOST,
                "login_port": port.number,
                "login_unix_socket": None,
                "config_file": os.devnull,
                "ca_cert": ca.name if found["login"]["ca"] else None,
                "check_hostname": False,
            }
            if given := sorted(route.keys() & call["args"].keys()):
                raise AnsibleActionFail(f"Remove {', '.join(given)} from args: mysql_call makes the connection.")
            login = {"login_user": "rolecall_operator", "login_password": found["login"]["password"]}
            arguments = ({} if "login_user" in call["args"] else login) | call["args"] | route
            result: dict[str, Any] = self._execute_module(call["module"], arguments, task_vars=task_vars)
        if result.get("failed") and port.problem:
            result["msg"] = f"{server['pod']}: {port.problem}. {result.get('msg', '')}"
        return result

"""Change the settings of running MySQL servers."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_configure
short_description: Apply settings without a restart
description:
  - Sets all that the server can change online, and returns a removed setting to its default.
  - Writes to the pod's annotations what the server now has, so that a restarted container has it too, and which
    settings wait for a new pod.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.mysql
options:
  nodes:
    description: The servers, each with the C(uid) of its pod and the C(settings) that it should have.
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Apply settings without a restart
  rolecall.ops.mysql_configure:
    namespace: shop
    password: "{{ password }}"
    nodes: "{{ mysql.unconfigured_nodes }}"
"""

RETURN = r"""
"""

import json

from ..module_utils.kube.api import open_namespace
from ..module_utils.kube.manifests import checksum_of
from ..module_utils.kube.pods import annotations_of
from ..module_utils.kube.restart import current_pod
from ..module_utils.mysql import settings
from ..module_utils.mysql.client import NODES_OPTION, Session, mysql_module, on_each


def main() -> None:
    module = mysql_module(nodes=NODES_OPTION)
    with open_namespace(module) as namespace:

        def configure(session: Session) -> bool:
            if not (pod := current_pod(namespace, session.node["pod"], session.node["uid"])) or module.check_mode:
                return bool(pod)
            before, wanted = annotations_of(pod), session.node["settings"]
            has = settings.apply_settings(session, settings.from_lines(before.get(settings.SETTINGS, "")), wanted)
            applied = {
                "of": checksum_of(wanted),
                "restart": sorted(name for name in has | wanted if has.get(name) != wanted.get(name)),
                "values": settings.values_checksum(session, wanted),
            }
            notes = {settings.SETTINGS: settings.as_lines(has), settings.APPLIED: json.dumps(applied)}
            return namespace.annotate_pod(pod, notes)

        changed = any(on_each(module, module.params["nodes"], configure).values())
    module.exit_json(changed=changed)


if __name__ == "__main__":
    main()

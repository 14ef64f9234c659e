"""Validate a configuration on a real server."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_config_info
short_description: Try a configuration on a scratch server
description:
  - Briefly starts a second, empty server inside a running pod, listening on loopback. So the same binary that would be
    restarted validates the settings, including those that cannot be tested on the live server.
  - Needs C(get) and C(create) on C(pods/exec).
author: The rolecall maintainers
options:
  namespace:
    description: The namespace of the pod.
    type: str
    required: true
  pod:
    description: A pod whose container C(server) is running.
    type: str
    required: true
  lines:
    description: Lines of a configuration file.
    type: list
    elements: str
    required: true
  names:
    description: The settings to read back.
    type: list
    elements: str
    required: true
  cluster:
    description: Whether the server is part of a Redis Cluster, which overrides some settings, such as C(databases).
    type: bool
    default: true
"""

EXAMPLES = r"""
- name: Try a configuration on a scratch server
  rolecall.ops.redis_config_info:
    namespace: shop
    pod: cache-shard-0-0
    lines: ['maxmemory "100mb"']
    names: [maxmemory, timeout]
"""

RETURN = r"""
refused:
  description: The line that the server rejected, with its reason. Null if it accepted all lines.
  returned: success
  type: str
settings:
  description: The C(CONFIG GET) value of each of O(names). For a setting that is not in O(lines), this is its default.
  returned: success
  type: dict
"""

import json

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.kube.pod_network import execute
from ..module_utils.redis.log import refused_setting

SCRIPT = r"""
folder=$(mktemp -d /run/rolecall/check.XXXXXX) && cd "$folder" || exit
trap 'rm -rf "$folder"' EXIT
printf '%s\n' "maxmemory ${DEFAULT_MAXMEMORY:-0}" "$1" 'bind 127.0.0.1' \
    "port $((20000 + $$ % 10000))" "unixsocket $folder/socket" > scratch.conf
shift
{ $(command -v docker-entrypoint.sh) "$ENGINE-server" "$folder/scratch.conf" > log 2>&1; : > ended; } &
until "$ENGINE-cli" -s socket ping > /dev/null 2>&1; do
    if [ -e ended ]; then cat log; exit; fi
    sleep 0.05
done
"$ENGINE-cli" -s socket --json config get "$@"
"$ENGINE-cli" -s socket shutdown nosave > /dev/null 2>&1
wait
"""


def main() -> None:
    text, texts = {"type": "str", "required": True}, {"type": "list", "elements": "str", "required": True}
    options = {"namespace": text, "pod": text, "lines": texts, "names": texts}
    module = AnsibleModule(options | {"cluster": {"type": "bool", "default": True}}, supports_check_mode=True)
    params = module.params
    lines = [*params["lines"], f"cluster-enabled {'yes' if params['cluster'] else 'no'}"]
    command = ["sh", "-c", SCRIPT, "sh", "\n".join(lines), *(params["names"] or ["maxmemory"])]
    try:
        output = execute(params["namespace"], params["pod"], "server", command, timeout=20)
        if refused := refused_setting(output):
            module.exit_json(changed=False, refused=refused, settings={})
        module.exit_json(changed=False, refused=None, settings=json.loads(output))
    except OSError as error:
        module.fail_json(msg=f"{params['pod']}: {error}")
    except ValueError:
        module.exit_json(changed=False, refused=f"these settings ({output.strip()[-300:]})", settings={})


if __name__ == "__main__":
    main()

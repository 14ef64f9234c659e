"""Ask the source of an import how far it is."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_import_info
short_description: Measure how far a server lags behind the outside server that it follows
description:
  - Asks the source from inside the pod, with the login that the pod's server uses. So the operator needs no access to
    the source, and sends nothing to an address that a user has chosen.
  - Needs C(get) and C(create) on C(pods/exec).
author: The rolecall maintainers
options:
  namespace:
    description: The namespace of the pod.
    type: str
    required: true
  pod:
    description: The pod whose server follows the source.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Measure the lag
  rolecall.ops.redis_import_info:
    namespace: shop
    pod: queue-redis-0
"""

RETURN = r"""
error:
  description: Why the source gave no answer. Otherwise null.
  returned: success
  type: str
missed_commands:
  description: How many of the source's commands the server could not run. Its copy is then wrong.
  returned: success
  type: int
lacks_database:
  description: The highest database in which the source has keys, if the server lacks it. Otherwise null.
  returned: if the source has answered
  type: int
lag_bytes:
  description: What the server still lacked, a moment later, of what the source had. Null if it has no copy.
  returned: if the source has answered
  type: int
is_cluster:
  description: Whether the source is a node of a Redis Cluster, and so has only some of the keys.
  returned: if the source has answered
  type: bool
server:
  description: The engine and version of the source.
  returned: if the source has answered
  type: str
"""

import re
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.kube.pod_network import execute
from ..module_utils.redis.client import parse_info

SEPARATOR = "=== ours ==="
SCRIPT = rf"""
ours() {{
    REDISCLI_AUTH=$(cat /run/rolecall/operator-password) \
        timeout 2 "$ENGINE-cli" ${{CLI_OPTIONS:-}} --user rolecall-operator "$@"
}}
setting() {{ ours config get "$1" | tail -n +2; }}
address=$(setting replicaof) user=$(setting masteruser) password=$(setting masterauth)
(
    [ -z "$password" ] || export REDISCLI_AUTH="$password"
    timeout 2 "$ENGINE-cli" -h "${{address% *}}" -p "${{address#* }}" ${{user:+--user "$user"}} info 2>&1
)
sleep 0.1
echo '{SEPARATOR}'
ours info replication stats
echo "databases:$(setting databases)"
"""


def measure(output: str) -> dict[str, Any]:
    said, _, own = output.partition(SEPARATOR)
    source, ours = parse_info(said), parse_info(own)
    missed = {"missed_commands": int(ours.get("unexpected_error_replies", 0))}
    if not (source.get("master_repl_offset", "").isdigit() and "master_replid" in source):
        return missed | {"error": next(iter(said.strip().splitlines()), "it does not answer")[:200].rstrip(".")}
    has_copy = source["master_replid"] == ours.get("master_replid")
    engine = "valkey" if "valkey_version" in source else "redis"
    last = max((int(name[2:]) for name in source if re.fullmatch(r"db\d+", name)), default=0)
    return missed | {
        "error": None,
        "lacks_database": last if last >= int(ours.get("databases") or 16) else None,
        "lag_bytes": max(0, int(source["master_repl_offset"]) - int(ours["master_repl_offset"])) if has_copy else None,
        "is_cluster": source.get("cluster_enabled") == "1",
        "server": f"{engine} {source.get(f'{engine}_version')}",
    }


def main() -> None:
    text = {"type": "str", "required": True}
    module = AnsibleModule({"namespace": text, "pod": text}, supports_check_mode=True)
    try:
        output = execute(module.params["namespace"], module.params["pod"], "server", ["sh", "-c", SCRIPT], timeout=15)
    except OSError as error:
        module.fail_json(msg=f"{module.params['pod']}: {error}")
    module.exit_json(changed=False, **measure(output))


if __name__ == "__main__":
    main()

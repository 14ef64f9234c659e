"""Change the settings of running servers."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_config
short_description: Apply settings without a restart
description:
  - Runs C(CONFIG SET) for each setting that differs. A setting that needs a restart does not fail the module, but is
    returned in RV(fixed).
  - The TLS files are set together. If they have not reached the pod yet, the server keeps its current ones.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description: The nodes, each with C(pod), C(ip), C(id) and the mapping C(settings).
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Apply settings without a restart
  rolecall.ops.redis_config:
    namespace: shop
    password: "{{ password }}"
    nodes:
      - {pod: cache-shard-0-0, ip: 10.244.1.5, id: "{{ id }}", settings: {timeout: "60"}}
"""

RETURN = r"""
applied:
  description: The names of the settings that changed on at least one node.
  returned: success
  type: list
fixed:
  description: The names of the settings that only a restart can change.
  returned: success
  type: list
lagging:
  description: The pods that could not load the TLS files.
  returned: success
  type: list
"""

from ..module_utils.redis.client import NodeError, RedisSession, node_module, on_each_node

OUTCOMES = {"immutable config": "fixed", "Unable to update TLS configuration": "lagging"}


def configure(session: RedisSession, check_mode: bool) -> dict[str, str]:
    """Apply the settings that differ. Return the outcome for each: `applied`, `fixed` or `lagging`."""
    session.verify()
    wanted = {name: str(value) for name, value in session.node["settings"].items()}
    actual = session.settings(list(wanted))
    differing = [name for name in wanted if actual.get(name) != wanted[name]]
    tls = [name for name in differing if name.startswith("tls-")]
    outcomes = dict.fromkeys(differing, "applied")
    for group in [] if check_mode else filter(None, [tls, *([name] for name in differing if name not in tls)]):
        try:
            session.call("CONFIG", "SET", *(part for name in group for part in (name, wanted[name])))
        except NodeError as error:
            if not (outcome := next((outcome for text, outcome in OUTCOMES.items() if text in str(error)), None)):
                raise
            outcomes |= dict.fromkeys(group, outcome)
    return outcomes


def main() -> None:
    module = node_module()
    results = on_each_node(module, lambda session: configure(session, module.check_mode), "settings")

    def named(outcome: str) -> list[str]:
        return sorted({name for result in results.values() for name in result if result[name] == outcome})

    lagging = [pod for pod, result in results.items() if "lagging" in result.values()]
    module.exit_json(changed=bool(named("applied")), applied=named("applied"), fixed=named("fixed"), lagging=lagging)


if __name__ == "__main__":
    main()

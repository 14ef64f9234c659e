"""Let the cluster take writes again."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_disarm_nospace
short_description: Disarm the NOSPACE alarms
description:
  - Each member's alarm is disarmed by its ID. A CORRUPT alarm is never touched.
author: The rolecall maintainers
extends_documentation_fragment: [rolecall.ops.etcd, rolecall.ops.etcd.via]
"""

EXAMPLES = r"""
- name: Disarm the NOSPACE alarms
  rolecall.ops.etcd_disarm_nospace:
    namespace: shop
    via: "{{ leader }}"
"""

RETURN = r"""
deferred:
  description: Why etcd cannot do it yet.
  returned: when it should be tried again
  type: str
"""

from ..module_utils.etcd.client import acting_module, open_session


def main() -> None:
    module = acting_module()
    with open_session(module) as session:
        raised = session.call("maintenance/alarm", action="GET").get("alarms", [])
        alarms = [alarm for alarm in raised if alarm["alarm"] == "NOSPACE"]
        for alarm in [] if module.check_mode else alarms:
            session.call("maintenance/alarm", action="DEACTIVATE", **alarm)
    module.exit_json(changed=bool(alarms))


if __name__ == "__main__":
    main()

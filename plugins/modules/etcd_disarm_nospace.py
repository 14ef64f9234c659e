"""Disarm the NOSPACE alarms, so that the cluster accepts writes again."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_disarm_nospace
short_description: Disarm the NOSPACE alarms
description:
  - Disarms the NOSPACE alarm of every member that has one. A CORRUPT alarm is never touched.
extends_documentation_fragment: [rolecall.ops.etcd, rolecall.ops.etcd.via]
"""

EXAMPLES = r"""
- name: Disarm the NOSPACE alarms
  rolecall.ops.etcd_disarm_nospace:
    namespace: shop
    via: "{{ leader }}"
"""

from ..module_utils.etcd.client import etcd_module_with_via, open_session


def main() -> None:
    module = etcd_module_with_via()
    with open_session(module) as session:
        raised = session.call("maintenance/alarm", action="GET").get("alarms", [])
        alarms = [alarm for alarm in raised if alarm["alarm"] == "NOSPACE"]
        for alarm in [] if module.check_mode else alarms:
            session.call("maintenance/alarm", action="DEACTIVATE", **alarm)
    module.exit_json(changed=bool(alarms))


if __name__ == "__main__":
    main()

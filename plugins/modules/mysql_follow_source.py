"""Make the read-only primary of a MySQLCluster a replica of an outside server."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_follow_source
short_description: Follow the source of an import
description:
  - The primary never acknowledges the source's commits, since the source would then count on a copy that its own
    failover knows nothing of.
  - It is refused unless the record says that the cluster is importing, and has copied the source.
author: The rolecall maintainers
extends_documentation_fragment: [rolecall.ops.mysql, rolecall.ops.mysql.source]
options:
  pod:
    description: The pod of the primary.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Follow the source of an import
  rolecall.ops.mysql_follow_source:
    namespace: shop
    password: "{{ password }}"
    pod: shop-mysql-0-0
    source: {host: old-mysql, username: mover, password: "{{ source_password }}"}
"""

RETURN = r"""
deferred:
  description: Why that is not possible yet.
  returned: when it is not safe now
  type: str
"""

from ..module_utils.mysql import actions, guards, outside
from ..module_utils.mysql.client import ACCESS_DENIED, Session, mysql_module, open_session
from ..module_utils.mysql.cloning import Donor
from ..module_utils.mysql.server_info import IMPORT_CHANNEL, source
from ..module_utils.mysql.survey import named, survey_of
from ..module_utils.refusals import Refusal, stop_if_refused
from ..module_utils.waiting import wait_until

WAIT_SECONDS = 2


def _follow(session: Session, donor: Donor) -> None:
    actions.stop_import(session)
    session.rows("SET GLOBAL rpl_semi_sync_replica_enabled = OFF, GLOBAL rpl_semi_sync_source_enabled = OFF")
    link = session.node["import"]
    # A change deletes the relay log, which may have the last of what a source that is gone has sent.
    if not link or (link["host"], link["port"]) != donor[:2] or link["receive_errno"] in (ACCESS_DENIED, 2026):
        actions.forget_import(session)
        session.rows(f"{actions.CHANGE_SOURCE}, SOURCE_AUTO_POSITION = 1 FOR CHANNEL %s", *donor, IMPORT_CHANNEL)
    session.rows("START REPLICA FOR CHANNEL %s", IMPORT_CHANNEL)

    def has_result() -> bool:
        now = source(session, channel=IMPORT_CHANNEL) or {}
        return bool(now["receive_errno"] or now["apply_errno"] or now["silent_seconds"] is not None)

    wait_until(has_result, WAIT_SECONDS)


def main() -> None:
    module = mysql_module(pod={"type": "str", "required": True}, source=outside.SOURCE_OPTION)
    pod = module.params["pod"]
    with survey_of(module, pod) as survey:
        group = survey.ask([pod])
    stop_if_refused(module, guards.refuse_import(group, pod))
    if not module.check_mode:
        with open_session(module, named(group, pod), 3 * module.params["timeout"]) as session:
            if not actions.wait_for(session, actions.stop_receiver(session), WAIT_SECONDS):
                stop_if_refused(module, Refusal(f"{pod} is still applying what it has received"))
            actions.forget_source(session)
            _follow(session, outside.donor(module.params["source"]))
    module.exit_json(changed=True)


if __name__ == "__main__":
    main()

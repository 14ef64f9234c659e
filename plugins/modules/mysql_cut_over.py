"""Stop following the source of an import, once the primary has all its commits."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_cut_over
short_description: End an import without losing a commit
description:
  - The source must answer, have exactly the primary's transactions, and be C(super_read_only) or commit nothing for
    five seconds. Otherwise the primary goes on following it.
  - The primary stays read-only until M(rolecall.ops.mysql_open).
author: The rolecall maintainers
extends_documentation_fragment: [rolecall.ops.mysql, rolecall.ops.mysql.source]
options:
  pod:
    description: The pod of the primary.
    type: str
    required: true
  accept_loss:
    description: Whether a person has chosen the copy as it is. The source is then not asked.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: End an import
  rolecall.ops.mysql_cut_over:
    namespace: shop
    password: "{{ password }}"
    pod: shop-mysql-0-0
    source: {host: old-mysql, username: mover, password: "{{ source_password }}"}
"""

RETURN = r"""
floor:
  description: The GTID set that the primary has. The record must demand it of any successor.
  returned: when the import has ended
  type: str
problem:
  description: Why the source cannot confirm that the copy is complete.
  returned: when a person may have to step in
  type: str
deferred:
  description: Why that is not possible yet.
  returned: when it is not safe now
  type: str
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from ..module_utils.mysql import actions, guards, outside
from ..module_utils.mysql.client import Session, mysql_module, open_session
from ..module_utils.mysql.gtids import Gtids
from ..module_utils.mysql.server_info import executed
from ..module_utils.mysql.survey import named, survey_of
from ..module_utils.refusals import Refusal, stop_if_refused

QUIET_SECONDS = 5
APPLY_SECONDS = 2


def refuse_cut_over(session: Session, ask: Callable[[], dict[str, Any]]) -> Refusal | None:
    has = Gtids.parse(ask()["gtid_executed"])
    if not actions.wait_for(session, has, APPLY_SECONDS):
        return Refusal("the primary still lacks some of the source's transactions")
    deadline = time.monotonic() + QUIET_SECONDS
    while True:
        is_last, found = time.monotonic() >= deadline, ask()
        if Gtids.parse(found["gtid_executed"]) != has:
            return Refusal("the source still takes writes: stop its clients, or set super_read_only there")
        if is_last or found["super_read_only"] == "ON":
            break
        time.sleep(1)
    if Gtids.parse(executed(session)) - has:
        raise outside.SourceError("it lacks transactions that were copied, so it may be another server")
    return None


def main() -> None:
    flag = {"type": "bool", "default": False}
    module = mysql_module(pod={"type": "str", "required": True}, source=outside.SOURCE_OPTION, accept_loss=flag)
    pod, accept_loss = module.params["pod"], module.params["accept_loss"]
    with survey_of(module, pod) as survey:
        group = survey.ask([pod])
    stop_if_refused(module, guards.refuse_import(group, pod, copied=not accept_loss))
    if module.check_mode:  # It runs no command in a pod.
        module.exit_json(changed=True)
    with open_session(module, named(group, pod), 3 * module.params["timeout"]) as session:
        ask = partial(outside.ask, module.params["namespace"], pod, outside.donor(module.params["source"]))
        try:
            stop_if_refused(module, None if accept_loss else refuse_cut_over(session, ask))
        except outside.SourceError as error:
            module.exit_json(changed=False, problem=str(error))
        except OSError as error:
            module.fail_json(msg=f"{pod}: {error}")
        link = session.node["import"]
        if link and link["applying"] and not actions.wait_for(session, Gtids.parse(link["received"]), APPLY_SECONDS):
            stop_if_refused(module, Refusal(f"{pod} is still applying what it has received"))
        actions.stop_import(session)
        module.exit_json(changed=True, floor=executed(session))


if __name__ == "__main__":
    main()

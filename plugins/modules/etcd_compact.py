"""Drop the history of all keys."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_compact
short_description: Compact the history
description:
  - The task ends when O(via) has freed the space inside its file. A watch from an older revision must start anew.
author: The rolecall maintainers
extends_documentation_fragment: [rolecall.ops.etcd, rolecall.ops.etcd.via]
options:
  revision:
    description: The oldest revision to keep.
    type: int
    required: true
  seconds:
    description: How long it may take.
    type: float
    default: 300
"""

EXAMPLES = r"""
- name: Compact the history
  rolecall.ops.etcd_compact:
    namespace: shop
    via: "{{ leader }}"
    revision: "{{ leader.revision }}"
"""

RETURN = r"""
deferred:
  description: Why etcd cannot do it yet.
  returned: when it should be tried again
  type: str
"""

from ..module_utils.etcd.client import MemberError, Session, acting_module, open_session


def has_history_before(session: Session, revision: int) -> bool:
    try:
        session.call("kv/range", key="AA==", count_only=True, revision=str(revision - 1))
    except MemberError as error:
        if "has been compacted" not in str(error):
            raise
        return False
    return revision > 1


def main() -> None:
    module = acting_module(revision={"type": "int", "required": True}, seconds={"type": "float", "default": 300})
    with open_session(module) as session:
        needed = has_history_before(session, module.params["revision"])
        if needed and not module.check_mode:
            session.wait_up_to(module.params["seconds"])
            session.call("kv/compaction", revision=str(module.params["revision"]), physical=True)
    module.exit_json(changed=needed)


if __name__ == "__main__":
    main()

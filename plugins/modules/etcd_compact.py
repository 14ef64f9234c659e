"""Compact the key history up to a revision."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_compact
short_description: Compact the history
description:
  - Waits until O(via) has freed the space inside its database file. Watches from older revisions must restart.
extends_documentation_fragment: [rolecall.ops.etcd, rolecall.ops.etcd.via]
options:
  revision:
    description: The oldest revision to keep.
    type: int
    required: true
  seconds:
    description: How long to wait for the operation to finish.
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

from ..module_utils.etcd.client import MemberError, Session, etcd_module_with_via, open_session


def has_history_before(session: Session, revision: int) -> bool:
    try:
        session.call("kv/range", key="AA==", count_only=True, revision=str(revision - 1))
    except MemberError as error:
        if "has been compacted" not in str(error):
            raise
        return False
    return revision > 1


def main() -> None:
    module = etcd_module_with_via(revision={"type": "int", "required": True}, seconds={"type": "float", "default": 300})
    with open_session(module) as session:
        needed = has_history_before(session, module.params["revision"])
        if needed and not module.check_mode:
            session.set_timeout(module.params["seconds"])
            session.call("kv/compaction", revision=str(module.params["revision"]), physical=True)
    module.exit_json(changed=needed)


if __name__ == "__main__":
    main()

"""How a module declines an action that would cost a quorum or the last copy of some data."""

from __future__ import annotations

from typing import NamedTuple

from ansible.module_utils.basic import AnsibleModule


class Refusal(NamedTuple):
    """`why` is a sentence without its full stop. A `permanent` refusal is one that waiting cannot cure."""

    why: str
    permanent: bool = False


def stop_if_refused(module: AnsibleModule, refusal: Refusal | None) -> None:
    """Ends the module with `deferred`, or fails it if the refusal is permanent. Call it before changing anything."""
    if refusal and refusal.permanent:
        module.fail_json(msg=refusal.why, changed=False)
    if refusal:
        module.exit_json(changed=False, deferred=refusal.why)

"""The variables that a run receives from its resource."""

import os
import re
from typing import Any

from rolecall import snake_case
from rolecall.engine import unsafe_text
from rolecall.engine.job import RESOURCE
from rolecall.kube.objects import Object
from rolecall.watches.schema import Watch

# These choose where, how and as whom Ansible runs a task, so whoever may write a resource must not set them.
_STEERS_ANSIBLE = re.compile(r"_*ansible_|inventory_hostname|(hostvars|groups|vars|omit)$", re.IGNORECASE)


def may_come_from_a_spec(name: str) -> bool:
    return not _STEERS_ANSIBLE.match(name) and name not in (
        "cr",
        "rolecall_turn",
        "rolecall_hooks",
        "rolecall_sets_owners",
    )


def refusal(watch: Watch, resource: Object) -> str | None:
    """Why the resource cannot be given to the role as text, if there is a reason."""
    if watch.core.series > (2, 18) or not watch.mark_unsafe:
        return None
    path = next(unsafe_text.keys_beyond_marks(resource), None)
    return path and f"{path}: ansible-core 2.18 cannot keep this key as text. Rename it."


def from_resource(watch: Watch, resource: Object) -> dict[str, Any]:
    """Operator SDK's variables, and `cr`. Later entries outrank earlier ones."""
    spec = resource.get("spec")
    spec = spec if isinstance(spec, dict) else {}
    parameters = snake_case.rename_keys(spec, watch.keep_keys) if watch.snake_case_parameters else spec
    parameters = parameters if watch.spec_variables else {}
    metadata = resource["metadata"]
    # An extra var would hide a `cr` of the role's own. The inventory gives it to Operator SDK's roles instead.
    own_name = "cr" if watch.native or "ANSIBLE_INVENTORY" in os.environ else RESOURCE
    whole = re.sub(r"[.-]", "_", f"_{watch.group}_{watch.kind.lower()}")
    return {
        **{name: value for name, value in parameters.items() if not _STEERS_ANSIBLE.match(name)},
        "ansible_operator_meta": {"name": metadata["name"], "namespace": metadata.get("namespace", "")},
        whole: {"spec": {}} | resource,
        f"{whole}_spec": spec,
        own_name: resource,
    }

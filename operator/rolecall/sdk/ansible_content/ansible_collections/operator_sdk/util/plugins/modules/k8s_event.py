"""Creates an Event. If one with this name and reason exists, increments its count."""

import contextlib
import datetime
from typing import Any

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.kubernetes.core.plugins.module_utils.args_common import AUTH_ARG_SPEC
from ansible_collections.kubernetes.core.plugins.module_utils.k8s.client import get_api_client
from ansible_collections.kubernetes.core.plugins.module_utils.k8s.core import AnsibleK8SModule
from kubernetes.dynamic.exceptions import DynamicApiError, NotFoundError, ResourceNotFoundError

_REQUIRED = {"required": True}
_OPTIONS = {
    **dict.fromkeys(("name", "namespace", "reason", "message"), _REQUIRED),
    "type": {"choices": ["Normal", "Warning"]},
    "reportingComponent": {},
    "appendTimestamp": {"type": "bool"},
    "source": {"type": "dict", "options": {"component": _REQUIRED}},
    "involvedObject": {
        "type": "dict",
        "options": dict.fromkeys(("apiVersion", "kind", "name", "namespace"), _REQUIRED),
    },
    # Accepted but ignored, as in Operator SDK.
    "state": {"choices": ["present", "absent"]},
    "merge_type": {"type": "list", "elements": "str"},
}


def involved_object(client: Any, named: dict[str, str] | None, namespace: str) -> dict[str, str]:
    """The object reference, with the UID that `kubectl describe` needs to find the Event."""
    if named:
        with contextlib.suppress(NotFoundError, ResourceNotFoundError):
            kind = client.resource(named["kind"], named["apiVersion"])
            found = kind.get(name=named["name"], namespace=named["namespace"]).metadata
            return named | {"uid": found.uid, "resourceVersion": found.resourceVersion}
    return named or {"namespace": namespace}


def post(client: Any, params: dict[str, Any]) -> Any:
    events, now = client.resource("Event", "v1"), datetime.datetime.now(datetime.UTC)
    name = params["name"] + (f".{now:%Y%m%d%H%M%S%f}" if params["appendTimestamp"] else "")
    identity, time = {"name": name, "namespace": params["namespace"]}, f"{now:%Y-%m-%dT%H:%M:%SZ}"
    event = {field: params[field] for field in ("reason", "message", "type", "source", "reportingComponent")}
    event |= {
        "metadata": identity,
        "involvedObject": involved_object(client, params["involvedObject"], params["namespace"]),
    }
    event |= {"count": 1, "firstTimestamp": time, "lastTimestamp": time}
    try:
        existing = None if params["appendTimestamp"] else events.get(**identity)
    except NotFoundError:
        existing = None
    if not existing:
        return events.create(body=event, namespace=params["namespace"])
    if existing.reason == params["reason"]:
        event |= {"count": (existing.count or 1) + 1, "firstTimestamp": existing.firstTimestamp}
    return events.patch(body=event, content_type="application/merge-patch+json", **identity)


def main() -> None:
    module = AnsibleK8SModule(module_class=AnsibleModule, argument_spec={**AUTH_ARG_SPEC, **_OPTIONS})
    try:
        module.exit_json(changed=True, result=post(get_api_client(module), module.params).to_dict())
    except DynamicApiError as error:
        module.fail_json(msg=f"Cannot post the Event {module.params['name']}: {error.summary()}")


if __name__ == "__main__":
    main()

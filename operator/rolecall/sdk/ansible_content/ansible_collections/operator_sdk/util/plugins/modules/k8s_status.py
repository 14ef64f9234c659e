"""Merges fields and conditions into an object's status, or replaces it."""

from typing import Any

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.kubernetes.core.plugins.module_utils.args_common import AUTH_ARG_SPEC
from ansible_collections.kubernetes.core.plugins.module_utils.k8s.client import get_api_client
from ansible_collections.kubernetes.core.plugins.module_utils.k8s.core import AnsibleK8SModule
from kubernetes.dynamic.exceptions import ConflictError, DynamicApiError, ResourceNotFoundError

Object = dict[str, Any]

_CONDITION = {
    "type": {"required": True},
    "status": {"required": True, "type": "raw"},
    **{name: {} for name in ("reason", "message", "lastHeartbeatTime", "lastTransitionTime")},
}
_OPTIONS = {
    "api_version": {"default": "v1", "aliases": ["api", "version"]},
    "kind": {"required": True},
    "name": {"required": True},
    "namespace": {},
    "status": {"type": "dict"},
    "conditions": {"type": "list", "elements": "dict", "options": _CONDITION},
    "replace": {"type": "bool", "default": False, "aliases": ["force"]},
    "replace_lists": {"type": "bool", "default": False},
}
_ATTEMPTS = 5


def wanted_status(module: AnsibleK8SModule) -> Object:
    status, conditions = dict(module.params["status"] or {}), []
    for given in module.params["conditions"] or []:
        condition = {name: value for name, value in given.items() if value is not None}
        conditions.append(condition | {"status": str(condition["status"])})
        if conditions[-1]["status"] not in ("True", "False", "Unknown"):
            module.fail_json(msg=f"conditions: the status of {condition['type']} must be True, False or Unknown")
    if conditions and status.get("conditions"):
        module.fail_json(msg="Give conditions either in `conditions` or in `status`, not in both")
    return status | ({"conditions": conditions} if conditions else {})


def merge_conditions(wanted: Object, stored: Object) -> Object:
    """Merges the wanted conditions into the stored ones. An unchanged condition keeps its lastTransitionTime."""
    if not wanted.get("conditions"):
        return wanted
    by_type = {condition.get("type"): condition for condition in stored.get("conditions") or []}
    for condition in wanted["conditions"]:
        old = by_type.get(condition["type"], {})
        if any(old.get(name) != value for name, value in condition.items() if name != "lastTransitionTime"):
            by_type[condition["type"]] = condition
    return wanted | {"conditions": list(by_type.values())}


def is_contained(wanted: Any, stored: Any, exact_lists: bool) -> bool:
    if isinstance(wanted, dict) and isinstance(stored, dict):
        return all(is_contained(value, stored.get(name), exact_lists) for name, value in wanted.items())
    if isinstance(wanted, list) and isinstance(stored, list) and not exact_lists:
        return all(item in stored for item in wanted)
    return bool(wanted == stored)


def write(module: AnsibleK8SModule, resource: Any, wanted: Object) -> tuple[bool, Object]:
    identity = {"name": module.params["name"], "namespace": module.params["namespace"]}
    current = resource.get(**identity).to_dict()
    stored, replace = current.get("status") or {}, module.params["replace"]
    wanted = wanted if replace else merge_conditions(wanted, stored)
    if wanted == stored or (not replace and is_contained(wanted, stored, module.params["replace_lists"])):
        return False, current
    if module.check_mode:
        return True, current
    if replace:
        return True, resource.status.replace(body=current | {"status": wanted}, **identity).to_dict()
    patch = {"metadata": {"resourceVersion": current["metadata"]["resourceVersion"]}, "status": wanted}
    return True, resource.status.patch(body=patch, content_type="application/merge-patch+json", **identity).to_dict()


def main() -> None:
    module = AnsibleK8SModule(
        module_class=AnsibleModule, argument_spec={**AUTH_ARG_SPEC, **_OPTIONS}, supports_check_mode=True
    )
    wanted, kind = wanted_status(module), module.params["kind"]
    try:
        resource = get_api_client(module).resource(kind, module.params["api_version"])
        if "status" not in resource.subresources:
            module.fail_json(msg=f"{kind} has no status subresource: add `subresources: {{status: {{}}}}` to its CRD")
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                changed, result = write(module, resource, wanted)
                module.exit_json(changed=changed, result=result)
            except ConflictError:
                if attempt == _ATTEMPTS:
                    raise
    except ResourceNotFoundError:
        module.fail_json(msg=f"The cluster does not know {kind} in {module.params['api_version']}")
    except DynamicApiError as error:
        module.fail_json(msg=f"Cannot write the status of {kind} {module.params['name']}: {error.summary()}")


if __name__ == "__main__":
    main()

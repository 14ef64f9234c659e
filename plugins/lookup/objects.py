"""Several reads of the Kubernetes API in one expression."""

from __future__ import annotations

DOCUMENTATION = r"""
name: objects
short_description: Read several Kubernetes objects or lists
description:
  - Returns a list for each term, as the lookup C(kubernetes.core.k8s) would, and fails if any read fails.
  - Use it instead of a Jinja loop that collects lookups with C(extend). In such a loop Ansible drops the error of a
    failed read, so the object seems not to exist.
author: The rolecall maintainers
options:
  _terms:
    description: Each is a name, or the selecting arguments of C(kubernetes.core.k8s). Keyword arguments apply to all.
    type: list
    elements: raw
  any_kind:
    description: Return an empty list, instead of failing, for a kind that the cluster does not know.
    type: bool
    default: false
  managed_fields:
    description: Whether to keep C(metadata.managedFields). That is half of a pod, and Ansible copies each value often.
    type: bool
    default: true
"""

EXAMPLES = r"""
- name: Read two Secrets
  ansible.builtin.set_fact:
    found: "{{ query('rolecall.ops.objects', 'one', 'two', kind='Secret', namespace='shop') | flatten(1) }}"
"""

RETURN = r"""
_list:
  description: For each term, the objects that were found.
  type: list
  elements: list
"""

from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.lookup import LookupBase
from ansible_collections.kubernetes.core.plugins.module_utils.k8s.client import get_api_client
from kubernetes.dynamic.exceptions import DynamicApiError, NotFoundError, ResourceNotFoundError


class LookupModule(LookupBase):
    def run(
        self,
        terms: list[Any],
        variables: Any = None,
        any_kind: bool = False,
        managed_fields: bool = True,
        **common: Any,
    ) -> list[list[Any]]:
        asked = [common | ({"resource_name": term} if isinstance(term, str) else dict(term)) for term in terms]
        found = [read(arguments, any_kind) for arguments in asked]
        for item in (item for items in found for item in items if not managed_fields):
            item["metadata"].pop("managedFields", None)
        return found


def read(arguments: dict[str, Any], any_kind: bool) -> list[Any]:
    """Takes the reply as parsed. By default the client makes an object of each mapping, only to convert it back."""
    query = {name: arguments.get(name) for name in ("namespace", "label_selector", "field_selector")}
    try:
        client = get_api_client(**arguments)
        resource = client.resource(arguments["kind"], arguments.get("api_version", "v1"))
        reply = client.get(resource, name=arguments.get("resource_name"), serializer=lambda _, data: data, **query)
    except NotFoundError:
        return []
    except DynamicApiError as error:
        raise AnsibleError(error.summary()) from None
    except ResourceNotFoundError:
        if any_kind:
            return []
        raise
    if arguments.get("resource_name"):
        return [reply]
    type_fields = {"apiVersion": reply["apiVersion"], "kind": reply["kind"].removesuffix("List")}
    return [type_fields | item for item in reply["items"] or []]

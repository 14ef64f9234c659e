"""Reads the stores that a kind of backup or restore can name."""

from __future__ import annotations

DOCUMENTATION = r"""
name: stores
short_description: Read the stores that a backup or a restore can name
description:
  - Lists the stores of every kind that has the same backup driver as the term. A kind that is not installed has none.
  - If two of them have one name, the one that is refused with C(NameTaken) comes last.
author: The rolecall maintainers
options:
  _terms:
    description: The kind of a store, or of its backups or restores.
    type: list
    elements: str
    required: true
  namespace:
    description: The namespace of the stores.
    type: str
    required: true
  name:
    description: Read only the stores of this name.
    type: str
"""

EXAMPLES = r"""
- name: Read the store of this backup
  ansible.builtin.set_fact:
    found: "{{ query('rolecall.ops.stores', cr.kind, namespace=cr.metadata.namespace, name=cr.spec.cluster) | first }}"
"""

RETURN = r"""
_list:
  description: The stores.
  type: list
  elements: dict
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..module_utils.kube.pods import condition
from .backup_driver import ROLES, find
from .objects import read


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **options: Any) -> list[dict[str, Any]]:
        where = {"namespace": options["namespace"], "resource_name": options.get("name")}
        stores = [
            store
            for term in terms
            for kind in find(str(term), ROLES)["labels"]
            for store in read(where | {"api_version": "rolecall.dev/v1alpha1", "kind": kind}, any_kind=True)
        ]
        return sorted(stores, key=lambda store: condition(store, "Ready").get("reason") == "NameTaken")

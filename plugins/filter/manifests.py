"""Parses the manifests that a template has rendered."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import yaml

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def from_manifests(text: str) -> list[Object]:
    """Returns the documents of a YAML text, like `from_yaml_all`, but as plain data.

    Ansible's filter tags each value with its line, which makes the parsing and every later filter several times slower.

    Args:
        text: What a template has rendered.
    """
    return [plain(document) for document in yaml.load_all(text.encode(), _Loader)]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"from_manifests": from_manifests}

"""Validates the checks of a report, and hands them to the operator.

They go through its API proxy and not into the task's result, because their arguments hold passwords, and results are
printed and written to files.
"""

from __future__ import annotations

import base64
import http.client
import json
import os
import ssl
import urllib.parse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins import loader
from ansible.utils.collection_loader import AnsibleCollectionConfig

from rolecall.config import durations
from rolecall.engine.checks.check import KUBECONFIG, PATH, Module, value_at

_OPTIONS = {
    "name": {"type": "str"},
    "module": {"type": "str", "required": True},
    "args": {"type": "raw", "default": {}},
    "returned": {"type": "raw", "required": True},
    "compare": {"type": "list", "elements": "str"},
    "check_mode": {"type": "bool", "default": True},
    "every": {"type": "str", "default": "5s"},
    "timeout": {"type": "str", "default": "10s"},
}
_SHORTEST_SECONDS = 0.1
_NEEDS_REAL_MODE = (
    "ansible.builtin.command",
    "ansible.builtin.uri",
    "ansible.builtin.wait_for",
    "kubernetes.core.k8s_exec",
)
# Ansible adds these to a result, so a module's own answer lacks them.
_NOT_FROM_THE_MODULE = (
    "ansible_loop_var", "attempts", "changed_when_result", "deprecations", "exception", "failed", "failed_when_result",
    "failed_when_suppressed_exception", "invocation", "item", "stderr_lines", "stdout_lines", "warnings",
)  # fmt: skip
_COMPARED_ONLY_IF_NAMED = ("ansible_facts", "changed", "date", "delta", "elapsed", "end", "start")


def validated(entry: object, collections: list[str] | None, environment: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of rolecall's Check. No message quotes an argument or a result."""
    if not isinstance(entry, Mapping):
        raise AnsibleActionFail("checks: write a list of mappings, each with module, args and returned")
    result = ArgumentSpecValidator(_OPTIONS).validate(entry)
    if result.error_messages:
        raise AnsibleActionFail(f"checks: {result.error_messages[0]}")
    given = result.validated_parameters
    module = _module(given["module"], collections)
    name = given["name"] or given["module"]
    for option in ("args", "returned"):
        if not isinstance(given[option], Mapping):
            raise AnsibleActionFail(f"checks: {option} of {name} must be a mapping, as the module takes or returns it")
    if given["check_mode"] and module.name in _NEEDS_REAL_MODE:
        raise AnsibleActionFail(
            f"checks: {name} would do nothing in check mode. If the call only reads, set check_mode: false on the check"
        )
    args = dict(given["args"])
    if module.name == "ansible.builtin.command" and "cmd" in args:  # Ansible's parser renames it for a task
        args["_raw_params"] = args.pop("cmd")
    return {
        "name": name,
        "module": module,
        "args": args,
        "environment": {key: str(value) for key, value in environment.items()},
        "expected": _expected(name, given["returned"], given["compare"]),
        "check_mode": given["check_mode"],
        "every": _seconds(name, "every", given["every"]),
        "timeout": _seconds(name, "timeout", given["timeout"]),
    }


def hand_over(checks: list[dict[str, Any]]) -> None:
    """Does nothing outside the operator, as under plain ansible-playbook."""
    names = [check["name"] for check in checks]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise AnsibleActionFail(f"checks: two are named {twice}. Give each its own name")
    if not (file := os.environ.get(KUBECONFIG)):
        return
    kubeconfig = json.loads(Path(file).read_text())
    cluster, token = kubeconfig["clusters"][0]["cluster"], kubeconfig["users"][0]["user"]["token"]
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
    proxy = http.client.HTTPSConnection(urllib.parse.urlsplit(cluster["server"]).netloc, context=context)
    try:
        proxy.request("POST", PATH, json.dumps(checks, default=str), {"Authorization": f"Bearer {token}"})
        reply = proxy.getresponse()
        if reply.status != 200:
            text = reply.read().decode()
            raise AnsibleActionFail(f"checks: {json.loads(text)['message'] if text.startswith('{') else text}")
    finally:
        proxy.close()


def _module(name: str, collections: list[str] | None) -> Module:
    found = loader.module_loader.find_plugin_with_context(name, ".py", collection_list=collections)
    if not (found.resolved and found.plugin_resolved_path):
        raise AnsibleActionFail(f"checks: there is no Python module {name}. Write a name such as ansible.builtin.uri")
    is_builtin_action = found.resolved_fqcn.startswith("ansible.builtin.") and loader.action_loader.has_plugin(
        found.resolved_fqcn
    )
    has_code = b"module_utils" in Path(found.plugin_resolved_path).read_bytes()
    if not has_code or (is_builtin_action and found.resolved_fqcn not in _NEEDS_REAL_MODE):
        raise AnsibleActionFail(
            f"checks: {name} needs a playbook around it. Call a module that does its own work, such as "
            "ansible.builtin.command"
        )
    folders = [each for each in AnsibleCollectionConfig.collection_paths if Path(each, "ansible_collections").is_dir()]
    module_utils = [each for each in loader.module_utils_loader.print_paths().split(os.pathsep) if Path(each).is_dir()]
    return Module(found.resolved_fqcn, found.plugin_resolved_path, tuple(folders), tuple(module_utils))


def _expected(name: str, returned: Mapping[str, Any], compare: list[str] | None) -> dict[str, Any]:
    if returned.get("skipped") or "censored" in returned:
        raise AnsibleActionFail(f"checks: the task behind returned of {name} was skipped. Skip this task too")
    if isinstance(results := returned.get("results"), list) and any(
        "ansible_loop_var" in str(each) for each in results
    ):
        raise AnsibleActionFail(f"checks: returned of {name} is from a loop. Leave a check for each of its results")
    if compare is None:
        ignored = (*_NOT_FROM_THE_MODULE, *_COMPARED_ONLY_IF_NAMED)
        compare = [key for key in returned if key not in ignored and not key.startswith("_")]
    if not compare:
        raise AnsibleActionFail(
            f"checks: {name} has nothing to compare. Set returned to the module's registered result"
        )
    expected = {}
    for path in compare:
        if path.partition(".")[0] in _NOT_FROM_THE_MODULE:
            raise AnsibleActionFail(
                f"checks: compare of {name} names {path}, which Ansible adds. Name the module's own"
            )
        try:
            expected[path] = value_at(returned, path)
        except LookupError as error:
            keys = ", ".join(key for key in error.args if key not in _NOT_FROM_THE_MODULE) or "nothing below it"
            raise AnsibleActionFail(f"checks: compare of {name} names {path}, but returned has only: {keys}") from None
    return expected


def _seconds(name: str, option: str, text: str) -> float:
    try:
        if (seconds := durations.parse(text)) >= _SHORTEST_SECONDS:
            return seconds
    except ValueError:
        pass
    raise AnsibleActionFail(f"checks: {option} of {name} must be a time of 100ms or more, such as 5s, not {text}")

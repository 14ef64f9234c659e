"""Runs a module in the task's process.

Why: stock Ansible zips the module with all its imports, and starts two shells and an interpreter to run it, which
then imports the Kubernetes client anew. That is most of a run.

Guard: only modules on the list or in the watch's `fastModules`, on a local connection, with our own interpreter, and
without become, async or a time-out. The module's own source runs, with the same JSON going in and coming out.
"""

import fnmatch
import functools
import sys
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.plugins.action import ActionBase

from rolecall.engine.warm import api, module_process, this_run

BUILTIN = ("command", "copy", "file", "find", "ping", "setup", "slurp", "stat", "tempfile", "uri", "wait_for")
KUBERNETES = (
    "helm", "helm_info", "helm_repository", "helm_template", "k8s", "k8s_cluster_info", "k8s_cp", "k8s_drain",
    "k8s_exec", "k8s_info", "k8s_json_patch", "k8s_log", "k8s_rollback", "k8s_scale", "k8s_taint",
)  # fmt: skip
_ALWAYS = (
    *(f"ansible.builtin.{name}" for name in BUILTIN),
    *(f"kubernetes.core.{name}" for name in KUBERNETES),
)
_ALL_OF = ("operator_sdk.util.*", "rolecall.ops.*")
# Python and libraries read these variables only at start-up, so setting them for an in-process module has no effect.
_READ_AT_START = ("PYTHON", "LD_", "LC_", "LANG", "TZ", "TMP", "TEMP", "HOME", "KUBECONFIG", "ANSIBLE_", "_ANSIBLE")


def is_listed(name: str) -> bool:
    return name in _ALWAYS or any(fnmatch.fnmatchcase(name, each) for each in (*_ALL_OF, *this_run.fast_modules))


class _Payload(bytes):
    """Takes the place of the zipped module, on its way from `modify_module` to the connection."""

    call: module_process.ModuleCall


def install() -> None:
    import ansible.plugins.action as actions

    execute, low_level = ActionBase._execute_module, ActionBase._low_level_execute_command
    needs_tmp, pipelining, modify = (
        ActionBase._early_needs_tmp_path,
        ActionBase._is_pipelining_enabled,
        actions.modify_module,
    )
    chosen: list[module_process.Source | None] = []  # a stack with one entry for each running module

    @functools.wraps(execute)
    def execute_module(action: Any, module_name: str | None = None, *arguments: Any, **options: Any) -> Any:
        task_vars = options.get("task_vars") or (arguments[2] if len(arguments) > 2 else None) or {}
        chosen.append(_choose(action, module_name or action._task.action, task_vars))
        try:
            return execute(action, module_name, *arguments, **options)
        finally:
            chosen.pop()

    def modify_module(*arguments: Any, **options: Any) -> Any:
        if not (chosen and (source := chosen[-1])):
            return modify(*arguments, **options)
        parameters = api.core.module_parameters(source.profile, *arguments, **options)
        payload = _Payload(b"in process")
        payload.call = module_process.ModuleCall(
            source, parameters, {k: str(v) for k, v in options["environment"].items()}
        )
        return api.core.built_module(payload, source.profile)

    def low_level_execute_command(action: Any, cmd: str, *arguments: Any, **options: Any) -> Any:
        if not isinstance(payload := options.get("in_data"), _Payload):
            return low_level(action, cmd, *arguments, **options)
        code, out, err = module_process.run(payload.call, action._loader.get_basedir())
        return {
            "rc": code,
            "stdout": out,
            "stdout_lines": out.splitlines(),
            "stderr": err,
            "stderr_lines": err.splitlines(),
        }

    def is_pipelining_enabled(action: Any, *arguments: Any, **options: Any) -> bool:
        return bool(chosen and chosen[-1]) or bool(pipelining(action, *arguments, **options))

    def early_needs_tmp_path(action: Any) -> bool:
        # kubernetes.core asks for a folder that it never uses. Where a module needs one, it is still made later.
        return not type(action).__module__.startswith("ansible_collections.kubernetes.core.") and needs_tmp(action)

    ActionBase._execute_module, ActionBase._low_level_execute_command = execute_module, low_level_execute_command
    ActionBase._early_needs_tmp_path, ActionBase._is_pipelining_enabled = early_needs_tmp_path, is_pipelining_enabled
    actions.modify_module = modify_module


def _choose(action: Any, name: str, task_vars: dict[str, Any]) -> module_process.Source | None:
    """Returns the compiled module if it can run in this process. Otherwise records the fallback."""
    task = action._task
    found = action._shared_loader_obj.module_loader.find_plugin_with_context(
        name, ".py", collection_list=task.collections
    )
    if not found.resolved:
        found = action._shared_loader_obj.module_loader.find_plugin_with_context(name, collection_list=task.collections)
    if not found.resolved or not found.plugin_resolved_path:
        return None  # Ansible will report the missing module
    fallback = _fallback_reason(action, found.resolved_fqcn, task_vars)
    source = None if fallback else module_process.source(found.plugin_resolved_path, found.resolved_fqcn)
    if not source:
        this_run.record_fallback(
            task, *(fallback or ("module", f"{name} is not a Python module that uses AnsibleModule"))
        )
    return source


def _fallback_reason(action: Any, name: str, task_vars: dict[str, Any]) -> tuple[str, str] | None:
    """Why this module needs stock Ansible, as (metric label, explanation), or None."""
    task, connection = action._task, action._connection
    if task.async_val:
        return "async", "it is async"
    if not is_listed(name):
        return "module", f"the module {name} is not in fastModules"
    if connection.ansible_name != "ansible.builtin.local":
        return "connection", f"it uses the connection {connection.ansible_name}"
    if connection.become:
        return "become", "it uses become"
    if task.timeout:
        return "timeout", "it has a timeout"
    if task.delegate_to:
        task_vars = task_vars.get("ansible_delegated_vars", {}).get(task.delegate_to, {})
    interpreter = action._templar.template(constants.config.get_config_value("INTERPRETER_PYTHON", variables=task_vars))
    if not _is_operators_python(interpreter):
        return "interpreter", "it runs under another Python than the operator's"
    environment: dict[str, Any] = {}
    action._compute_environment_string(environment)
    if early := next((key for key in environment if key.startswith(_READ_AT_START)), None):
        return "environment", f"its environment sets {early}, which a process reads as it starts"
    return None


@functools.cache
def _is_operators_python(interpreter: str) -> bool:
    """Whether this is our interpreter. Its folder must match too, since that selects the virtual environment."""
    theirs, ours = Path(interpreter), Path(sys.executable)
    return theirs.parent == ours.parent and theirs.resolve() == ours.resolve()

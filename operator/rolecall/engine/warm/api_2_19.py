"""`api.core` for ansible-core 2.19 and newer."""

import ast
import contextlib
import io
import json
import os
import sys
from collections.abc import Iterator
from typing import Any

from ansible._internal import _task
from ansible.errors import AnsibleError
from ansible.executor import module_common
from ansible.module_utils import _internal, basic
from ansible.module_utils._internal import _datatag, _traceback
from ansible.module_utils._internal._ansiballz import _loader
from ansible.module_utils.common import warnings
from ansible.module_utils.common.json import Direction, get_module_encoder
from ansible.parsing.vault import VaultSecretsContext

IMPORTED_LATE: tuple[str, ...] = (
    "ansible.module_utils._internal._json._profiles._module_legacy_c2m",
    "ansible.module_utils._internal._json._profiles._module_legacy_m2c",
)
IMMUTABLE: tuple[type, ...] = (_datatag._AnsibleTaggedStr, _datatag._AnsibleTagsMapping)  # slow to pickle


def may_have_decrypted() -> bool:
    """Whether this run may have a vault password."""
    vault = VaultSecretsContext.current(optional=True)
    return not vault or bool(vault.secrets)


def plugin_being_loaded(plugins: Any, *, python_module_name: str, path: str) -> tuple[str, str]:
    """The name of the Python module and its file, from the arguments of `_load_module_source`."""
    return python_module_name, path


def had_load_errors(found: Any) -> bool:
    return bool(found.raw_error_list)


def worker_arguments(**given: Any) -> dict[str, Any]:
    """The arguments of `WorkerProcess`, by name."""
    return given


def run_worker(worker: Any, run: Any) -> None:
    """Calls `run`, which is `WorkerProcess._run`, in the context that a worker process would have."""
    context = _task.TaskContext
    if hasattr(context, "create"):
        current = context.create(task=worker._task, task_vars=worker._task_vars, host_name=worker._host.name)
    else:
        current = context(worker._task)
    with _with_null_stdio(), current:
        run(worker)


@contextlib.contextmanager
def _with_null_stdio() -> Iterator[None]:
    streams = sys.stdout, sys.stderr
    standard, devnull = [os.dup(descriptor) for descriptor in (0, 1, 2)], os.open(os.devnull, os.O_RDWR)
    sys.stdout.flush()
    for descriptor in (0, 1, 2):
        os.dup2(devnull, descriptor)
    sys.stdout, sys.stderr = io.StringIO(), io.StringIO()
    try:
        yield
    finally:
        sys.stdout, sys.stderr = streams
        for descriptor, original in enumerate(standard):
            os.dup2(original, descriptor)
            os.close(original)
        os.close(devnull)


def module_profile(tree: ast.Module) -> str:
    """The name of the JSON serialization profile for a module's arguments and result."""
    return str(module_common._get_module_metadata(tree).serialization_profile)


def module_parameters(profile: str, *, module_name: str, module_args: Any, **_: Any) -> str:
    """A module's arguments as JSON. Takes the arguments of Ansible's `modify_module`."""
    encoder = get_module_encoder(profile, Direction.CONTROLLER_TO_MODULE)
    try:
        return json.dumps({"ANSIBLE_MODULE_ARGS": module_args}, cls=encoder)
    except TypeError as error:
        raise AnsibleError(f"Failed to serialize arguments for the {module_name!r} module.") from error


def built_module(payload: bytes, profile: str) -> Any:
    """Wraps the payload in the type that Ansible's `modify_module` returns."""
    return module_common._BuiltModule(
        b_module_data=payload, module_style="new", shebang=f"#!{sys.executable}", serialization_profile=profile
    )


def module_globals(profile: str) -> list[tuple[Any, str, Any]]:
    """The globals that a module's own process starts with, as (Python module, name, value)."""
    return [
        (basic, "_ANSIBLE_PROFILE", profile),
        (basic, "_PARSED_MODULE_ARGS", None),
        (_internal, "is_controller", False),  # otherwise no_log values are not removed from warnings
        (_traceback, "_is_traceback_enabled", _traceback._is_module_traceback_enabled),
        (_traceback, "_module_tracebacks_enabled_events", None),
        (warnings, "_global_warnings", {}),
        (warnings, "_global_deprecations", {}),
    ]


def end_module(error: Exception | None, profile: str) -> None:
    """Prints the failure of a module that raised `error`, or returned without exiting. Raises SystemExit."""
    try:
        raise error or RuntimeError("New-style module did not handle its own exit.")
    except Exception as raised:
        _loader._handle_exception(raised, profile)

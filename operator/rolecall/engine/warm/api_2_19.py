"""What `api.core` is on ansible-core 2.19 and newer."""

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
IMMUTABLE: tuple[type, ...] = (_datatag._AnsibleTaggedStr, _datatag._AnsibleTagsMapping)  # and slow to pickle


def may_have_decrypted() -> bool:
    vault = VaultSecretsContext.current(optional=True)
    return not vault or bool(vault.secrets)


def plugin_being_loaded(plugins: Any, *, python_module_name: str, path: str) -> tuple[str, str]:
    """The name of the Python module and its file, from the arguments of `_load_module_source`."""
    return python_module_name, path


def had_load_errors(found: Any) -> bool:
    return bool(found.raw_error_list)


def worker_arguments(**given: Any) -> dict[str, Any]:
    """By name, from those of `WorkerProcess`."""
    return given


def run_worker(worker: Any, run: Any) -> None:
    """`run` is `WorkerProcess._run`."""
    context = _task.TaskContext
    if hasattr(context, "create"):
        current = context.create(task=worker._task, task_vars=worker._task_vars, host_name=worker._host.name)
    else:
        current = context(worker._task)
    with _without_a_terminal(), current:
        run(worker)


@contextlib.contextmanager
def _without_a_terminal() -> Iterator[None]:
    streams = sys.stdout, sys.stderr
    standard, nowhere = [os.dup(descriptor) for descriptor in (0, 1, 2)], os.open(os.devnull, os.O_RDWR)
    sys.stdout.flush()
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    sys.stdout, sys.stderr = io.StringIO(), io.StringIO()
    try:
        yield
    finally:
        sys.stdout, sys.stderr = streams
        for descriptor, original in enumerate(standard):
            os.dup2(original, descriptor)
            os.close(original)
        os.close(nowhere)


def module_profile(tree: ast.Module) -> str:
    """The kind of JSON that a module takes and gives."""
    return str(module_common._get_module_metadata(tree).serialization_profile)


def module_parameters(profile: str, *, module_name: str, module_args: Any, **_: Any) -> str:
    """From the arguments of `modify_module`."""
    encoder = get_module_encoder(profile, Direction.CONTROLLER_TO_MODULE)
    try:
        return json.dumps({"ANSIBLE_MODULE_ARGS": module_args}, cls=encoder)
    except TypeError as error:
        raise AnsibleError(f"Failed to serialize arguments for the {module_name!r} module.") from error


def built_module(payload: bytes, profile: str) -> Any:
    """What `modify_module` returns."""
    return module_common._BuiltModule(
        b_module_data=payload, module_style="new", shebang=f"#!{sys.executable}", serialization_profile=profile
    )


def module_globals(profile: str) -> list[tuple[Any, str, Any]]:
    """Each owner, name and value, as a module's own process starts with them."""
    return [
        (basic, "_ANSIBLE_PROFILE", profile),
        (basic, "_PARSED_MODULE_ARGS", None),
        (_internal, "is_controller", False),  # or warnings would skip the scrubbing of no_log values
        (_traceback, "_is_traceback_enabled", _traceback._is_module_traceback_enabled),
        (_traceback, "_module_tracebacks_enabled_events", None),
        (warnings, "_global_warnings", {}),
        (warnings, "_global_deprecations", {}),
    ]


def end_module(error: Exception | None, profile: str) -> None:
    """For a module that raised `error`, or returned. Prints what its process would, and raises SystemExit."""
    try:
        raise error or RuntimeError("New-style module did not handle its own exit.")
    except Exception as raised:
        _loader._handle_exception(raised, profile)

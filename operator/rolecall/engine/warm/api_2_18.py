"""`api.core` for ansible-core 2.18. api_2_19.py documents each function."""

import ast
import json
import sys
import traceback
from typing import Any

from ansible.errors import AnsibleError
from ansible.module_utils.common import warnings
from ansible.module_utils.common.json import AnsibleJSONEncoder
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.yaml.objects import AnsibleUnicode
from ansible.utils.display import Display
from ansible.utils.unsafe_proxy import AnsibleUnsafeText

from rolecall.engine.warm import shared_variables_2_18

IMPORTED_LATE: tuple[str, ...] = ()
IMMUTABLE: tuple[type, ...] = (AnsibleUnicode, AnsibleUnsafeText)
_WORKER_ARGUMENTS = (
    "final_q", "task_vars", "host", "task", "play_context", "loader", "variable_manager", "shared_loader_obj",
    "worker_id",
)  # fmt: skip

_vault_secrets: list[object] = []
_set_vault_secrets = DataLoader.set_vault_secrets


def _record_vault_secrets(loader: Any, vault_secrets: Any) -> None:
    _vault_secrets.extend(vault_secrets or ())
    _set_vault_secrets(loader, vault_secrets)


DataLoader.set_vault_secrets = _record_vault_secrets


def may_have_decrypted() -> bool:
    return bool(_vault_secrets)


def plugin_being_loaded(plugins: Any, name: str, path: str) -> tuple[str, str]:
    return name if name.startswith("ansible_collections.") else f"{plugins.package}.{name}", path


def had_load_errors(found: Any) -> bool:
    return bool(found.error_list or found.import_error_list)


def worker_arguments(*given: Any) -> dict[str, Any]:
    return dict(zip(_WORKER_ARGUMENTS, given, strict=True))


def run_worker(worker: Any, run: Any) -> None:
    display = Display()
    worker._new_stdin, worker._clean_up = sys.stdin, lambda: None  # its files are deleted with the run's folder
    display.set_queue = lambda _: None  # the queue is already set, and Display refuses this call outside a fork
    try:
        with shared_variables_2_18.restored(worker._task_vars):
            run(worker)
    finally:
        del display.set_queue


def module_profile(tree: ast.Module) -> str:
    return ""


def module_parameters(profile: str, module_name: str, module_path: str, module_args: Any, *_: Any, **__: Any) -> str:
    try:
        return json.dumps({"ANSIBLE_MODULE_ARGS": module_args}, cls=AnsibleJSONEncoder, vault_to_text=True)
    except TypeError as error:
        raise AnsibleError(f"Unable to pass options to module, they must be JSON serializable: {error}") from None


def built_module(payload: bytes, profile: str) -> Any:
    return payload, "new", f"#!{sys.executable}"


def module_globals(profile: str) -> list[tuple[Any, str, Any]]:
    return [(warnings, "_global_warnings", []), (warnings, "_global_deprecations", [])]


def end_module(error: Exception | None, profile: str) -> None:
    if error:
        traceback.print_exception(error)
    else:
        print(json.dumps({"msg": "New-style module did not handle its own exit", "failed": True}))
    sys.exit(1)

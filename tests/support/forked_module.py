"""Runs one of our modules in a process of its own.

The process is forked from one that has already imported the modules. Importing takes longer than most runs.
"""

import contextlib
import importlib
import io
import json
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

from ansible.module_utils.testing import patch_module_args

_CONTEXT = multiprocessing.get_context("forkserver")
_MODULES = [f"plugins.modules.redis_{name}" for name in ("move_slots", "plan_moves", "repair_slots")]
_CONTEXT.set_forkserver_preload([__name__, *_MODULES])


def result_of(name, arguments, cluster=None):
    """With `cluster`, the module uses its API server, and reaches pods by port-forward."""
    environment = cluster.environment if cluster else {"ROLECALL_POD_NETWORK": "direct"}
    with ProcessPoolExecutor(1, _CONTEXT) as pool:
        return json.loads(pool.submit(_run, name, arguments, environment).result())


def _run(name, arguments, environment):
    os.environ.update(environment)
    with (
        patch_module_args(arguments),
        contextlib.redirect_stdout(io.StringIO()) as out,
        contextlib.suppress(SystemExit),
    ):
        importlib.import_module(f"plugins.modules.{name}").main()
    return out.getvalue()

"""Sets up the Kubernetes client once per run, not once per task.

Why: for each task kubernetes.core parses the kubeconfig, and after each discovery call it writes all that it knows to
a file, for the next process. Here there is no next process.

Guard: only the run's own kubeconfig is remembered, while the file is unchanged and the task adds no setting.
"""

import functools
import json
import os
import sys
from typing import Any

import kubernetes

from rolecall.engine.warm import this_run
from rolecall.engine.warm.speedups import direct_connection

UTILITIES = "ansible_collections.kubernetes.core.plugins.module_utils"

_own: list[Any] = []  # the configuration from the run's kubeconfig, once a task has used it


def is_own(configuration: Any) -> bool:
    return configuration in _own


def install() -> None:
    client: Any = sys.modules.get(f"{UTILITIES}.k8s.client")
    if not client:
        return
    create, stock_digest = client._create_configuration, client._configuration_digest

    def create_configuration(auth: dict[str, Any]) -> Any:
        # Loading a kubeconfig leaves it as the default, which would override the host of a task for another cluster.
        kubernetes.client.Configuration._default = None
        path = this_run.folder / "kubeconfig"
        if {name: value for name, value in auth.items() if value not in (None, {})} != {"kubeconfig": str(path)}:
            return create(auth)
        if path.stat().st_ctime_ns != this_run.started:
            return create(auth)
        if not _own:
            kubeconfig = json.loads(path.read_bytes())
            _own.append(create(auth | {"kubeconfig": kubeconfig}))
            _own[0].kubeconfig = str(path)
            # The hook would reload the settings for each request, but this token never changes.
            _own[0].refresh_api_key_hook = None
            direct_connection.use_for(_own[0], kubeconfig)
        return _own[0]

    def digest(configuration: Any, **headers: Any) -> str:
        """The key of the client. kubernetes.core would read the certificates for it."""
        return "own" if is_own(configuration) and not headers else str(stock_digest(configuration, **headers))

    def drop_connections() -> None:
        """A task that falls back to a forked worker must not share a TLS session with this process."""
        client._pool.clear()

    client._create_configuration, client._configuration_digest = create_configuration, digest
    sys.modules[f"{UTILITIES}.client.discovery"].Discoverer._write_cache = lambda _: None
    core: Any = sys.modules[f"{UTILITIES}.k8s.core"]
    core.gather_versions = functools.cache(core.gather_versions)  # it searches the disk for an optional package
    core.gather_versions()
    os.register_at_fork(after_in_child=drop_connections)

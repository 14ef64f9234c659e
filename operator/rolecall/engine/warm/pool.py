"""Keeps one fork server for each core and environment, and decides whether a run can use the warm engine."""

import json
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path

from rolecall.config.ansible_core import Core
from rolecall.engine.job import Fallback, Job
from rolecall.engine.warm import launcher, protocol, supported_versions
from rolecall.engine.warm.forked_run import ForkedRun
from rolecall.engine.workspace import Invocation, Workspace

_PRELOADED = ("kubernetes/core", "rolecall/ops")


class Pool:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._servers: dict[tuple[Core, frozenset[tuple[str, str]]], launcher.Server] = {}
        self._lock = threading.Lock()

    def warm_up(self, core: Core, environment: Mapping[str, str]) -> None:
        if not supported_versions.why_unsupported(core):
            self._server(core, environment)

    def launch(self, job: Job, invocation: Invocation, folder: str, stop: threading.Event) -> ForkedRun | Fallback:
        if problem := supported_versions.why_unsupported(job.core):
            return Fallback("version", f"the warm engine cannot be used: {problem}")
        beside = Path(job.playbook).parent / "collections" / "ansible_collections"
        if job.playbook and (hidden := next((name for name in _PRELOADED if (beside / name).exists()), None)):
            return Fallback("collection", f"{beside / hidden} hides the installed copy; put it on the collections path")
        environment = {
            **invocation.environment,
            protocol.CONTENT: job.playbook or job.role,
            protocol.FAST_MODULES: " ".join(job.fast_modules),
            protocol.WORKING_FOLDER: str(invocation.working_folder),
        }
        try:
            return self._server(job.core, job.environment).launch(invocation.arguments, environment, folder, stop)
        except launcher.Unavailable as error:
            return Fallback("server", str(error))

    def stop_servers(self, environment: Mapping[str, str]) -> None:
        with self._lock:
            for key in [key for key in self._servers if environment.items() <= key[1]]:
                self._servers.pop(key).remove()

    def close(self) -> None:
        for server in self._servers.values():
            server.close()

    def _server(self, core: Core, environment: Mapping[str, str]) -> launcher.Server:
        key, workspace = (core, frozenset(environment.items())), self.workspace
        with self._lock:
            if key not in self._servers:
                folder = Path(tempfile.mkdtemp(prefix="server-", dir=workspace.folder))
                self._servers[key] = launcher.Server(folder, workspace, workspace.environment_for(core, environment))
            return self._servers[key]


def fallbacks_in(folder: Path) -> list[Fallback]:
    """The fallbacks that a run recorded: one for each task, even if a loop or a retry recorded it many times."""
    file = folder / protocol.FALLBACKS
    lines = file.read_text().splitlines(keepends=True) if file.exists() else []
    entries = [Fallback(**json.loads(line)) for line in lines if line.endswith("\n")]
    return list({entry.place: entry for entry in reversed(entries)}.values())[::-1]

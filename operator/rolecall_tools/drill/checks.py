"""Runs the scenario's own checks, which know the application: its `verify` playbook and its `witness` program."""

import asyncio
import contextlib
import json
import os
import signal
import sysconfig
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

from rolecall.engine.job import RESOURCE, Job
from rolecall.errors import UsageError
from rolecall.kube.objects import Object
from rolecall.run.events import EventReader
from rolecall.run.redaction import Secrets
from rolecall_tools.drill.context import DrillContext
from rolecall_tools.drill.record import Violation
from rolecall_tools.drill.scenario import Oracle


async def verify(
    context: DrillContext, playbook: Path, namespace: str, resource: Object, stage: str, secrets: Secrets
) -> None:
    timeout, reader = context.loaded.scenario.timeout, EventReader(context.roots)
    variables = {RESOURCE: resource, "scenario_namespace": namespace, "drill_stage": stage}
    job = Job(str(playbook), text_vars=variables, kubeconfig=context.kubeconfig_in(namespace), deadline=timeout)
    if failure := reader.outcome(await context.engine.run(job, reader.read), timeout).failure:
        raise Violation(Oracle.VERIFY, f"{playbook.name} failed", secrets.mask(failure.message))


class Witness:
    """The scenario's `witness` process. It gets one line of JSON after each settled stage, and answers with one."""

    def __init__(self, process: asyncio.subprocess.Process, errors: Path, timeout: float) -> None:
        self._process, self._errors, self._timeout = process, errors, timeout

    async def ask(self, message: Object, secrets: Secrets) -> Object:
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(ValueError, TimeoutError, ConnectionError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            answer = json.loads(await asyncio.wait_for(self._process.stdout.readline(), self._timeout))
            if isinstance(answer, dict):
                return dict(secrets.mask_data(answer))
        stderr_tail = secrets.mask(self._errors.read_text(errors="replace"))[-2000:]
        raise Violation(Oracle.WITNESS, "the witness did not answer with a JSON object on one line", stderr_tail)


@contextlib.asynccontextmanager
async def witness(context: DrillContext, namespace: str) -> AsyncIterator[Witness | None]:
    """Runs the scenario's witness, if it has one, for the duration of a case."""
    command = context.loaded.scenario.witness
    if not command:
        yield None
        return
    with tempfile.TemporaryDirectory() as folder, Path(folder, "errors").open("w") as errors:
        Path(folder, "kubeconfig").write_text(json.dumps(context.kubeconfig_in(namespace)))
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
        try:
            process = await asyncio.create_subprocess_exec(
                *command,
                cwd=context.loaded.path.parent,
                env=os.environ | {"KUBECONFIG": f"{folder}/kubeconfig", "PATH": path},
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=errors,
                start_new_session=True,
            )
        except OSError as error:
            raise UsageError(f"{context.loaded.path}: witness: cannot start {command[0]}: {error.strerror}.") from None
        try:
            yield Witness(process, Path(errors.name), context.loaded.scenario.timeout)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()

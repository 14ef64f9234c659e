"""The scenario's own checks, which know the application: a playbook, and a program that lives through a case."""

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
from rolecall_tools.drill.context import Bench
from rolecall_tools.drill.record import Violation
from rolecall_tools.drill.scenario import Oracle


async def verify(bench: Bench, playbook: Path, namespace: str, resource: Object, stage: str, secrets: Secrets) -> None:
    timeout, reader = bench.loaded.scenario.timeout, EventReader(bench.roots)
    variables = {RESOURCE: resource, "scenario_namespace": namespace, "drill_stage": stage}
    job = Job(str(playbook), text_vars=variables, kubeconfig=bench.kubeconfig_in(namespace), deadline=timeout)
    if failure := reader.outcome(await bench.engine.run(job, reader.read), timeout).failure:
        raise Violation(Oracle.VERIFY, f"{playbook.name} has failed", secrets.mask(failure.message))


class Witness:
    """Is told of each stage that has settled, in a line of JSON, and answers with one."""

    def __init__(self, process: asyncio.subprocess.Process, errors: Path, timeout: float) -> None:
        self._process, self._errors, self._timeout = process, errors, timeout

    async def ask(self, news: Object, secrets: Secrets) -> Object:
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(ValueError, TimeoutError, ConnectionError):
            self._process.stdin.write(json.dumps(news).encode() + b"\n")
            answer = json.loads(await asyncio.wait_for(self._process.stdout.readline(), self._timeout))
            if isinstance(answer, dict):
                return dict(secrets.mask_data(answer))
        last_words = secrets.mask(self._errors.read_text(errors="replace"))[-2000:]
        raise Violation(Oracle.WITNESS, "the witness has not answered with a JSON object on one line", last_words)


@contextlib.asynccontextmanager
async def witness(bench: Bench, namespace: str) -> AsyncIterator[Witness | None]:
    command = bench.loaded.scenario.witness
    if not command:
        yield None
        return
    with tempfile.TemporaryDirectory() as folder, Path(folder, "errors").open("w") as errors:
        Path(folder, "kubeconfig").write_text(json.dumps(bench.kubeconfig_in(namespace)))
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
        try:
            process = await asyncio.create_subprocess_exec(
                *command,
                cwd=bench.loaded.path.parent,
                env=os.environ | {"KUBECONFIG": f"{folder}/kubeconfig", "PATH": path},
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=errors,
                start_new_session=True,
            )
        except OSError as error:
            raise UsageError(f"{bench.loaded.path}: witness: cannot start {command[0]}: {error.strerror}.") from None
        try:
            yield Witness(process, Path(errors.name), bench.loaded.scenario.timeout)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()

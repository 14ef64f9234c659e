"""The stock engine: ansible-runner starts a new ansible-playbook process for the run."""

import sys
import types
from collections.abc import Callable, Sequence
from typing import Any

import ansible_runner
import ansible_runner.runner
import pexpect

from rolecall.engine import supervisor
from rolecall.engine.output import OutputLimiter

_ANSIBLE_PLAYBOOK = (sys.executable, "-P", "-m", "ansible", "playbook")


def run(
    config: ansible_runner.RunnerConfig,
    arguments: Sequence[str],
    output: OutputLimiter,
    on_event: Callable[[dict[str, Any]], None],
    must_kill: Callable[[], bool],
) -> int | None:
    """Returns the exit code, or None if the run's supervisor was killed."""

    def forward(event: dict[str, Any]) -> bool:
        on_event(event)
        return False  # tells ansible-runner not to write the event to disk

    python = _Program(sys.executable)
    python.output = output
    config.command = [python, "-P", supervisor.__file__, config.private_data_dir, *_ANSIBLE_PLAYBOOK, *arguments]
    _, exit_code = ansible_runner.Runner(config, event_handler=forward, cancel_callback=must_kill).run()
    return None if exit_code is None else int(exit_code)


class _Program(str):
    """The program name given to ansible-runner. It carries the output limiter through to `_spawn`."""

    output: OutputLimiter


def _spawn(program: str, *arguments: Any, **options: Any) -> Any:
    """Puts the limiter between the process and ansible-runner's parser, which pexpect feeds as its log file."""
    child: Any = pexpect.spawn(str(program), *arguments, **options)
    if not isinstance(program, _Program):
        return child
    read = child.read_nonblocking

    def read_nonblocking(*arguments: Any, **options: Any) -> str:
        parser, child.logfile_read = child.logfile_read, None
        try:
            text = read(*arguments, **options)
        finally:
            child.logfile_read = parser
        parser.write(program.output.limit_text(text))
        return ""  # pexpect gets nothing to buffer, as no prompt is expected

    child.read_nonblocking = read_nonblocking
    return child


ansible_runner.runner.pexpect = types.SimpleNamespace(**{**vars(pexpect), "spawn": _spawn})

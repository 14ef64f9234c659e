"""The entry points of the kubectl plugin: `kubectl rolecall`, and its shell completion."""

import os
import shlex
import subprocess
import sys

from rolecall import cli

_FILES_TOO, _NO_FILES = ":0", ":4"  # Cobra's directives: whether the shell should also complete file names


def main() -> None:
    cli.main("kubectl rolecall")


def complete() -> None:
    """Answers kubectl's completion request by asking rolecall's own bash completion."""
    words = [*cli.command_first(sys.argv[1:-1]), *(sys.argv[1:][-1:] or [""])]
    completion_request = {
        "_ROLECALL_COMPLETE": "complete_bash",
        "COMP_WORDS": shlex.join(["rolecall", *words]),
        "COMP_CWORD": str(len(words)),
    }
    program = [sys.executable, "-P", "-m", "rolecall"]
    found = subprocess.run(
        program, env=os.environ | completion_request, capture_output=True, text=True, check=False
    ).stdout.split()
    print(*found, _NO_FILES if found else _FILES_TOO, sep="\n")

"""The same commands as `kubectl rolecall`, and the program that kubectl asks for completions."""

import os
import shlex
import subprocess
import sys

from rolecall import cli

_FILES_TOO, _NO_FILES = ":0", ":4"


def main() -> None:
    cli.main("kubectl rolecall")


def complete() -> None:
    words = [*cli.command_first(sys.argv[1:-1]), *(sys.argv[1:][-1:] or [""])]
    asking = {
        "_ROLECALL_COMPLETE": "complete_bash",
        "COMP_WORDS": shlex.join(["rolecall", *words]),
        "COMP_CWORD": str(len(words)),
    }
    program = [sys.executable, "-P", "-m", "rolecall"]
    found = subprocess.run(program, env=os.environ | asking, capture_output=True, text=True, check=False).stdout.split()
    print(*found, _NO_FILES if found else _FILES_TOO, sep="\n")

"""The command line in the operator's image, which has no sandbox, drill or molecule."""

import subprocess
import sys
import textwrap

import pytest

# None in sys.modules makes Python treat a package as not installed.
HIDE = "import sys; sys.modules.update(dict.fromkeys(['rolecall_sandbox', 'rolecall_tools.drill', 'molecule']))\n"


def run_in_image(code, *arguments):
    command = [sys.executable, "-c", HIDE + textwrap.dedent(code), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def rolecall(*arguments):
    return run_in_image("from rolecall.cli import main; main()", *arguments)


def test_help_lists_the_commands():
    result = rolecall("--help")
    assert result.returncode == 0, result.stderr
    assert {"run", "status", "plan", "sandbox", "drill"} <= set(result.stdout.split())


def test_every_import_of_the_other_commands_works():
    """Commands import inside their functions, where `--help` never gets, so this runs each import statement."""
    result = run_in_image("""
        import ast, pathlib, rolecall.cli

        for file in pathlib.Path(rolecall.cli.__file__).parent.glob("*.py"):
            if file.stem not in ("__init__", "sandbox", "drill"):
                for node in ast.walk(ast.parse(file.read_text())):
                    if isinstance(node, ast.Import | ast.ImportFrom):
                        exec(ast.unparse(node), {})
    """)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("command", ["sandbox", "sandbox up --nodes 1", "drill drills/app.yaml -j2", "drill --help"])
def test_a_missing_command_says_in_one_line_how_to_get_it(command):
    result = rolecall(*command.split())
    (line,) = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "")
    assert f"`rolecall {command.split()[0]}` is not in the operator's image" in line and "pip install" in line

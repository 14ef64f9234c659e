"""The `rolecall` command line, with one file for each command.

The other files are shared: `common` (options, errors, signals), `cluster` (connecting and polling), `chore` (waiting
for the operator) and `output` (printing). `plugin` and `ansible_operator` are the entry points of `kubectl rolecall`
and `ansible-operator`.
Each command imports what it needs inside its function, so that `--help` and shell completion start quickly.
"""

import importlib.metadata
import importlib.util
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from rolecall.cli import (
    backup,
    catalog,
    check,
    converge,
    create,
    drill,
    failover,
    images,
    install,
    logs,
    pause,
    plan,
    publish,
    rbac,
    report,
    restart,
    restore,
    role,
    run,
    sdk_ansible,
    shell,
    status,
)
from rolecall.sdk import go_flags

_KUBECTL_FLAGS = ("-n", "--namespace", "--context", "--kubeconfig")
_INSPECT, _CHORES, _DEVELOP, _OPERATE = "Inspect", "Work with a store", "Develop", "Operate"  # the sections of --help

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
    help="A Kubernetes operator whose logic is Ansible roles.",
)


def _add_commands(section: str, *commands: Callable[..., None]) -> None:
    for command in commands:
        app.command(rich_help_panel=section)(command)


def _add_placeholder(name: str) -> None:
    """Adds a command that accepts any arguments, and only says how to get the real one."""
    message = f"`rolecall {name}` is not in the operator's image. To use it, `pip install` rolecall on your machine."
    any_arguments = {"allow_extra_args": True, "ignore_unknown_options": True, "help_option_names": []}

    @app.command(name, help="Not in the operator's image.", rich_help_panel=_DEVELOP, context_settings=any_arguments)
    def placeholder() -> None:
        typer.echo(f"Error: {message}", err=True)
        raise typer.Exit(1)


_add_commands(_INSPECT, status.status, logs.logs, plan.plan, catalog.catalog, report.report)
_add_commands(_CHORES, shell.shell, restart.restart, failover.failover, backup.backup, restore.restore)
_add_commands(_CHORES, pause.pause, pause.resume)
_add_commands(_DEVELOP, create.init, check.check, converge.converge, rbac.rbac)
app.add_typer(create.app, name="create", rich_help_panel=_DEVELOP)
app.add_typer(role.app, name="role", rich_help_panel=_DEVELOP)

# The operator's image leaves out these two packages.
if importlib.util.find_spec("rolecall_tools.drill"):
    _add_commands(_DEVELOP, drill.drill)
else:
    _add_placeholder("drill")
if importlib.util.find_spec("rolecall_sandbox"):
    from rolecall.cli import sandbox

    app.add_typer(sandbox.app, name="sandbox", rich_help_panel=_DEVELOP)
else:
    _add_placeholder("sandbox")

_add_commands(_OPERATE, run.run, install.install, install.uninstall, images.images)
_add_commands(_OPERATE, publish.publish, sdk_ansible.install_sdk_ansible)


def _print_version(requested: bool) -> None:
    if requested:
        typer.echo(f"rolecall {importlib.metadata.version('rolecall')}")
        raise typer.Exit


@app.callback()
def _global_options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    pass


def command_first(arguments: Sequence[str]) -> list[str]:
    """Moves leading kubectl flags behind the command, so that `rolecall -n prod status` works as in kubectl."""
    start = 0
    while start < len(arguments) and arguments[start].partition("=")[0] in _KUBECTL_FLAGS:
        start += 1 if "=" in arguments[start] else 2
    return [*arguments[start : start + 1], *arguments[:start], *arguments[start + 1 :]]


def main(name: str = "rolecall") -> None:
    app(go_flags.translated(command_first(sys.argv[1:])), prog_name=name)

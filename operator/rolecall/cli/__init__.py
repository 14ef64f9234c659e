"""The `rolecall` command. One file a command; each imports what it needs late, so that all start quickly."""

import importlib.metadata
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from rolecall.cli import (
    catalog,
    check,
    converge,
    create,
    drill,
    install,
    logs,
    plan,
    publish,
    rbac,
    run,
    sandbox,
    sdk_ansible,
    status,
)
from rolecall.sdk import go_flags

_KUBECTLS = ("-n", "--namespace", "--context", "--kubeconfig")

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
    help="An operator whose knowledge is Ansible.",
)
_PANELS: dict[str, list[Callable[..., None]]] = {
    "Look": [status.status, logs.logs, plan.plan, catalog.catalog],
    "Write": [create.init, check.check, converge.converge, drill.drill, rbac.rbac],
    "Operate": [run.run, install.install, install.uninstall, publish.publish, sdk_ansible.install_sdk_ansible],
}
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)
app.add_typer(create.app, name="create", rich_help_panel="Write")
app.add_typer(sandbox.app, name="sandbox", rich_help_panel="Write")


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"rolecall {importlib.metadata.version('rolecall')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    pass


def command_first(arguments: Sequence[str]) -> list[str]:
    """People put kubectl's flags before the command as often as after it."""
    start = 0
    while start < len(arguments) and arguments[start].partition("=")[0] in _KUBECTLS:
        start += 1 if "=" in arguments[start] else 2
    return [*arguments[start : start + 1], *arguments[:start], *arguments[start + 1 :]]


def main(name: str = "rolecall") -> None:
    app(go_flags.translated(command_first(sys.argv[1:])), prog_name=name)

"""The `rolecall` command. One file a command; each imports what it needs late, so that all start quickly."""

import sys

import typer

from rolecall.cli import converge, go_flags, install, run, sandbox

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, help="An operator whose knowledge is Ansible.")
app.command()(run.run)
app.command()(converge.converge)
app.command()(install.install)
app.command()(install.uninstall)
app.add_typer(sandbox.app, name="sandbox")


def main() -> None:
    app(go_flags.translated(sys.argv[1:]))

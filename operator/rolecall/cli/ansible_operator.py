"""The image's `ansible-operator` command: `rolecall run` with Operator SDK's defaults."""

import importlib.metadata
import sys

import typer

from rolecall.cli import run
from rolecall.config import ansible_core
from rolecall.sdk import go_flags

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False)
app.command()(run.run)


@app.command()
def version() -> None:
    """Print the version."""
    rolecall_version, ansible = importlib.metadata.version("rolecall"), ansible_core.sdk().version
    typer.echo(f'ansible-operator version: "rolecall {rolecall_version}", ansible-core version: "{ansible}"')


if __name__ == "__main__":
    app(go_flags.translated(sys.argv[1:]), prog_name="ansible-operator", obj=run.AS_SDK)

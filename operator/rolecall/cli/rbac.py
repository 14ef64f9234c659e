"""`rolecall rbac`: the rights that a project's tests have shown it to need."""

from pathlib import Path
from typing import Annotated

import typer

from rolecall.cli import common, output


def rbac(
    paths: Annotated[list[Path] | None, typer.Argument(help="What --record wrote. Default: .rolecall/calls")] = None,
    name: Annotated[str | None, typer.Option(help="Default: that of the project.")] = None,
    namespace: Annotated[str | None, typer.Option("--namespace", "-n", help="Of the Role.")] = None,
    everywhere: Annotated[
        bool, typer.Option("--all-namespaces", "-A", help="One ClusterRole, for an operator of all namespaces.")
    ] = False,
    choice: output.Choice = output.Format.YAML,
) -> None:
    """Print the smallest Role that covers the calls recorded while this project's tests ran."""
    from rolecall.config import project
    from rolecall_tools import rbac as rights

    with common.explained_errors():
        calls = rights.read(paths or [rights.RECORDED])
        roles = rights.manifests(calls, name or project.name_of(Path.cwd()), namespace, everywhere)
    if choice is output.Format.JSON:
        output.dump(roles[0] if len(roles) == 1 else {"apiVersion": "v1", "kind": "List", "items": roles}, choice)
        return
    for role in roles:
        output.dump(role, output.Format.YAML, in_a_stream=True)

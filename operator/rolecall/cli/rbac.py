"""`rolecall rbac`: prints the RBAC rules that a project used in its tests."""

from pathlib import Path
from typing import Annotated

import typer

from rolecall.cli import common, output


def rbac(
    paths: Annotated[list[Path] | None, typer.Argument(help="Files from --record. Default: .rolecall/calls")] = None,
    name: Annotated[str | None, typer.Option(help="The Role's name. Default: the project's.")] = None,
    namespace: Annotated[str | None, typer.Option("--namespace", "-n", help="The Role's namespace.")] = None,
    all_namespaces: Annotated[
        bool, typer.Option("--all-namespaces", "-A", help="One ClusterRole, for an operator of all namespaces.")
    ] = False,
    output_format: output.FormatOption = output.Format.YAML,
) -> None:
    """Print the smallest Role that covers the calls recorded while this project's tests ran."""
    from rolecall.config import project
    from rolecall_tools.rbac import DEFAULT_PATH, manifests, read

    with common.explained_errors():
        calls = read(paths or [DEFAULT_PATH])
        roles = manifests(calls, name or project.name_of(Path.cwd()), namespace, all_namespaces)
    if output_format is output.Format.JSON:
        output.dump(
            roles[0] if len(roles) == 1 else {"apiVersion": "v1", "kind": "List", "items": roles}, output_format
        )
        return
    for role in roles:
        output.dump(role, output.Format.YAML, streaming=True)

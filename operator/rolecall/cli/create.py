"""`rolecall init` and `rolecall create api`: a new project, and a new kind in it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from rolecall.cli import common, output
from rolecall.errors import UsageError

app = typer.Typer(no_args_is_help=True, help="Add a kind to the project in this folder.")


def init(
    domain: Annotated[str, typer.Option(help="The suffix of your API groups, such as example.com.")],
    name: Annotated[str | None, typer.Option("--name", "--project-name", help="Default: the folder's name.")] = None,
    output_format: output.FormatOption = output.Format.TEXT,
) -> None:
    """Start a project in this folder. Nothing is overwritten."""
    from rolecall_tools.scaffold import new_project

    with common.explained_errors():
        written = new_project.additions(Path.cwd(), domain, name).write()
    _print_result(written, output_format, "rolecall create api --group GROUP --version v1alpha1 --kind KIND")


@app.command()
def api(
    group: Annotated[str, typer.Option(help="The API group, such as cache. The project's domain is appended.")],
    kind: Annotated[str, typer.Option(help="Such as SessionCache.")],
    version: Annotated[str, typer.Option(help="The API version.")] = "v1alpha1",
    plural: Annotated[str | None, typer.Option(help="The plural of the kind, if it is irregular.")] = None,
    from_role: Annotated[Path | None, typer.Option(help="Wrap this role, with a spec from its argument_specs.")] = None,
    helm_chart: Annotated[
        str | None, typer.Option(help="Wrap this Helm chart: a path, REPO/NAME, oci://..., or NAME.")
    ] = None,
    helm_chart_repo: Annotated[str | None, typer.Option(help="The URL of the repository that has NAME.")] = None,
    helm_chart_version: Annotated[str | None, typer.Option(help="Default: the latest.")] = None,
    output_format: output.FormatOption = output.Format.TEXT,
) -> None:
    """Write a CRD, a role, a sample, RBAC, a watch, a molecule scenario and a drill. Nothing is overwritten."""
    from rolecall_tools.scaffold import charts, new_api

    with common.explained_errors():
        if (helm_chart and from_role) or (not helm_chart and (helm_chart_repo or helm_chart_version)):
            raise UsageError("Give either --from-role, or --helm-chart with its repository and version.")
        source = charts.Source(helm_chart, helm_chart_repo, helm_chart_version) if helm_chart else from_role
        written = new_api.additions(Path.cwd(), group, version, kind, plural, source).write()
    scenario = next(Path(name).parent.name for name in written["created"] if name.startswith("molecule/"))
    _print_result(
        written, output_format, f"rolecall sandbox up && rolecall sandbox exec -- molecule test -s {scenario}"
    )


def _print_result(written: Mapping[str, list[str]], output_format: output.Format, next_command: str) -> None:
    if output_format is not output.Format.TEXT:
        output.dump(written, output_format)
        return
    lines = [f"{verb.capitalize()} {name}" for verb in ("created", "extended") for name in written[verb]]
    typer.echo("\n".join([*lines, *written["notes"], "", f"Next: {next_command}"]))

"""`rolecall check`: checks that the project's image will have every plugin that its roles use."""

from pathlib import Path
from typing import Annotated

import typer

from rolecall.cli import common, output
from rolecall.errors import UsageError


def check(
    watches_file: Annotated[Path, typer.Option(help="The project's watches file.")] = Path("watches.yaml"),
    output_format: output.FormatOption = output.Format.TEXT,
) -> None:
    """Check that this project's image will hold every plugin that its roles use. Exits with 1 if not.

    It needs no cluster and no network, and runs none of the project's code.
    """
    from rolecall.config import yaml_document
    from rolecall.config.watches_file import load
    from rolecall.galaxy import checking
    from rolecall.loop import preflight

    with common.explained_errors():
        if not watches_file.exists():
            raise UsageError(f"There is no {watches_file}. Run this in a project's folder, or give --watches-file.")
        watches = load(watches_file) if yaml_document.read(watches_file).data else []  # it is empty after `init`
        preflight.check_roles(watches, watches_file.absolute().parent)
        verdict = checking.check(watches_file.absolute(), watches)
    if output_format is not output.Format.TEXT:
        output.dump(
            {"ok": not verdict.problems, "problems": verdict.problems, "unchecked": verdict.unchecked}, output_format
        )
    else:
        for note in verdict.unchecked:
            typer.echo(f"Not checked: {note}", err=True)
        for problem in verdict.problems:
            typer.echo(problem)
        if not verdict.problems:
            kinds = ", ".join(watch.kind for watch in watches)
            typer.echo(f"No plugin is missing for {kinds}." if watches else "There is no watch to check yet.")
    raise typer.Exit(1 if verdict.problems else 0)

"""`rolecall check`: whether the roles will find their plugins in the project's image."""

from pathlib import Path
from typing import Annotated

import typer

from rolecall.cli import common, output
from rolecall.errors import UsageError


def check(
    watches_file: Annotated[Path, typer.Option(help="Its folder is the project.")] = Path("watches.yaml"),
    choice: output.Choice = output.Format.TEXT,
) -> None:
    """Check that this project's image will hold every plugin that its roles use. Exits with 1 if not.

    It needs no cluster and no network, and runs nothing of the project.
    """
    from rolecall.config import watches_file as loading
    from rolecall.config import yaml_document
    from rolecall.galaxy import checking

    with common.explained_errors():
        if not watches_file.exists():
            raise UsageError(f"There is no {watches_file}. Run this in a project's folder, or give --watches-file.")
        watches = loading.load(watches_file) if yaml_document.read(watches_file).data else []  # as `init` leaves it
        verdict = checking.check(watches_file.absolute(), watches)
    if choice is not output.Format.TEXT:
        output.dump({"ok": not verdict.problems, "problems": verdict.problems, "unchecked": verdict.unchecked}, choice)
    else:
        for note in verdict.unchecked:
            typer.echo(f"Not checked: {note}", err=True)
        for problem in verdict.problems:
            typer.echo(problem)
        if not verdict.problems:
            kinds = ", ".join(watch.kind for watch in watches)
            typer.echo(f"No plugin is missing for {kinds}." if watches else "There is no watch to check yet.")
    raise typer.Exit(1 if verdict.problems else 0)

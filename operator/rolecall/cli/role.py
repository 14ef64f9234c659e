"""`rolecall role`: copies a bundled role into a project, checks the edits, and carries them onto a new release."""

from pathlib import Path
from typing import Annotated

import typer

from rolecall import bundle
from rolecall.cli import common, output

app = typer.Typer(no_args_is_help=True, help="Edit a bundled role in the project in this folder.")

Roles = Annotated[list[str] | None, typer.Argument(help="Default: every copied role.", show_default=False)]


@app.command()
def copy(
    role: Annotated[str, typer.Argument(help="A bundled role, such as etcd_cluster.", show_default=False)],
    files: Annotated[
        list[str] | None,
        typer.Argument(help="Only these files or folders, such as tasks/main.yml.", show_default=False),
    ] = None,
    output_format: output.FormatOption = output.Format.TEXT,
) -> None:
    """Copy a bundled role, with its molecule scenarios and its drill. Nothing is overwritten.

    From then on, every command in this folder uses the copy.
    """
    from rolecall_tools.role_copies import copying

    with common.explained_errors():
        written = copying.copy(_project(), role, files or [])
    if output_format is output.Format.TEXT:
        typer.echo("\n".join(copying.summary(written)))
    else:
        output.dump(written, output_format)


@app.command()
def diff(roles: Roles = None) -> None:
    """Show your changes to the copied roles, scenarios and drills, as a unified diff."""
    from rolecall_tools.role_copies import diffing, stored

    with common.explained_errors():
        found = stored.load_all(_project(), roles or [])
        lines, notes = diffing.changes(found)
    for line in lines:
        typer.secho(line, fg={"+": "green", "-": "red", "@": "cyan"}.get(line[0]))
    for note in notes:
        typer.echo(note, err=True)


@app.command()
def merge(roles: Roles = None, output_format: output.FormatOption = output.Format.TEXT) -> None:
    """Carry your changes onto the installed release, by a three-way merge. Exits with 1 if some need your decision."""
    from rolecall_tools.role_copies import merging, stored

    with common.explained_errors():
        results = merging.merge(stored.load_all(_project(), roles or []))
    is_done = not any(result.needs_decision for result in results)
    if output_format is output.Format.TEXT:
        typer.echo("\n".join(merging.summary(results)))
    else:
        output.dump({"ok": is_done, "files": [result._asdict() for result in results]}, output_format)
    raise typer.Exit(0 if is_done else 1)


@app.command()
def check(
    role: Annotated[str | None, typer.Argument(help="Default: every copied store role.", show_default=False)] = None,
    depth: Annotated[
        int | None,
        typer.Option(
            min=0, max=3, help="The most spec edits and faults in a series. One above the default takes minutes."
        ),
    ] = None,
    output_format: output.FormatOption = output.Format.TEXT,
) -> None:
    """Check on a model, with no cluster, that a store's runbook is safe and reaches its spec. Exits with 1 if not."""
    import dataclasses

    from rolecall_tools.model_check import checking, projects

    verdicts: list[checking.Verdict] = []
    with common.explained_errors():
        for verdict in projects.check(_project(), role, depth):
            if output_format is output.Format.TEXT:
                typer.echo("\n" * bool(verdicts) + checking.text(verdict))
            verdicts.append(verdict)
    is_ok = not any(verdict.finding for verdict in verdicts)
    if output_format is not output.Format.TEXT:
        output.dump({"ok": is_ok, "roles": list(map(dataclasses.asdict, verdicts))}, output_format)
    raise typer.Exit(0 if is_ok else 1)


@app.command(hidden=True)
def path(role: str) -> None:
    """Write the role with this project's edits to .rolecall/, and print its folder. Copied scenarios include that."""
    from rolecall_tools.role_copies import copying

    with common.explained_errors():
        typer.echo(copying.export(_project(), role))


def _project() -> Path:
    """The current folder, unless it is a subfolder of a project that has copied roles."""
    return Path.cwd() if Path("watches.yaml").exists() else bundle.folder_with_copies(Path.cwd()) or Path.cwd()

"""How commands print: as text, in colour on a terminal, or as data."""

import enum
import json
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

NOT_WELL = 3  # an exit code. 1 is for a command that could not do its work, and 2 for one that was mistyped


class Format(enum.StrEnum):
    TEXT = "text"
    JSON = "json"
    YAML = "yaml"


Choice = Annotated[Format, typer.Option("--output", "-o", help="How to print it.")]


def console() -> "Console":
    """In a pipe, no line is wrapped."""
    from rich.console import Console

    found = Console(highlight=False)
    return found if found.is_terminal else Console(highlight=False, width=100_000)


def show(*contents: "RenderableType") -> None:
    printer = console()
    with printer.capture() as captured:
        for content in contents:
            printer.print(content)
    typer.echo("".join(f"{line.rstrip()}\n" for line in captured.get().splitlines()), nl=False, color=True)


def dump(data: object, choice: Format, in_a_stream: bool = False) -> None:
    """In a stream, JSON takes one line."""
    import yaml

    if choice is Format.JSON:
        typer.echo(json.dumps(data, indent=None if in_a_stream else 2))
    else:
        plain = json.loads(json.dumps(data))  # or YAML would use anchors
        typer.echo(yaml.safe_dump(plain, sort_keys=False, allow_unicode=True, explicit_start=in_a_stream), nl=False)

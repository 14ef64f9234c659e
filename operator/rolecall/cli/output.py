"""Prints a command's result: as text (in colour on a terminal), JSON or YAML."""

import enum
import json
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

# The command worked, but its result is not good: not Ready, a failed drill or an incomplete plan.
# Exit code 1 means that the command itself failed, and 2 that it was mistyped.
EXIT_UNHEALTHY = 3


class Format(enum.StrEnum):
    TEXT = "text"
    JSON = "json"
    YAML = "yaml"


FormatOption = Annotated[Format, typer.Option("--output", "-o", help="The output format.")]


def console() -> "Console":
    """A Rich console. If the output is not a terminal, it never wraps lines."""
    from rich.console import Console

    found = Console(highlight=False)
    return found if found.is_terminal else Console(highlight=False, width=100_000)


def show(*contents: "RenderableType") -> None:
    printer = console()
    with printer.capture() as captured:
        for content in contents:
            printer.print(content)
    typer.echo("".join(f"{line.rstrip()}\n" for line in captured.get().splitlines()), nl=False, color=True)


def dump(data: object, output_format: Format, streaming: bool = False) -> None:
    """Prints JSON or YAML. With `streaming`, JSON takes one line and YAML starts with `---`."""
    import yaml

    if output_format is Format.JSON:
        typer.echo(json.dumps(data, indent=None if streaming else 2))
    else:
        plain = json.loads(json.dumps(data))  # a copy with no shared objects, so that YAML uses no anchors
        typer.echo(yaml.safe_dump(plain, sort_keys=False, allow_unicode=True, explicit_start=streaming), nl=False)

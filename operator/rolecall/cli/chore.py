"""Shared by the commands that ask the operator for some work, and show its progress until it is done."""

import datetime
import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from rolecall.cli import cluster, common, output

if TYPE_CHECKING:
    from rolecall.kube.client import Client
    from rolecall.kube.objects import Key, Object
    from rolecall_tools.chores.progress import Progress
    from rolecall_tools.chores.target import Target

_ANSWER_SECONDS = 120

Resource = Annotated[list[str], cluster.resource_argument("As `rolecall status` lists it.")]
Wait = Annotated[bool, typer.Option(help="Wait until the work is done.")]
Timeout = Annotated[str | None, typer.Option(help="Stop waiting after this long, such as 10m. The work goes on.")]


def seconds(timeout: str | None) -> float:
    """Call this before anything is written, so that a mistyped flag changes nothing."""
    return (common.duration("--timeout", timeout) if timeout else 0) or math.inf


def say(message: str) -> None:
    from rolecall_tools.display import parts

    output.show(parts.text(message))


async def follow(
    client: "Client",
    key: "Key",
    read: Callable[["Object"], "Progress"],
    limit: float,
    afterwards: str = "",
    show: Callable[[str], None] = say,
) -> "Object":
    """Shows each new message until the work is done, and returns the object. Otherwise it ends the command.

    `afterwards` says what becomes of the work if the command stops waiting for it.
    """
    from rolecall_tools.chores.progress import Progress, Stage
    from rolecall_tools.display import parts

    started, shown, uid = time.monotonic(), "", None
    async for found in cluster.poll(lambda: client.get(key.path)):
        uid = uid or (found and found["metadata"]["uid"])
        is_there = found and found["metadata"]["uid"] == uid
        stage, message = read(found) if found and is_there else Progress(Stage.FAILED, f"{key} has been deleted.")
        waited = time.monotonic() - started
        if stage is Stage.FAILED:
            break
        if message and message != shown:
            show(f"[{waited:3.0f} s] {(shown := message)}")
        if found and stage is Stage.DONE:
            return found
        if stage is Stage.UNANSWERED and waited > min(limit, _ANSWER_SECONDS):
            message = f"No operator has answered in {waited:.0f} s. See `rolecall catalog`. {afterwards}"
            break
        if waited > limit:
            message = f"It is not done after {waited:.0f} s. {afterwards}"
            break
    typer.echo(f"Error: {parts.text(message.strip()).plain}", err=True)
    raise typer.Exit(output.EXIT_UNHEALTHY)


async def request(target: "Target", annotation: str, prefix: str, wait: bool, limit: float) -> None:
    """Asks for a restart or a failover. The time makes the annotation's value a new one."""
    from rolecall_tools.chores import progress

    await target.require(annotation.partition("/")[2])
    target.require_active()
    key, value = target.key, prefix + datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    await target.annotate(annotation, value)
    say(f"Annotated {key} with {annotation}={value}")
    if wait:
        stands = progress.request_stands(key, annotation)
        await follow(
            target.client, key, lambda found: progress.of_request(key, found, annotation, value), limit, stands
        )


async def await_operation(
    client: "Client", key: "Key", read: Callable[["Key", "Object"], "Progress"], wait: bool, limit: float
) -> None:
    """Follows a backup or a restore that was just created."""
    from rolecall_tools.chores import progress

    say(f"Created {key}")
    if wait:
        await follow(client, key, lambda found: read(key, found), limit, progress.operation_stands(key))

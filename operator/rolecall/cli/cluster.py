"""Shared by the commands that read from a cluster: connecting, polling and shell completion."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from rolecall.cli import common

if TYPE_CHECKING:
    from rolecall.kube.client import Client

T = TypeVar("T")
_POLL_SECONDS, _COMPLETION_SECONDS = 1.0, 3.0

Namespace = Annotated[str | None, typer.Option("--namespace", "-n", help="Default: the kubeconfig context's.")]


def run(kubeconfig: str | None, context: str | None, work: Callable[["Client"], Coroutine[Any, Any, T]]) -> T:
    """Runs `work` with a connected client. User errors end the command with a message."""
    from rolecall.kube.client import Client
    from rolecall.kube.credentials import Credentials

    async def connected() -> T:
        async with contextlib.aclosing(Client(Credentials(kubeconfig, context))) as client:
            return await work(client)

    with common.explained_errors():
        return common.run_async(connected())


async def poll(fetch: Callable[[], Awaitable[T]]) -> AsyncIterator[T]:
    """Yields the result of `fetch` every second. After the first success, it retries while the API server is down."""
    import asyncio

    from rolecall.kube.client import ApiError

    yield await fetch()
    is_unavailable = False
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        try:
            found = await fetch()
        except ApiError as error:
            if 0 < error.status < 500 and error.status != 429:
                raise
            if not is_unavailable:
                typer.echo(f"The API server is unavailable. Retrying: {error}", err=True)
            is_unavailable = True
        else:
            is_unavailable = False
            yield found


def complete_resource(ctx: typer.Context, incomplete: str) -> list[str]:
    """Shell completion for KIND/NAME."""
    import asyncio

    from rolecall.kube.client import Client
    from rolecall.kube.credentials import Credentials
    from rolecall_tools.inspection import reports

    async def names() -> list[str]:
        credentials = Credentials(ctx.params.get("kubeconfig"), ctx.params.get("context"))
        async with asyncio.timeout(_COMPLETION_SECONDS), contextlib.aclosing(Client(credentials)) as client:
            found = await reports.overview(client, None, ctx.params.get("namespace") or credentials.default_namespace())
        return [f"{item['kind'].lower()}/{item['name']}" for item in found["items"]]

    try:
        return [name for name in asyncio.run(names()) if name.startswith(incomplete)]
    except Exception:  # an error must not be printed into the line that the user is typing
        return []


def resource_argument(text: str) -> Any:
    return typer.Argument(metavar="KIND/NAME", help=text, autocompletion=complete_resource, show_default=False)

"""`rolecall shell`: runs a store's own client, logged in, through `kubectl exec`."""

import contextlib
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from rolecall.cli import chore, cluster, common
from rolecall.errors import UsageError

if TYPE_CHECKING:
    from rolecall.kube.client import Client
    from rolecall.kube.objects import Object
    from rolecall_tools.chores.shell import Shell
    from rolecall_tools.chores.target import Target

_START_SECONDS = 300  # a node may have to pull the image


def shell(
    resource: Annotated[str, cluster.resource_argument("As `rolecall status` lists it.")],
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[-- ARGS]", help="For the client.", show_default=False)
    ] = None,
    pod: Annotated[str | None, typer.Option(help="The server to talk to. Default: one that serves clients.")] = None,
    namespace: cluster.Namespace = None,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
) -> None:
    """Open a store's own client, logged in. With ARGS, run it once and exit with its code."""
    from rolecall_tools.chores import shell as shells
    from rolecall_tools.chores import target

    async def find(client: "Client") -> tuple["Target", "Shell", "Object"]:
        store = await target.find(client, [resource], namespace)
        await store.require("shell")
        settings = store.settings("shell", shells.Shell)
        return store, settings, await shells.server(store, settings, pod and pod.removeprefix("pod/"))

    with common.explained_errors():
        if not (kubectl := shutil.which("kubectl") or shutil.which("oc")):
            raise UsageError("`rolecall shell` needs kubectl or oc. Install one, or add its folder to PATH.")
    store, settings, server = cluster.run(kubeconfig, context, find)
    flags = {"--kubeconfig": kubeconfig, "--context": context, "--namespace": store.key.namespace}
    with contextlib.ExitStack() as stack:
        name, container = server["metadata"]["name"], settings.container
        if settings.client_pod:
            manifest = shells.client_pod(store, settings, server)
            name, container = stack.enter_context(_running(manifest, store.key.namespace, kubeconfig, context))
        start = [kubectl, *(f"{flag}={value}" for flag, value in flags.items() if value), "exec", name, "-c", container]
        if settings.needs_arguments and not arguments:
            code = _prompt(store.key.name, [*start, "--", *settings.command])
        else:
            streams = "-it" if sys.stdin.isatty() and sys.stdout.isatty() else "-i"
            code = subprocess.call([*start, streams, "--", *settings.command, *(arguments or [])])
    raise typer.Exit(code)


@contextlib.contextmanager
def _running(
    manifest: "Object", namespace: str, kubeconfig: str | None, context: str | None
) -> Iterator[tuple[str, str]]:
    """Yields the names of a new pod and its container, once that runs. The pod is deleted however the command ends."""
    from rolecall.kube.objects import Key
    from rolecall_tools.chores.shell import POD, start_of

    pod = cluster.run(kubeconfig, context, lambda client: client.request("POST", POD.path(namespace), manifest))
    key, container = Key(POD, namespace, pod["metadata"]["name"]), manifest["spec"]["containers"][0]["name"]

    async def start(client: "Client") -> None:
        await chore.follow(
            client,
            key,
            lambda now: start_of(now, container),
            _START_SECONDS,
            show=lambda line: typer.echo(line, err=True),
        )

    try:
        signal.signal(signal.SIGHUP, lambda number, _: sys.exit(128 + number))
        cluster.run(kubeconfig, context, start)
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # `run` has its own handler
        yield key.name, container
    finally:
        cluster.run(kubeconfig, context, lambda client: client.request("DELETE", key.path))


def _prompt(name: str, command: list[str]) -> int:
    """Runs a client that has no prompt of its own once for each line. Returns the last exit code that was not 0.

    On a terminal a failed line is just shown, and Ctrl-C ends only that line.
    """
    code, is_terminal = 0, sys.stdin.isatty()
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401  (gives `input` a history)
    while True:
        try:
            words = shlex.split(input(f"{name}> " if is_terminal else ""))
            if words in (["exit"], ["quit"]):
                raise EOFError
            code = (subprocess.call([*command, *words]) if words else 0) or code
        except EOFError:
            return 0 if is_terminal else code
        except ValueError as error:
            typer.echo(f"Error: {error}.", err=True)
            code = 1
        except KeyboardInterrupt:
            if not is_terminal:
                raise
            typer.echo()

"""`rolecall install` and `rolecall uninstall`: a project's CRDs."""

from typing import Annotated

import typer

from rolecall.cli import common


def install(kubeconfig: common.Kubeconfig = None, context: common.Context = None) -> None:
    """Install or update the CRDs of the project in the current folder, else the bundled ones."""
    import asyncio

    from rolecall import crds

    with common.explained_errors():
        for name in asyncio.run(crds.install(kubeconfig, context)):
            typer.echo(f"Installed {name}")


def uninstall(
    force: Annotated[bool, typer.Option("--force", help="Also delete the resources that still exist.")] = False,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
) -> None:
    """Remove those CRDs. Refuses while resources of their kinds exist, since they would go too."""
    import asyncio

    from rolecall import crds

    with common.explained_errors():
        for name in asyncio.run(crds.uninstall(kubeconfig, context, force)):
            typer.echo(f"Removed {name}")

"""`rolecall install` and `rolecall uninstall`: a project's CRDs, and the operator in the cluster."""

from typing import Annotated

import typer

from rolecall.cli import common
from rolecall.errors import UsageError

Namespace = Annotated[
    str | None, typer.Option("--namespace", "-n", help="The operator runs in this namespace, and watches only it.")
]


def install(
    image: Annotated[str | None, typer.Option(help="Also run the operator in the cluster, from this image.")] = None,
    namespace: Namespace = None,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
) -> None:
    """Install or update the CRDs of the project in the current folder, else the bundled ones."""
    import asyncio

    from rolecall_tools.install import crds, deployment

    with common.explained_errors():
        if namespace and not image:
            raise UsageError("--namespace is for the operator, so add --image. CRDs have no namespace.")
        operator_objects = deployment.objects(image, namespace) if image else []
        for name in asyncio.run(crds.install(kubeconfig, context, operator_objects)):
            typer.echo(f"Installed {name}")


def uninstall(
    operator: Annotated[bool, typer.Option("--operator", help="Remove the operator, and leave the CRDs.")] = False,
    namespace: Namespace = None,
    force: Annotated[bool, typer.Option("--force", help="Also delete the resources that still exist.")] = False,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
) -> None:
    """Remove the project's CRDs. Refuses while resources of those kinds exist, because they would be deleted too."""
    import asyncio

    from rolecall_tools.install import crds, deployment

    with common.explained_errors():
        if namespace and not operator:
            raise UsageError("--namespace is for the operator, so add --operator. CRDs have no namespace.")
        if operator:
            work = crds.remove(kubeconfig, context, deployment.own_objects(namespace))
        else:
            work = crds.uninstall(kubeconfig, context, force)
        for name in asyncio.run(work):
            typer.echo(f"Removed {name}")

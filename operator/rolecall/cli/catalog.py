"""`rolecall catalog`: lists the kinds that rolecall operates in this cluster."""

from typing import Annotated

import typer

from rolecall.cli import cluster, common, output


def catalog(
    namespace: Annotated[
        str, typer.Option("--namespace", "-n", help="Count resources only in this one. Default: all.")
    ] = "",
    output_format: output.FormatOption = output.Format.TEXT,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
) -> None:
    """List each kind with the operator that serves it, its abilities, and the states of its resources."""
    from rolecall_tools.display import resources
    from rolecall_tools.inspection import reports

    found = cluster.run(kubeconfig, context, lambda client: reports.catalog(client, namespace))
    if output_format is output.Format.TEXT:
        output.show(resources.catalog(found))
    else:
        output.dump(found, output_format)

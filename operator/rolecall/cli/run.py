"""`rolecall run`: the operator."""

import os
from typing import Annotated

import typer

from rolecall.cli import common

_SPARE_WORKERS = 8


def run(
    watches_file: common.WatchesFile = None,
    max_concurrent_reconciles: Annotated[
        int | None,
        typer.Option(min=1, help="Runs at once. Default: the CPU count, and more if runs hang."),
    ] = None,
    reconcile_period: Annotated[
        str | None, typer.Option(help="Time between periodic checks where the watch sets none; 0s for no checks.")
    ] = None,
    metrics_bind_address: Annotated[str | None, typer.Option(help="Where /metrics listens; 0 for nowhere.")] = None,
    health_probe_bind_address: Annotated[
        str | None, typer.Option(help="Where /healthz and /readyz listen; 0 for nowhere.")
    ] = None,
    engine: common.EngineChoice = common.Engine.WARM,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
    verbose: common.Verbose = False,
) -> None:
    """Run the operator. WATCH_NAMESPACE limits it to a comma-separated list of namespaces."""
    import asyncio

    from rolecall import controller, service
    from rolecall.kube.credentials import Credentials
    from rolecall.watches import loading

    common.start_logging(verbose)
    with common.explained_errors():
        path = common.watches_path(watches_file)
        watches = loading.load(path)
        options = controller.Options(
            project=path.absolute().parent,
            workers=max_concurrent_reconciles or common.default_workers(),
            spare_workers=0 if max_concurrent_reconciles else _SPARE_WORKERS,
            warm=engine is common.Engine.WARM,
            namespaces=[name.strip() for name in os.environ.get("WATCH_NAMESPACE", "").split(",") if name.strip()],
            reconcile_period=common.duration("--reconcile-period", reconcile_period) if reconcile_period else None,
        )
        credentials = Credentials(kubeconfig, context)
        asyncio.run(service.serve(credentials, watches, options, metrics_bind_address, health_probe_bind_address))

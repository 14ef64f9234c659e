"""`rolecall run`: the operator. It takes every flag of Operator SDK's `ansible-operator run`."""

import dataclasses
import enum
import importlib.metadata
import logging
import os
import shlex
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rolecall.cli import common
from rolecall.errors import UsageError

if TYPE_CHECKING:
    from rolecall.config.watch import Watch
    from rolecall.kube.credentials import Credentials
    from rolecall.loop.leader_election import Rules
    from rolecall.overlay import manager

AS_SDK = "as-sdk"  # Typer's context object when this command runs as `ansible-operator`
_SPARE_WORKERS = 8  # extra workers, used only while runs hang
_LEVELS = {"debug": logging.DEBUG, "info": logging.INFO, "error": logging.ERROR, "panic": logging.CRITICAL}


class LogFormat(enum.StrEnum):
    TEXT = "text"
    JSON = "json"


def _option(panel: str, text: str, *names: str, **options: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, **options)


def _hidden(*names: str) -> Any:
    """A flag of Operator SDK that is accepted for compatibility, and left out of --help."""
    return typer.Option(*names, hidden=True)


def run(
    invocation: typer.Context,
    watches_file: common.WatchesFile = None,
    kinds: Annotated[
        str, typer.Option(envvar="ROLECALL_KINDS", help="Operate only these of the watches' kinds, comma-separated.")
    ] = "",
    selector: Annotated[str, typer.Option(help="Operate only resources with these labels, such as shard=a.")] = "",
    max_concurrent_reconciles: Annotated[
        int | None, typer.Option(min=1, help="The most runs at once. Default: the CPU count, and more if runs hang.")
    ] = None,
    max_rolling: Annotated[int, typer.Option(min=0, help="How many stores may roll out at once; 0 for no limit.")] = 3,
    reconcile_period: Annotated[
        str | None, typer.Option(help="Time between periodic runs where the watch sets none; 0s for none.")
    ] = None,
    graceful_shutdown_timeout: Annotated[str | None, typer.Option(help="How long SIGTERM lets runs finish.")] = None,
    registry: Annotated[
        str, _option("Cluster", "Pull the roles' default images from this registry. Default: ROLECALL_REGISTRY.")
    ] = "",
    image_pull_secret: Annotated[
        list[str] | None,
        _option(
            "Cluster", "A Secret in each resource's namespace, to pull with. Default: ROLECALL_IMAGE_PULL_SECRETS."
        ),
    ] = None,
    cluster_domain: Annotated[
        str, _option("Cluster", "The DNS domain. Default: ROLECALL_CLUSTER_DOMAIN, or the one that the operator finds.")
    ] = "",
    overlay: common.Overlay = None,
    record: common.Record = None,
    engine: common.EngineChoice = common.Engine.WARM,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
    leader_elect: Annotated[
        bool, _option("Election", "Work only while holding a Lease.", "--leader-elect/--no-leader-elect")
    ] = False,
    leader_election_id: Annotated[str, _option("Election", "The Lease's name.", envvar="OPERATOR_NAME")] = "rolecall",
    leader_election_namespace: Annotated[
        str | None, _option("Election", "The Lease's namespace. Default: the pod's.")
    ] = None,
    leader_elect_lease_duration: Annotated[str, _option("Election", "How long a standby waits.")] = "15s",
    leader_elect_renew_deadline: Annotated[str, _option("Election", "How long a leader tries to renew.")] = "10s",
    metrics_bind_address: Annotated[str | None, _option("Endpoints", "Where /metrics listens; 0 for nowhere.")] = None,
    metrics_secure: Annotated[bool, _option("Endpoints", "Serve /metrics with TLS.")] = False,
    metrics_require_rbac: Annotated[bool, _option("Endpoints", "Require a token that may get /metrics.")] = False,
    health_probe_bind_address: Annotated[str | None, _option("Endpoints", "Where /healthz and /readyz listen.")] = None,
    proxy_port: Annotated[
        int, _option("Endpoints", "The port of the API proxy. Default: any free one.", min=0, max=65535)
    ] = 0,
    inject_owner_ref: Annotated[bool, _option("Ansible", "Add owner references to what roles create.")] = True,
    ansible_verbosity: Annotated[
        int | None, _option("Ansible", "The number of -v flags for Ansible.", min=0, max=7)
    ] = None,
    ansible_args: Annotated[str, _option("Ansible", "More arguments for ansible-playbook.")] = "",
    ansible_roles_path: Annotated[str, _option("Ansible", "Sets ANSIBLE_ROLES_PATH.")] = "",
    ansible_collections_path: Annotated[str, _option("Ansible", "Sets ANSIBLE_COLLECTIONS_PATH.")] = "",
    ansible_log_events: Annotated[
        str | None, _option("Log", "Ansible events to log: nothing, tasks or everything.")
    ] = None,
    log_format: Annotated[LogFormat | None, _option("Log", "json adds fields for the resource and run ID.")] = None,
    verbose: common.Verbose = False,
    zap_devel: Annotated[bool, _hidden()] = False,
    zap_encoder: Annotated[str, _hidden()] = "",
    zap_log_level: Annotated[str, _hidden()] = "",
    zap_stacktrace_level: Annotated[str, _hidden()] = "",
    zap_time_encoding: Annotated[str, _hidden()] = "",
    enable_http2: Annotated[bool, _hidden()] = False,
    leader_elect_resource_lock: Annotated[str, _hidden()] = "",
) -> None:
    """Run the operator. WATCH_NAMESPACE limits it to a comma-separated list of namespaces."""
    import asyncio

    from rolecall.config import cluster_settings, kind_choice, project
    from rolecall.kube import heartbeat
    from rolecall.kube.credentials import Credentials
    from rolecall.loop import service
    from rolecall.loop.options import Options, RunOptions
    from rolecall.proxy.recording import CallsFile
    from rolecall.sdk import project_config, settings
    from rolecall.telemetry import logs

    as_sdk = invocation.obj == AS_SDK
    debug = verbose or zap_devel or zap_log_level.isdecimal()
    encoder = log_format or zap_encoder or ("json" if as_sdk and not zap_devel else "text")
    logs.start(_LEVELS.get(zap_log_level.lower(), logging.DEBUG if debug else logging.INFO), encoder == "json")
    paths = {"ANSIBLE_ROLES_PATH": ansible_roles_path, "ANSIBLE_COLLECTIONS_PATH": ansible_collections_path}
    os.environ.update({name: path for name, path in paths.items() if path})
    with common.explained_errors():
        if metrics_require_rbac and not metrics_secure:
            raise UsageError("--metrics-require-rbac would receive tokens without TLS. Add --metrics-secure.")
        path = common.watches_path(watches_file)
        if as_sdk:
            project_config.pass_over(path.absolute().parent)
        offered = common.watches_to_run(path, overlay)
        chosen = kind_choice.choose([watch.kind for watch in offered], [kinds])
        watches, shard_labels = _apply_selector(
            selector, [watch for watch in offered if {watch.kind, *watch.watched_with} & {*chosen}]
        )
        workers = max_concurrent_reconciles or common.default_workers()
        limits = [settings.max_concurrent_runs(watch) or (workers if as_sdk else None) for watch in watches]
        events = (ansible_log_events or ("tasks" if as_sdk else "nothing")).lower()
        cluster = cluster_settings.read(registry, image_pull_secret or (), cluster_domain)
        credentials = Credentials(kubeconfig, context)
        # In a pod, the whole cluster can reach the default address, so protect it by default.
        # If one of these flags is given, the metrics flags behave as in Operator SDK.
        if credentials.in_pod and not (as_sdk or metrics_bind_address or metrics_secure):
            metrics_secure = metrics_require_rbac = True
        options = Options(
            project=path.absolute().parent,
            # Operator SDK's limits are per kind. Add them up, because one kind's role may wait for another kind's run.
            workers=sum(filter(None, limits)) if as_sdk else max([workers, *filter(None, limits)]),
            workers_by_watch=limits,
            spare_workers=0 if max_concurrent_reconciles or as_sdk else _SPARE_WORKERS,
            warm=engine is common.Engine.WARM,
            namespaces=[name.strip() for name in os.environ.get("WATCH_NAMESPACE", "").split(",") if name.strip()],
            reconcile_period=common.duration("--reconcile-period", reconcile_period) if reconcile_period else None,
            max_rolling=max_rolling,
            proxy_port=proxy_port,
            as_sdk=as_sdk,
            unused_watches=[watch for watch in offered if watch.kind not in chosen],
            cluster=cluster,
            runs=RunOptions(
                verbosity=2 * as_sdk if ansible_verbosity is None else ansible_verbosity,
                arguments=_arguments(ansible_args),
                inject_owners=inject_owner_ref,
                shard_labels=shard_labels,
                log_events=events if events in ("nothing", "everything") else "tasks",
                keep_output=as_sdk,
                calls_file=CallsFile(record) if record else None,
            ),
            overlay=_overlay(credentials, overlay, leader_election_id) if overlay else None,
        )
        # Outside the cluster, put the heartbeat in a watched namespace. RBAC may not allow any other.
        home = credentials.default_namespace()
        own_heartbeat = heartbeat.Heartbeat(
            name=leader_election_id if leader_election_id != "rolecall" else project.name_of(options.project),
            namespace=home if credentials.in_pod else next(iter(options.namespaces), home),
            kinds=[f"{watch.kind}.{watch.group}".rstrip(".") for watch in watches],
            namespaces=list(options.namespaces),
            selector=selector,
            overlay=str(options.overlay.source) if options.overlay else "",
            cluster=dataclasses.asdict(cluster),
            version=importlib.metadata.version("rolecall"),
        )
        lease = leader_election_id, leader_election_namespace, leader_elect_lease_duration, leader_elect_renew_deadline
        serving = service.Serving(
            own_heartbeat,
            metrics_address=metrics_bind_address,
            health_address=health_probe_bind_address,
            secure_metrics=metrics_secure,
            metrics_need_rbac=metrics_require_rbac,
            lease=_lease(credentials, *lease) if leader_elect else None,
            grace=common.duration(
                "--graceful-shutdown-timeout", graceful_shutdown_timeout or ("30s" if as_sdk else "20s")
            ),
        )
        asyncio.run(service.serve(credentials, watches, options, serving))


def _apply_selector(selector: str, watches: list["Watch"]) -> tuple[list["Watch"], list[str]]:
    """Returns the watches with --selector added to their own selectors, and the label keys that it uses."""
    from rolecall.config.watch import Expression
    from rolecall.kube import selectors

    try:
        terms = selectors.parse_strictly(selector)
    except ValueError as error:
        raise UsageError(f"--selector: {error}.") from None
    expressions = [Expression(key=term.key, operator=term.operator, values=list(term.values)) for term in terms]
    narrowed = [
        watch.model_copy(
            update={
                "selector": watch.selector.model_copy(
                    update={"match_expressions": watch.selector.match_expressions + expressions}
                )
            }
        )
        for watch in watches
    ]
    return narrowed, [term.key for term in terms]


def _overlay(credentials: "Credentials", text: str, name: str) -> "manager.Settings":
    """The overlay's source, and the ConfigMap that stores its last accepted revision, if there can be one."""
    from rolecall.overlay import manager, sources

    home = credentials.default_namespace()
    source = sources.parse(text, home)
    if isinstance(source, sources.ConfigMap):
        return manager.Settings(source, source.accepted)
    if credentials.in_pod:
        volume = sources.Folder(source.path, outlives_upgrades=True)
        return manager.Settings(volume, sources.ConfigMap(home, f"{name}-volume").accepted)
    return manager.Settings(source)


def _arguments(text: str) -> list[str]:
    """Splits --ansible-args as a shell would, after removing single quotes around the whole value."""
    try:
        return shlex.split(text[1:-1] if len(text) > 1 and text[0] == text[-1] == "'" else text)
    except ValueError as error:
        raise UsageError(f"--ansible-args: {error}; quote it as for a shell.") from None


def _lease(credentials: "Credentials", name: str, namespace: str | None, duration: str, deadline: str) -> "Rules":
    from rolecall.loop.leader_election import Rules

    lease_seconds = common.duration("--leader-elect-lease-duration", duration)
    renew_seconds = common.duration("--leader-elect-renew-deadline", deadline)
    if not 2 < renew_seconds < lease_seconds:
        raise UsageError("--leader-elect-renew-deadline must be above 2s, and below --leader-elect-lease-duration.")
    return Rules(name, namespace or credentials.default_namespace(), lease_seconds, renew_seconds)

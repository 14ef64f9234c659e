"""`rolecall publish`: sends new roles to a running operator, without a new image."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rolecall import bundle
from rolecall.cli import cluster, common, output
from rolecall.errors import UsageError

if TYPE_CHECKING:
    from rolecall.kube.client import Client
    from rolecall.overlay.sources import OverlayStatus
    from rolecall.overlay.trees import Tree


def publish(
    folder: Annotated[
        Path | None,
        typer.Argument(
            help="A role, or a folder with roles/, playbooks/ or hooks/. Default: the project, if it has copied roles."
        ),
    ] = None,
    selector: Annotated[
        str | None, typer.Option("--selector", "-l", help="Publish as a canary, only for resources with these labels.")
    ] = None,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Go back to the operator's own roles.")] = False,
    withdraw_canary: Annotated[bool, typer.Option("--withdraw-canary", help="Withdraw only the canary.")] = False,
    skip_check: Annotated[
        bool, typer.Option("--skip-check", help="Do not run `rolecall role check` on an edited store role first.")
    ] = False,
    to: Annotated[str | None, typer.Option(help="The ConfigMap, as NAMESPACE/NAME. Default: the operator's.")] = None,
    timeout: Annotated[str, typer.Option(help="How long to wait for the operator's check; 0s to not wait.")] = "2m",
    namespace: Annotated[str | None, typer.Option("--namespace", "-n", help="The operator's namespace.")] = None,
    output_format: output.FormatOption = output.Format.TEXT,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
) -> None:
    """Override the running operator's roles with a folder. Exits with 1 if the operator refuses it."""
    from rolecall.config import watches_file
    from rolecall.overlay import origin, trees
    from rolecall_tools import publishing

    if not (folder or withdraw or withdraw_canary):
        folder = bundle.folder_with_copies(Path.cwd())

    async def work(client: "Client") -> "OverlayStatus | None":
        if bool(folder) + withdraw + withdraw_canary != 1 or (selector is not None and not folder):
            raise UsageError("Give a folder, with or without --selector; or else --withdraw or --withdraw-canary.")
        seconds, files = common.duration("--timeout", timeout), _read_folder(folder, selector) if folder else {}
        project = folder if folder and (folder / "watches.yaml").exists() else None
        has_copies = bool(project and origin.records(files))
        watches = (
            watches_file.load(common.watches_path(project and project / "watches.yaml")) if has_copies or not to else []
        )
        if to:
            config_map = publishing.target(to, namespace or client.credentials.default_namespace())
        else:
            edited = publishing.watches_using_copies(project, watches, files) if project and has_copies else []
            config_map = await publishing.find_target(client, watches, namespace, preferred=edited)
        if project and has_copies:
            files, left_out = await publishing.part_for(client, config_map, project, watches, files)
            if left_out:
                typer.echo(f"Not sent, as this operator does not serve their kinds: {', '.join(left_out)}.", err=True)
        if not skip_check:
            _check_runbooks(files)
        files = origin.stamped(files)
        try:
            tree = await publishing.publish(client, config_map, files, "" if withdraw_canary else selector)
        except trees.Unreadable as error:
            raise UsageError(f"{config_map}: {error} Publish for all resources first.") from None
        if output_format is output.Format.TEXT:
            typer.echo(f"Sent revision {trees.revision(files)} to {config_map}." if files else f"Updated {config_map}.")
        verdict = await publishing.wait_for_verdict(client, config_map, tree, seconds) if seconds else None
        if seconds and not verdict:
            raise UsageError(f"No operator checked it within {timeout}. Is one running with --overlay {config_map}?")
        if verdict and verdict.canary and await publishing.count_canaries(client, config_map, verdict.selector) == 0:
            typer.echo(f"Warning: no resource matches {verdict.selector} yet, so none runs the canary.", err=True)
        return verdict

    verdict = cluster.run(kubeconfig, context, work)
    # Files that the operator has already are not refused again, even if it leaves some of them out.
    left_out = verdict.outdated.get("canary" if selector else "stable") if verdict and folder else None
    if output_format is not output.Format.TEXT:
        output.dump(verdict and dataclasses.asdict(verdict), output_format)
    elif verdict:
        for problem in filter(None, (*verdict.problems.values(), left_out)):
            typer.echo(f"Error: {problem}", err=True)
        runs, others = "still run" if verdict.problems else "now run", "All other" if verdict.canary else "All"
        if verdict.canary:
            typer.echo(f"Resources with {verdict.selector} {runs} revision {verdict.canary}.")
        stable = f"revision {verdict.stable}" if verdict.stable else "the operator's own roles"
        typer.echo(f"{others} resources {'run' if verdict.canary else runs} {stable}.")
        typer.echo("Check them with `rolecall status -A`. Edits to watches.yaml and to CRDs are not published.")
    raise typer.Exit(1 if left_out or (verdict and verdict.problems) else 0)


def _read_folder(folder: Path, selector: str | None) -> "Tree":
    from rolecall.kube import selectors
    from rolecall.overlay import trees

    try:
        files = trees.read(folder)
        if selector is not None and not selectors.parse_strictly(selector):
            raise ValueError("say which resources get it first, such as ring=first")
    except trees.Unreadable as error:
        raise UsageError(str(error)) from None
    except ValueError as error:
        raise UsageError(f"--selector: {error}.") from None
    if not files:
        raise UsageError(f"{folder} has no files. To go back to the operator's own roles, use --withdraw.")
    _check_files(files, folder)
    return files


def _check_files(files: "Tree", folder: Path) -> None:
    """Checks the copied roles. Only the operator knows its project's own roles, so it checks the rest."""
    from rolecall.overlay import copies, origin, syntax_check, trees

    try:
        recorded = origin.records(files)
    except trees.Unreadable as error:
        raise UsageError(str(error)) from None
    for name, content in files.items():
        if line := syntax_check.conflict_line(content):
            raise UsageError(f"Nothing was published. {name}:{line} has a merge conflict. Resolve it first.")
    copies.check(files, recorded)
    if recorded:
        copies.refuse_replaced_plugins(files, folder)
    for unit in origin.units(files):
        if unit not in recorded and not origin.keeps_data(unit) and origin.replaces_files(files, unit):
            typer.echo(
                f"Warning: {unit} records no release, so it is taken to be made for the installed one.", err=True
            )


def _check_runbooks(files: "Tree") -> None:
    """Refuses a store's runbook that is not safe. One that only never finishes may be meant, as with a lasting hold."""
    from rolecall_tools.model_check import checking, projects

    refusal = "Nothing was published. If you are sure that the runbook is right, add --skip-check."
    try:
        verdicts = list(projects.check_overlay(files))
    except UsageError as error:
        raise UsageError(f"{error}\n{refusal}") from None
    for verdict in verdicts:
        if verdict.finding and verdict.finding.rule == "safety":
            raise UsageError(f"{checking.text(verdict)}\n\n{refusal}")
        gaps = [" Not covered:", *verdict.not_covered] if verdict.not_covered else []
        passes = f"{verdict.role} passes `rolecall role check`." + "\n  ".join(gaps)
        typer.echo(f"Warning: {checking.text(verdict)}" if verdict.finding else passes, err=True)

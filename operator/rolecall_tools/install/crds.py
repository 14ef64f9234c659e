"""Installs and removes a project's CRDs, the RunLog CRD, and the admission policy that protects them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rolecall import bundle
from rolecall.config import kind_choice, project, watches_file
from rolecall.config.watch import Watch
from rolecall.errors import UsageError
from rolecall.kube import manifests
from rolecall.kube.client import Client
from rolecall.kube.objects import Object
from rolecall.status import run_log
from rolecall_tools.inspection import kinds
from rolecall_tools.install import bundled_kinds, crd_guard


@dataclass(frozen=True)
class Selection:
    """The cluster-wide objects that the chosen kinds need."""

    crds: list[Object]  # with the RunLog CRD
    stand_ins: list[Object]  # CRDs that are installed only if they are absent
    needs_guard: bool


def select(names: Sequence[str] = ()) -> Selection:
    """What the project in the current folder needs for these kinds, or for all without a name."""
    root, watches = _this_project()
    crds = _project_crds()
    offered = [_kind(crd) for crd in crds]
    chosen = kind_choice.choose(offered, names)
    if bundled := [_kind(crd) for crd in crds if _kind(crd) in chosen and crd["spec"]["group"] == bundled_kinds.GROUP]:
        chosen += bundled_kinds.kinds_of(bundled_kinds.bringing(bundled))
    crds = [crd for crd in crds if _kind(crd) in chosen]
    if project.read(Path.cwd()):  # projects from an older `rolecall init` do not have the label yet
        crds = list(map(crd_guard.protected, crds))
    stand_ins = third_party(root, watches, chosen if names else ())
    return Selection([*crds, _run_log_crd()], stand_ins, any(map(crd_guard.covers, crds)))


async def install(client: Client, selection: Selection) -> list[str]:
    """Returns the names of what it installed."""
    guard = await crd_guard.install(client) if selection.needs_guard else []
    crds = [*selection.crds, *[crd for crd in selection.stand_ins if not await is_installed(client, crd)]]
    for crd in crds:
        await manifests.install_crd(client, crd)
    return [*(crd["metadata"]["name"] for crd in crds), *guard]


async def is_installed(client: Client, crd: Object) -> bool:
    return bool(await client.get((await manifests.locate(client, crd)).path, metadata_only=True))


async def uninstall(client: Client, force: bool) -> list[str]:
    """Removes the project's own CRDs. Those of a collection stay, because another operator may serve them."""
    crds = _project_crds(with_collections=False)
    keys = [await manifests.locate(client, crd) for crd in crds]
    installed = {key: crd for key in keys if (crd := await client.get(key.path))}
    in_use = [key.name for key, crd in installed.items() if await _has_resources(client, crd)]
    if in_use and not force:
        raise UsageError(
            "Nothing was removed: resources of these kinds still exist. "
            "Removing a CRD would delete its resources and all that they own.\n"
            f"List them with `kubectl get -A {','.join(in_use)}` and delete them first, or pass --force."
        )
    shared = await manifests.locate(client, _run_log_crd())
    if (crd := await client.get(shared.path)) and not await _run_logs_still_needed(client, crds):
        installed[shared] = crd
    for key in installed:
        await crd_guard.delete_crd(client, key)
    guard = await crd_guard.remove_if_unused(client)
    return [*(key.name for key in installed), *guard]


def of_project(root: Path, watches: Sequence[Watch]) -> list[Object]:
    """The project's own CRDs, and each collection's CRDs in the API groups that the watches use from it."""
    groups = {(watch.collection, watch.group) for watch in watches if watch.collection}
    shared = [
        crd
        for folder, group in sorted(groups)
        for crd in manifests.project_crds(folder)
        if crd["spec"]["group"] == group
    ]
    return list({crd["metadata"]["name"]: crd for crd in [*shared, *manifests.project_crds(root)]}.values())


def _kind(crd: Object) -> str:
    return str(crd["spec"]["names"]["kind"])


def _run_log_crd() -> Object:
    return manifests.read(bundle.ROOT / "deploy/runlog/crd.yaml")[0]


async def _run_logs_still_needed(client: Client, leaving: Sequence[Object]) -> bool:
    """Whether any other project's kind remains. All projects share the RunLog CRD."""
    names = {(crd["spec"]["group"], crd["spec"]["names"]["kind"]) for crd in leaving}
    ours = {(each.kind.group, each.kind.name) for each in await kinds.served(client) if each.in_our_category}
    run_logs = (await client.request("GET", run_log.RUN_LOG.path()))["items"]
    owners = [owner for each in run_logs for owner in each["metadata"].get("ownerReferences", [])]
    return bool((ours | {(owner["apiVersion"].rpartition("/")[0], owner["kind"]) for owner in owners}) - names)


def _this_project(with_collections: bool = True) -> tuple[Path, list[Watch]]:
    root = Path.cwd() if manifests.project_crds(Path.cwd()) else bundle.project_root()
    file = root / "watches.yaml"
    # Load watches.yaml only if it names a collection. Loading fails if its roles exist only in the image.
    names_a_collection = file.exists() and re.search(
        rb"(?m)^[^#]*\bcollection\s*:", file.read_bytes().replace(b"\0", b"")
    )
    return root, watches_file.load(file) if names_a_collection and with_collections else []


def third_party(root: Path, watches: Sequence[Watch], chosen: Sequence[str] = ()) -> list[Object]:
    """Stand-in CRDs for other projects' kinds. They are installed if absent, and never replaced or removed.

    A bundled one comes only with the kind that reads it.
    """
    folders = sorted({root, *(watch.collection for watch in watches if watch.collection)})
    files = [file for folder in folders for file in sorted(folder.glob("deploy/crds/if-absent/*.yaml"))]
    if files and (operated := {*(chosen or (watch.kind for watch in watches))}):
        unused = [each for each in bundled_kinds.families() if operated.isdisjoint(each.kinds)]
        files = [file for file in files if not any(file.resolve() in each.if_absent for each in unused)]
    return [crd for file in files for crd in manifests.read(file)]


def _project_crds(with_collections: bool = True) -> list[Object]:
    crds = of_project(*_this_project(with_collections))
    if not crds:
        raise UsageError(
            f"This project has a watches.yaml but no CRDs of its own; they belong in {manifests.CRD_FOLDERS[0]}/."
        )
    return crds


async def _has_resources(client: Client, crd: Object) -> bool:
    spec = crd["spec"]
    version = next(version["name"] for version in spec["versions"] if version["served"])
    page = await client.request(
        "GET", f"/apis/{spec['group']}/{version}/{spec['names']['plural']}", params={"limit": "1"}
    )
    return bool(page["items"])

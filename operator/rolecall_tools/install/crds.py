"""Installs and removes a project's CRDs, the RunLog CRD, and the admission policy that protects them."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path

from rolecall import bundle
from rolecall.config import project, watches_file
from rolecall.config.watch import Watch
from rolecall.errors import UsageError
from rolecall.kube import manifests
from rolecall.kube.client import Client
from rolecall.kube.credentials import Credentials
from rolecall.kube.objects import Object
from rolecall.status import run_log
from rolecall_tools.inspection import kinds
from rolecall_tools.install import crd_guard


async def install(kubeconfig: str | None, context: str | None, other_objects: Sequence[Object] = ()) -> list[str]:
    """Installs the CRDs and then `other_objects`. Returns the names of all that it installed."""
    crds = _project_crds()
    if project.read(Path.cwd()):  # projects from an older `rolecall init` do not have the label yet
        crds = list(map(crd_guard.protected, crds))
        other_objects = [crd_guard.protected(each) if each["kind"] == "Namespace" else each for each in other_objects]
    needs_guard = any(map(crd_guard.covers, crds))
    crds.append(_run_log_crd())
    async with contextlib.aclosing(Client(Credentials(kubeconfig, context))) as client:
        guard = await crd_guard.install(client) if needs_guard else []
        for crd in crds:
            await manifests.install_crd(client, crd)
        for crd in third_party(*_this_project()):
            if not await is_installed(client, crd):
                await manifests.install_crd(client, crd)
                crds.append(crd)
        keys = [await manifests.locate(client, manifest) for manifest in other_objects]
        for key, manifest in zip(keys, other_objects, strict=True):
            await client.apply(key.path, manifest)
    return [*(crd["metadata"]["name"] for crd in crds), *guard, *map(str, keys)]


async def is_installed(client: Client, crd: Object) -> bool:
    return bool(await client.get((await manifests.locate(client, crd)).path, metadata_only=True))


async def remove(kubeconfig: str | None, context: str | None, objects: Sequence[Object]) -> list[str]:
    """Deletes those of the objects that exist, and returns their names."""
    async with contextlib.aclosing(Client(Credentials(kubeconfig, context))) as client:
        keys = [await manifests.locate(client, manifest) for manifest in objects]
        found = [key for key in keys if await client.get(key.path, metadata_only=True)]
        for key in found:
            await client.request("DELETE", key.path)
    return list(map(str, found))


async def uninstall(kubeconfig: str | None, context: str | None, force: bool) -> list[str]:
    """Removes the project's own CRDs. Those of a collection stay, because another operator may serve them."""
    crds = _project_crds(with_collections=False)
    async with contextlib.aclosing(Client(Credentials(kubeconfig, context))) as client:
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


def third_party(root: Path, watches: Sequence[Watch]) -> list[Object]:
    """Placeholder CRDs for other projects' kinds. They are installed if absent, and never replaced or removed."""
    folders = sorted({root, *(watch.collection for watch in watches if watch.collection)})
    return [
        crd
        for folder in folders
        for file in sorted(folder.glob("deploy/crds/if-absent/*.yaml"))
        for crd in manifests.read(file)
    ]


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

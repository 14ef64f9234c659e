"""Installs and removes the CRDs of a project, and what comes with them."""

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


async def install(kubeconfig: str | None, context: str | None, more: Sequence[Object] = ()) -> list[str]:
    crds = _project_crds()
    if project.read(Path.cwd()):  # also one from before `rolecall init` wrote the label
        crds = list(map(crd_guard.protected, crds))
        more = [crd_guard.protected(each) if each["kind"] == "Namespace" else each for each in more]
    needs_guard = any(map(crd_guard.covers, crds))
    crds.append(_run_log_crd())
    async with contextlib.aclosing(Client(Credentials(kubeconfig, context))) as client:
        guard = await crd_guard.install(client) if needs_guard else []
        for crd in crds:
            await manifests.install_crd(client, crd)
        for crd in borrowed(*_this_project()):
            if not await client.get((await manifests.locate(client, crd)).path, metadata_only=True):
                await manifests.install_crd(client, crd)
                crds.append(crd)
        keys = [await manifests.locate(client, manifest) for manifest in more]
        for key, manifest in zip(keys, more, strict=True):
            await client.apply(key.path, manifest)
    return [*(crd["metadata"]["name"] for crd in crds), *guard, *map(str, keys)]


async def remove(kubeconfig: str | None, context: str | None, objects: Sequence[Object]) -> list[str]:
    async with contextlib.aclosing(Client(Credentials(kubeconfig, context))) as client:
        keys = [await manifests.locate(client, manifest) for manifest in objects]
        found = [key for key in keys if await client.get(key.path, metadata_only=True)]
        for key in found:
            await client.request("DELETE", key.path)
    return list(map(str, found))


async def uninstall(kubeconfig: str | None, context: str | None, force: bool) -> list[str]:
    """Not those of a collection, whose resources another operator may serve."""
    crds = _project_crds(with_collections=False)
    async with contextlib.aclosing(Client(Credentials(kubeconfig, context))) as client:
        keys = [await manifests.locate(client, crd) for crd in crds]
        installed = {key: crd for key in keys if (crd := await client.get(key.path))}
        in_use = [key.name for key, crd in installed.items() if await _has_resources(client, crd)]
        if in_use and not force:
            raise UsageError(
                "Removing a CRD deletes its resources and all that they own, and some exist. Nothing was removed.\n"
                f"See them with `kubectl get -A {','.join(in_use)}`, then delete them, or pass --force."
            )
        shared = await manifests.locate(client, _run_log_crd())
        if (crd := await client.get(shared.path)) and not await _others_keep_runs(client, crds):
            installed[shared] = crd
        for key in installed:
            await crd_guard.delete_crd(client, key)
        guard = await crd_guard.remove_if_unused(client)
    return [*(key.name for key in installed), *guard]


def of_project(root: Path, watches: Sequence[Watch]) -> list[Object]:
    """Its own, and of each collection that its watches name, the API groups that these are in."""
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


async def _others_keep_runs(client: Client, leaving: Sequence[Object]) -> bool:
    """All projects share that CRD."""
    names = {(crd["spec"]["group"], crd["spec"]["names"]["kind"]) for crd in leaving}
    ours = {(each.kind.group, each.kind.name) for each in await kinds.served(client) if each.in_our_category}
    run_logs = (await client.request("GET", run_log.RUN_LOG.path()))["items"]
    owners = [owner for each in run_logs for owner in each["metadata"].get("ownerReferences", [])]
    return bool((ours | {(owner["apiVersion"].rpartition("/")[0], owner["kind"]) for owner in owners}) - names)


def _this_project(with_collections: bool = True) -> tuple[Path, list[Watch]]:
    root = Path.cwd() if manifests.project_crds(Path.cwd()) else bundle.project_root()
    file = root / "watches.yaml"
    # Otherwise it is not loaded, since its roles may exist only in the image.
    shares = file.exists() and re.search(rb"(?m)^[^#]*\bcollection\s*:", file.read_bytes().replace(b"\0", b""))
    return root, watches_file.load(file) if shares and with_collections else []


def borrowed(root: Path, watches: Sequence[Watch]) -> list[Object]:
    """Stand-ins for those of other projects, which are never replaced nor removed."""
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

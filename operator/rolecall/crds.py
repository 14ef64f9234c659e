"""Installs and removes the CRDs of a project, and what comes with them."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from rolecall import bundle
from rolecall.errors import UsageError
from rolecall.kube import manifests
from rolecall.kube.client import MERGE_PATCH, Client
from rolecall.kube.credentials import Credentials
from rolecall.kube.objects import Object


async def install(kubeconfig: str | None, context: str | None, more: Sequence[Object] = ()) -> list[str]:
    crds = _project_crds()
    async with contextlib.aclosing(Client(Credentials(kubeconfig, context))) as client:
        for crd in crds:
            await manifests.install_crd(client, crd)
        keys = [await manifests.locate(client, manifest) for manifest in more]
        for key, manifest in zip(keys, more, strict=True):
            await client.apply(key.path, manifest)
    return [*(crd["metadata"]["name"] for crd in crds), *map(str, keys)]


async def remove(kubeconfig: str | None, context: str | None, objects: Sequence[Object]) -> list[str]:
    async with contextlib.aclosing(Client(Credentials(kubeconfig, context))) as client:
        keys = [await manifests.locate(client, manifest) for manifest in objects]
        found = [key for key in keys if await client.get(key.path, metadata_only=True)]
        for key in found:
            await client.request("DELETE", key.path)
    return list(map(str, found))


async def uninstall(kubeconfig: str | None, context: str | None, force: bool) -> list[str]:
    crds = _project_crds()
    async with contextlib.aclosing(Client(Credentials(kubeconfig, context))) as client:
        keys = [await manifests.locate(client, crd) for crd in crds]
        installed = {key: crd for key in keys if (crd := await client.get(key.path))}
        in_use = [key.name for key, crd in installed.items() if await _has_resources(client, crd)]
        if in_use and not force:
            raise UsageError(
                "Removing a CRD deletes its resources and all that they own, and some exist. Nothing was removed.\n"
                f"See them with `kubectl get -A {','.join(in_use)}`, then delete them, or pass --force."
            )
        for key in installed:
            consent = {"metadata": {"annotations": {"rolecall.dev/delete": "true"}}}  # see deploy/cluster.yaml
            await client.request("PATCH", key.path, consent, content_type=MERGE_PATCH)
            await client.request("DELETE", key.path)
    return [key.name for key in installed]


def _project_crds() -> list[Object]:
    crds = manifests.project_crds(Path.cwd()) or manifests.project_crds(bundle.project_root())
    if not crds:
        raise UsageError(f"This project has a watches.yaml but no CRDs; put them in {manifests.CRD_FOLDERS[0]}/.")
    return crds


async def _has_resources(client: Client, crd: Object) -> bool:
    spec = crd["spec"]
    version = next(version["name"] for version in spec["versions"] if version["served"])
    page = await client.request(
        "GET", f"/apis/{spec['group']}/{version}/{spec['names']['plural']}", params={"limit": "1"}
    )
    return bool(page["items"])

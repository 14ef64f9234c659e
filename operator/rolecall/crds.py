"""Installs and removes the CRDs of a project."""

import contextlib
from pathlib import Path

from rolecall import bundle
from rolecall.errors import UsageError
from rolecall.kube import manifests
from rolecall.kube.client import Client
from rolecall.kube.credentials import Credentials
from rolecall.kube.objects import Object


async def install(kubeconfig: str | None, context: str | None) -> list[str]:
    crds = _project_crds()
    async with contextlib.aclosing(Client(Credentials(kubeconfig, context))) as client:
        for crd in crds:
            await manifests.install_crd(client, crd)
    return [crd["metadata"]["name"] for crd in crds]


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

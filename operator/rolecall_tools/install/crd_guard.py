"""Installs and removes the admission policy that keeps `kubectl delete` from deleting CRDs and their stores."""

import logging

from rolecall import bundle
from rolecall.errors import UsageError
from rolecall.kube import manifests
from rolecall.kube.client import MERGE_PATCH, ApiError, Client
from rolecall.kube.objects import Key, Kind, Object

log = logging.getLogger(__name__)

FILE = bundle.ROOT / "deploy/crds/guard/policy.yaml"
_KEEP, _OUR_GROUP = "rolecall.dev/keep", "rolecall.dev"
_CRD = Kind("apiextensions.k8s.io", "v1", "CustomResourceDefinition", "customresourcedefinitions", namespaced=False)


def protected(manifest: Object) -> Object:
    """Returns the CRD or Namespace with the label that makes the policy protect it."""
    metadata = manifest["metadata"]
    return manifest | {"metadata": metadata | {"labels": (metadata.get("labels") or {}) | {_KEEP: "true"}}}


def covers(crd: Object) -> bool:
    return crd["metadata"]["name"].partition(".")[2] == _OUR_GROUP or _KEEP in (crd["metadata"].get("labels") or {})


async def install(client: Client) -> list[str]:
    """Returns the names of what it installed. If RBAC forbids that, it only warns, so the CRDs are still installed."""
    installed = []
    try:
        for manifest in manifests.read(FILE):
            key = await manifests.locate(client, manifest)
            await client.apply(key.path, manifest)
            installed.append(str(key))
    except (ApiError, UsageError) as error:
        if isinstance(error, ApiError) and error.status != 403:
            raise
        log.warning(
            "The CRDs are not protected from deletion. Ask an admin to run `kubectl apply -f %s`. %s", FILE, error
        )
    return installed


async def delete_crd(client: Client, key: Key) -> None:
    allow_deletion = {"metadata": {"annotations": {"rolecall.dev/delete": "true"}}}
    await client.request("PATCH", key.path, allow_deletion, content_type=MERGE_PATCH)
    await client.request("DELETE", key.path)


async def remove_if_unused(client: Client) -> list[str]:
    """Removes the policy, unless it still protects a CRD of any project. Returns the names of what it removed."""
    crds = (await client.request("GET", _CRD.path()))["items"]
    if any(covers(crd) and not crd["metadata"].get("deletionTimestamp") for crd in crds):
        return []
    removed = []
    for manifest in reversed(manifests.read(FILE)):
        try:
            key = await manifests.locate(client, manifest)
            await client.request("DELETE", key.path)
            removed.append(str(key))
            await client.request("PATCH", key.path, {"metadata": {"finalizers": None}}, content_type=MERGE_PATCH)
        except (ApiError, UsageError) as error:  # it does not exist, or the caller may not delete it
            if isinstance(error, ApiError) and error.status not in (403, 404):
                raise
    return removed

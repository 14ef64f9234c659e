"""The provisioner of the default StorageClass. A volume is a folder on the node where its first pod is scheduled."""

import time
import traceback
import urllib.parse
from collections.abc import Callable, Mapping
from pathlib import Path

from rolecall_sandbox import files
from rolecall_sandbox.cluster.api import Api, Object
from rolecall_sandbox.errors import SandboxError

PROVISIONER = "rolecall.dev/sandbox"
CLASSES = "/apis/storage.k8s.io/v1/storageclasses"
PVCS = "/api/v1/persistentvolumeclaims"
VOLUMES = "/api/v1/persistentvolumes"
VOLUMES_FOLDER = "var/lib/volumes"
PROVISIONED_BY = "pv.kubernetes.io/provisioned-by"
DEFAULT_CLASS = {
    "metadata": {"name": "standard", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
    "provisioner": PROVISIONER,
    "volumeBindingMode": "WaitForFirstConsumer",
    "reclaimPolicy": "Delete",
    "allowVolumeExpansion": True,
}


def volume_for(pvc: Object, node: str, reclaim_policy: str) -> Object:
    metadata, spec = pvc["metadata"], pvc["spec"]
    name = f"pvc-{metadata['uid']}"
    on_this_node = {"key": "kubernetes.io/hostname", "operator": "In", "values": [node]}
    return {
        "metadata": {"name": name, "annotations": {PROVISIONED_BY: PROVISIONER}},
        "spec": {
            "capacity": {"storage": spec["resources"]["requests"]["storage"]},
            "accessModes": spec["accessModes"],
            "storageClassName": spec["storageClassName"],
            "persistentVolumeReclaimPolicy": reclaim_policy,
            "claimRef": {key: metadata[key] for key in ("namespace", "name", "uid")},
            "local": {"path": f"/{VOLUMES_FOLDER}/{name}"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [on_this_node]}]}},
        },
    }


def why_unsupported(pvc: Object) -> str | None:
    spec = pvc["spec"]
    if spec.get("volumeMode") == "Block":
        return "spec.volumeMode: the sandbox's volumes are folders; use Filesystem"
    if set(spec["accessModes"]) - {"ReadWriteOnce", "ReadWriteOncePod"}:
        return "spec.accessModes: the sandbox's volumes belong to one node; use ReadWriteOnce"
    if spec.get("dataSource") or spec.get("dataSourceRef"):
        return "spec.dataSource: the sandbox makes only empty volumes; remove it"
    return None


class Storage:
    def __init__(self, api: Api, node_folders: Mapping[str, Path]) -> None:
        self.api = api
        self.node_folders = node_folders

    def create_class(self) -> None:
        self.api.create(CLASSES, DEFAULT_CLASS)

    def provision_forever(self) -> None:
        self._watch_forever(PVCS, self._provision)

    def reclaim_forever(self) -> None:
        self._watch_forever(VOLUMES, self._reclaim)

    def wipe(self, namespace: str, name: str) -> None:
        """Empties a PVC's volume, as if its disk had been replaced."""
        quoted = [urllib.parse.quote(part, safe="") for part in (namespace, name)]
        pvc = self.api.get("/api/v1/namespaces/{}/persistentvolumeclaims/{}".format(*quoted))
        if not pvc or pvc["kind"] != "PersistentVolumeClaim":
            raise SandboxError(f"Namespace {namespace} has no PVC {name}. List them with: kubectl get pvc -A")
        folders = self._folders(pvc["spec"].get("volumeName", ""))
        if not folders:
            raise SandboxError(f"PVC {name} has no volume from the sandbox. It gets one when a pod first uses it.")
        for entry in (entry for folder in folders for entry in folder.iterdir()):
            files.remove(entry)

    def _watch_forever(self, path: str, handle: Callable[[Object], None]) -> None:
        while True:
            try:
                for item in self.api.watch(path):
                    try:
                        handle(item)
                    except Exception:  # the next watch retries this object; continue with the others
                        traceback.print_exc()
            except (OSError, ValueError) as error:
                print(f"The watch of {path} broke: {error}")
            time.sleep(1)

    def _provision(self, pvc: Object) -> None:
        annotations = pvc["metadata"].get("annotations", {})
        node = annotations.get("volume.kubernetes.io/selected-node")
        ours = annotations.get("volume.kubernetes.io/storage-provisioner") == PROVISIONER
        if not ours or node not in self.node_folders:
            return
        if pvc["spec"].get("volumeName"):
            self._expand(pvc)
        elif reason := why_unsupported(pvc):
            self._warn(pvc, reason)
        elif storage_class := self.api.get(f"{CLASSES}/{pvc['spec']['storageClassName']}"):
            volume = volume_for(pvc, node, storage_class["reclaimPolicy"])
            (self.node_folders[node] / VOLUMES_FOLDER / volume["metadata"]["name"]).mkdir(parents=True, exist_ok=True)
            self.api.create(VOLUMES, volume)

    def _expand(self, pvc: Object) -> None:
        """Raises the capacity of the PV and the PVC. The folder itself has no size limit.

        The API server rejects a request below the current capacity, so this never shrinks one.
        """
        metadata, spec, status = pvc["metadata"], pvc["spec"], pvc["status"]
        size = {"storage": spec["resources"]["requests"]["storage"]}
        if status.get("phase") == "Bound" and status["capacity"] != size and self._folders(spec["volumeName"]):
            self.api.patch(f"{VOLUMES}/{spec['volumeName']}", {"spec": {"capacity": size}})
            path = f"/api/v1/namespaces/{metadata['namespace']}/persistentvolumeclaims/{metadata['name']}/status"
            self.api.patch(path, {"metadata": {"uid": metadata["uid"]}, "status": {"capacity": size}})

    def _reclaim(self, volume: Object) -> None:
        metadata = volume["metadata"]
        ours = metadata.get("annotations", {}).get(PROVISIONED_BY) == PROVISIONER
        released = volume.get("status", {}).get("phase") == "Released"
        if ours and released and volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete":
            for folder in self._folders(metadata["name"]):
                files.remove(folder)
            self.api.delete(f"{VOLUMES}/{metadata['name']}")

    def _folders(self, volume: str) -> list[Path]:
        candidates = (node / VOLUMES_FOLDER / volume for node in self.node_folders.values())
        return [folder for folder in candidates if volume.startswith("pvc-") and "/" not in volume and folder.is_dir()]

    def _warn(self, pvc: Object, message: str) -> None:
        subject = {key: pvc["metadata"][key] for key in ("namespace", "name", "uid")}
        event = {
            "metadata": {"name": f"refused-{subject['uid']}"},
            "involvedObject": {"apiVersion": "v1", "kind": "PersistentVolumeClaim", **subject},
            "source": {"component": PROVISIONER},
            "type": "Warning",
            "reason": "ProvisioningFailed",
            "message": message,
        }
        self.api.create(f"/api/v1/namespaces/{subject['namespace']}/events", event)

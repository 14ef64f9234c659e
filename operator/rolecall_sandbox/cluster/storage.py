"""The default StorageClass: a volume is a folder on the node where its first pod is scheduled."""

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
CLAIMS = "/api/v1/persistentvolumeclaims"
VOLUMES = "/api/v1/persistentvolumes"
ON_NODE = "var/lib/volumes"
PROVISIONED_BY = "pv.kubernetes.io/provisioned-by"
DEFAULT_CLASS = {
    "metadata": {"name": "standard", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
    "provisioner": PROVISIONER,
    "volumeBindingMode": "WaitForFirstConsumer",
    "reclaimPolicy": "Delete",
    "allowVolumeExpansion": True,
}


def volume_for(claim: Object, node: str, reclaim_policy: str) -> Object:
    metadata, spec = claim["metadata"], claim["spec"]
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
            "local": {"path": f"/{ON_NODE}/{name}"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [on_this_node]}]}},
        },
    }


def refusal(claim: Object) -> str | None:
    spec = claim["spec"]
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
        self._follow(CLAIMS, self._provision)

    def reclaim_forever(self) -> None:
        self._follow(VOLUMES, self._reclaim)

    def wipe(self, namespace: str, name: str) -> None:
        """Empty a claim's volume, as if its disk had been replaced."""
        quoted = [urllib.parse.quote(part, safe="") for part in (namespace, name)]
        claim = self.api.get("/api/v1/namespaces/{}/persistentvolumeclaims/{}".format(*quoted))
        if not claim or claim["kind"] != "PersistentVolumeClaim":
            raise SandboxError(f"Namespace {namespace} has no claim {name}. List them with: kubectl get pvc -A")
        folders = self._folders(claim["spec"].get("volumeName", ""))
        if not folders:
            raise SandboxError(
                f"The claim {name} has no volume from the sandbox. It gets one when a pod first uses it."
            )
        for entry in (entry for folder in folders for entry in folder.iterdir()):
            files.remove(entry)

    def _follow(self, path: str, handle: Callable[[Object], None]) -> None:
        while True:
            try:
                for item in self.api.watch(path):
                    try:
                        handle(item)
                    except Exception:  # the next watch brings the object again; others need not wait
                        traceback.print_exc()
            except (OSError, ValueError) as error:
                print(f"The watch of {path} broke: {error}")
            time.sleep(1)

    def _provision(self, claim: Object) -> None:
        notes = claim["metadata"].get("annotations", {})
        node = notes.get("volume.kubernetes.io/selected-node")
        ours = notes.get("volume.kubernetes.io/storage-provisioner") == PROVISIONER
        if not ours or node not in self.node_folders:
            return
        if claim["spec"].get("volumeName"):
            self._expand(claim)
        elif reason := refusal(claim):
            self._warn(claim, reason)
        elif storage_class := self.api.get(f"{CLASSES}/{claim['spec']['storageClassName']}"):
            volume = volume_for(claim, node, storage_class["reclaimPolicy"])
            (self.node_folders[node] / ON_NODE / volume["metadata"]["name"]).mkdir(parents=True, exist_ok=True)
            self.api.create(VOLUMES, volume)

    def _expand(self, claim: Object) -> None:
        """A folder has no size, so only the records grow. The API server admits no request below the capacity."""
        metadata, spec, status = claim["metadata"], claim["spec"], claim["status"]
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
        candidates = (node / ON_NODE / volume for node in self.node_folders.values())
        return [folder for folder in candidates if volume.startswith("pvc-") and "/" not in volume and folder.is_dir()]

    def _warn(self, claim: Object, message: str) -> None:
        subject = {key: claim["metadata"][key] for key in ("namespace", "name", "uid")}
        event = {
            "metadata": {"name": f"refused-{subject['uid']}"},
            "involvedObject": {"apiVersion": "v1", "kind": "PersistentVolumeClaim", **subject},
            "source": {"component": PROVISIONER},
            "type": "Warning",
            "reason": "ProvisioningFailed",
            "message": message,
        }
        self.api.create(f"/api/v1/namespaces/{subject['namespace']}/events", event)

"""Re-creates objects as a backup or GitOps tool does: without status, UIDs, creation times or owners."""

import json

from tests.support.waiting import eventually

RECORD = "rolecall.dev/record"


def saved(item, annotations=True):
    """The object as a tool would save it: with `annotations` like Velero, or without them like Git."""
    metadata = {"name": item["metadata"]["name"], "labels": item["metadata"].get("labels", {})}
    if annotations:
        found = item["metadata"].get("annotations", {})
        metadata["annotations"] = {key: found[key] for key in found if not key.startswith("pv.kubernetes.io/")}
    else:
        metadata["labels"] = {key: value for key, value in metadata["labels"].items() if "uid" not in key}
    copy = {key: value for key, value in item.items() if key != "status"} | {"metadata": metadata}
    if item["kind"] == "Service" and item["spec"]["clusterIP"] != "None":
        copy["spec"] = {key: value for key, value in item["spec"].items() if not key.startswith("clusterIP")}
    return copy


def create(namespace, *manifests):
    namespace.kubectl("create", "-f", "-", input="\n".join(map(json.dumps, manifests)))


def recreate(namespace, *names, annotations=True):
    """Deletes the objects `kind/name` with what they own, and creates them in this order."""
    manifests = [saved(namespace.get(name), annotations) for name in names]
    namespace.kubectl("delete", *names, "--cascade=foreground")
    create(namespace, *manifests)


def empty_namespace(namespace):
    """Deletes and re-creates the namespace. Its PersistentVolumes are kept, and bind to new PVCs of the same names."""
    cluster, volumes = namespace.cluster, [claim["spec"]["volumeName"] for claim in namespace.list("pvc")]
    for volume in volumes:
        cluster.kubectl("patch", "pv", volume, "-p", '{"spec": {"persistentVolumeReclaimPolicy": "Retain"}}')
    cluster.kubectl("delete", "namespace", namespace.name, "--timeout=180s")
    unbound = json.dumps({"spec": {"claimRef": {"uid": None, "resourceVersion": None}}})
    for volume in volumes:
        cluster.kubectl("patch", "pv", volume, "--type=merge", "-p", unbound)
    cluster.kubectl("create", "namespace", namespace.name)
    eventually(lambda: namespace.get("serviceaccount/default"))


def record_of(namespace, name):
    return json.loads(namespace.get(name)["metadata"]["annotations"][RECORD])

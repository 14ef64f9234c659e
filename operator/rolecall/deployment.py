"""Runs the operator in the cluster, from the manifests that kustomize uses."""

import json
from pathlib import Path

from rolecall import bundle
from rolecall.kube import manifests
from rolecall.kube.objects import Object

HOME = "rolecall-system"
_SHARED = ("ClusterRole", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "Namespace")


def objects(image: str, namespace: str | None) -> list[Object]:
    """For all namespaces, or for one: what deploy/ and deploy/namespaced/ give, with the users' roles."""
    folder = bundle.ROOT / "deploy"
    files = map(Path, ("cluster.yaml", "users.yaml", "operator/rights.yaml", "operator/deployment.yaml"))
    found = [each for file in files for each in manifests.read(folder / file)]
    found = json.loads(json.dumps(found).replace(f'"{HOME}"', json.dumps(namespace or HOME)))
    (container,) = next(each for each in found if each["kind"] == "Deployment")["spec"]["template"]["spec"][
        "containers"
    ]
    container["image"] = image
    if not namespace:
        return list(found)
    container["env"].append({"name": "WATCH_NAMESPACE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}})
    bindings = {each["metadata"]["name"]: each for each in found if each["kind"] == "ClusterRoleBinding"}
    bindings["rolecall-operator"] |= {
        "kind": "RoleBinding",
        "metadata": {"name": "rolecall-operator", "namespace": namespace},
    }
    bindings["rolecall-nodes"]["metadata"]["name"] += f"-{namespace}"
    return [each for each in found if each["kind"] != "Namespace"]


def own_objects(namespace: str | None) -> list[Object]:
    """Those that no other operator relies on, the Deployment first. A namespace may hold anything, so it stays."""
    return [each for each in reversed(objects("", namespace)) if each["kind"] not in _SHARED]

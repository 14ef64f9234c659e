"""Builds the manifests that run the operator in the cluster, from the same files that kustomize uses."""

import json
from pathlib import Path

from rolecall import bundle
from rolecall.config import project
from rolecall.errors import UsageError
from rolecall.kube import manifests
from rolecall.kube.objects import Object

HOME = "rolecall-system"
_SHARED_KINDS = ("ClusterRole", "Namespace")
_CLUSTER_WIDE_ROLES = ("rolecall-nodes", "system:auth-delegator")  # roles that a RoleBinding cannot grant


def objects(image: str, namespace: str | None) -> list[Object]:
    """The operator's objects and the users' ClusterRoles.

    Without a namespace they match deploy/, and with one deploy/namespaced/.
    """
    if settings := project.read(Path.cwd()):
        return _of_project(settings.name, image, namespace)
    folder = bundle.ROOT / "deploy"
    files = map(Path, ("cluster.yaml", "users.yaml", "operator/rights.yaml", "operator/deployment.yaml"))
    found = [each for file in files for each in manifests.read(folder / file)]
    return _customized(found, HOME, image, namespace)


def _of_project(name: str, image: str, namespace: str | None) -> list[Object]:
    """The objects of a project that `rolecall init` created."""
    files = [*sorted(Path("deploy/operator").glob("*.yaml"), reverse=True), *sorted(Path("deploy/rbac").glob("*.yaml"))]
    # Skip keep-crds.yaml. That policy is installed with the CRDs, and must stay when the operator is removed.
    found = [each for file in files if file.stem not in ("kustomization", "keep-crds") for each in manifests.read(file)]
    found = [each for each in found if each["kind"] != "CustomResourceDefinition"]
    found.sort(key=lambda each: (each["kind"] != "Namespace", each["kind"] == "Deployment"))
    if not found or found[-1]["kind"] != "Deployment":
        raise UsageError("This project has no Deployment in deploy/operator/. Apply your manifests with kubectl.")
    return _customized(found, found[-1]["metadata"].get("namespace", f"{name}-system"), image, namespace)


def _customized(found: list[Object], home: str, image: str, namespace: str | None) -> list[Object]:
    """Sets the image. With a namespace, also moves the operator there from `home` and limits it to that one."""
    found = list(json.loads(json.dumps(found).replace(json.dumps(home), json.dumps(namespace or home))))
    deployment = next(each for each in found if each["kind"] == "Deployment")
    container = deployment["spec"]["template"]["spec"]["containers"][0]
    container["image"] = image
    if not namespace:
        return found
    own_namespace = {"name": "WATCH_NAMESPACE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}}
    container.setdefault("env", []).append(own_namespace)
    for binding in (each for each in found if each["kind"] == "ClusterRoleBinding"):
        if binding["roleRef"]["name"] in _CLUSTER_WIDE_ROLES:
            binding["metadata"]["name"] += f"-{namespace}"
        else:
            binding |= {
                "kind": "RoleBinding",
                "metadata": {"name": binding["metadata"]["name"], "namespace": namespace},
            }
    return [each for each in found if each["kind"] != "Namespace"]


def own_objects(namespace: str | None) -> list[Object]:
    """The objects that `uninstall --operator` deletes, the Deployment first.

    ClusterRoles stay, because other operators may use them. So does the Namespace, which may hold anything.
    """
    return [each for each in reversed(objects("", namespace)) if each["kind"] not in _SHARED_KINDS]

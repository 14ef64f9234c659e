"""Runs the operator in the cluster, from the manifests that kustomize uses."""

import json
from pathlib import Path

from rolecall import bundle
from rolecall.config import project
from rolecall.errors import UsageError
from rolecall.kube import manifests
from rolecall.kube.objects import Object

HOME = "rolecall-system"
_SHARED = ("ClusterRole", "Namespace")
_OF_THE_CLUSTER = ("rolecall-nodes", "system:auth-delegator")  # roles that a RoleBinding cannot grant


def objects(image: str, namespace: str | None) -> list[Object]:
    """For all namespaces, or for one: what deploy/ and deploy/namespaced/ give, with the users' roles."""
    if settings := project.read(Path.cwd()):
        return _of_project(settings.name, image, namespace)
    folder = bundle.ROOT / "deploy"
    files = map(Path, ("cluster.yaml", "users.yaml", "operator/rights.yaml", "operator/deployment.yaml"))
    found = [each for file in files for each in manifests.read(folder / file)]
    return _placed(found, HOME, image, namespace)


def _of_project(name: str, image: str, namespace: str | None) -> list[Object]:
    """One that `rolecall init` has made."""
    files = [*sorted(Path("deploy/operator").glob("*.yaml"), reverse=True), *sorted(Path("deploy/rbac").glob("*.yaml"))]
    # `rolecall install` brings the policy in keep-crds.yaml with the CRDs, and it must outlast the operator.
    found = [each for file in files if file.stem not in ("kustomization", "keep-crds") for each in manifests.read(file)]
    found = [each for each in found if each["kind"] != "CustomResourceDefinition"]
    found.sort(key=lambda each: (each["kind"] != "Namespace", each["kind"] == "Deployment"))
    if not found or found[-1]["kind"] != "Deployment":
        raise UsageError("This project has no Deployment in deploy/operator/. Apply your manifests with kubectl.")
    return _placed(found, found[-1]["metadata"].get("namespace", f"{name}-system"), image, namespace)


def _placed(found: list[Object], home: str, image: str, namespace: str | None) -> list[Object]:
    found = list(json.loads(json.dumps(found).replace(json.dumps(home), json.dumps(namespace or home))))
    container = next(each for each in found if each["kind"] == "Deployment")["spec"]["template"]["spec"]["containers"][
        0
    ]
    container["image"] = image
    if not namespace:
        return found
    own_namespace = {"name": "WATCH_NAMESPACE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}}
    container.setdefault("env", []).append(own_namespace)
    for binding in (each for each in found if each["kind"] == "ClusterRoleBinding"):
        if binding["roleRef"]["name"] in _OF_THE_CLUSTER:
            binding["metadata"]["name"] += f"-{namespace}"
        else:
            binding |= {
                "kind": "RoleBinding",
                "metadata": {"name": binding["metadata"]["name"], "namespace": namespace},
            }
    return [each for each in found if each["kind"] != "Namespace"]


def own_objects(namespace: str | None) -> list[Object]:
    """Those that no other operator relies on, the Deployment first. A namespace may hold anything, so it stays."""
    return [each for each in reversed(objects("", namespace)) if each["kind"] not in _SHARED]

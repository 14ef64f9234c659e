"""Reads, labels and deletes the pods, PVCs and StatefulSets of a store from inside a module."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from urllib.parse import quote

import urllib3
from ansible.module_utils.basic import AnsibleModule
from kubernetes import client

from .pod_network import api_settings
from .pods import Object

TIMEOUT_SECONDS = 30
_GONE = (HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT)  # a conflict: the name now belongs to an object with another UID


class ApiError(Exception):
    """The API server refused a request, or could not be reached. Then `status` is None."""

    def __init__(self, action: str, status: int | None, detail: object) -> None:
        super().__init__(f"Failed to {action}: {detail.decode() if isinstance(detail, bytes) else detail}")
        self.status = status


class Namespace:
    """The objects of one namespace, as dicts. In check mode, every change is a dry run on the API server."""

    def __init__(self, api: client.ApiClient, name: str, check_mode: bool) -> None:
        self._api = api
        self._pods = f"/api/v1/namespaces/{name}/pods"
        self._pvcs = f"/api/v1/namespaces/{name}/persistentvolumeclaims"
        self._services = f"/api/v1/namespaces/{name}/services"
        self._statefulsets = f"/apis/apps/v1/namespaces/{name}/statefulsets"
        self._dry_run = ["All"] if check_mode else []

    def pod(self, name: str) -> Object | None:
        return self._unless_gone(f"read pod {name}", "GET", below(self._pods, name))

    def service(self, name: str) -> Object | None:
        return self._unless_gone(f"read Service {name}", "GET", below(self._services, name))

    def pvc_of(self, pod: str) -> Object | None:
        return self._unless_gone(f"read PVC data-{pod}", "GET", below(self._pvcs, f"data-{pod}"))

    def pods(self, selector: str) -> list[Object]:
        return list(json.loads(request(self._api, "list pods", "GET", self._pods, labelSelector=selector))["items"])

    def pvcs(self, selector: str) -> list[Object]:
        return list(json.loads(request(self._api, "list PVCs", "GET", self._pvcs, labelSelector=selector))["items"])

    def evict_pod(self, name: str, uid: str) -> bool:
        """Returns False if the pod is gone. Raises ApiError with status 429 if its PodDisruptionBudget forbids it."""
        body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        body["deleteOptions"] = self._delete_options(uid)
        return bool(self._unless_gone(f"evict pod {name}", "POST", below(self._pods, name, "eviction"), body))

    def delete_pod(self, name: str, uid: str | None = None, force: bool = False) -> bool:
        """Returns False if the pod is gone. `force` does not wait for the kubelet, which a lost node needs."""
        body = self._delete_options(uid) | ({"gracePeriodSeconds": 0} if force else {})
        return bool(self._unless_gone(f"delete pod {name}", "DELETE", below(self._pods, name), body))

    def delete_pvc(self, pvc: Object) -> bool:
        """Deletes exactly the PVC that was read, and not a newer one of its name."""
        name, body = pvc["metadata"]["name"], self._delete_options(pvc["metadata"]["uid"])
        return bool(self._unless_gone(f"delete PVC {name}", "DELETE", below(self._pvcs, name), body))

    def mark_pvc(self, pvc: Object, labels: Object, annotations: Object) -> bool:
        """Adds labels and annotations to exactly the PVC that was read."""
        name, uid = pvc["metadata"]["name"], pvc["metadata"]["uid"]
        body = {"metadata": {"uid": uid, "labels": labels, "annotations": annotations}}
        query = dict.fromkeys(["dryRun"] if self._dry_run else [], "All")
        return bool(self._unless_gone(f"label PVC {name}", "PATCH", below(self._pvcs, name), body, **query))

    def annotate_pod(self, pod: Object, annotations: Object) -> bool:
        """Adds annotations to exactly the pod that was read."""
        name, uid = pod["metadata"]["name"], pod["metadata"]["uid"]
        body = {"metadata": {"uid": uid, "annotations": annotations}}
        query = dict.fromkeys(["dryRun"] if self._dry_run else [], "All")
        return bool(self._unless_gone(f"annotate pod {name}", "PATCH", below(self._pods, name), body, **query))

    def delete_statefulset(self, name: str) -> bool:
        path, body = below(self._statefulsets, name), self._delete_options(None)
        return bool(self._unless_gone(f"delete StatefulSet {name}", "DELETE", path, body))

    def _delete_options(self, uid: str | None) -> Object:
        return {"dryRun": self._dry_run} | ({"preconditions": {"uid": uid}} if uid else {})

    def _unless_gone(
        self, action: str, method: str, path: str, body: Object | None = None, **query: str
    ) -> Object | None:
        try:
            return dict(json.loads(request(self._api, action, method, path, body, TIMEOUT_SECONDS, **query)))
        except ApiError as error:
            if error.status in _GONE:
                return None
            raise


@contextmanager
def open_namespace(module: AnsibleModule) -> Iterator[Namespace]:
    """Opens the module's namespace. An ApiError fails the module."""
    try:
        with client.ApiClient(api_settings()) as api:
            yield Namespace(api, module.params["namespace"], module.check_mode)
    except ApiError as error:
        module.fail_json(msg=str(error))


def below(path: str, *names: str) -> str:
    """The API path with more segments. An empty name is refused, since a deletion would then hit every object."""
    if not all(names):
        raise ApiError(f"name an object in {path}", None, "the name is empty")
    return "/".join([path, *(quote(name, safe="") for name in names)])


def request(
    api: client.ApiClient,
    action: str,
    method: str,
    path: str,
    body: Object | None = None,
    timeout: float = TIMEOUT_SECONDS,
    **query: object,
) -> bytes:
    """Returns the body of the reply. The client's typed classes are not used, as importing them takes over a second."""
    content_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
    headers = {"Accept": "application/json, */*", "Content-Type": content_type}
    parts = api.param_serialize(method, path, None, list(query.items()), headers, body, auth_settings=["BearerToken"])
    try:
        reply = api.call_api(*parts, _request_timeout=timeout)
        content = bytes(reply.read())
    except client.ApiException as error:
        raise ApiError(action, error.status, error.body or error.reason) from error
    except urllib3.exceptions.HTTPError as error:
        raise ApiError(action, None, error) from error
    if reply.status >= HTTPStatus.BAD_REQUEST:
        raise ApiError(action, reply.status, content)
    return content

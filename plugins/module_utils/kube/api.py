"""Reads and deletes the pods, PVCs and StatefulSets of a store from inside a module."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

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
        self._core, self._apps = client.CoreV1Api(api), client.AppsV1Api(api)
        self._name = name
        self._dry_run = ["All"] if check_mode else []

    def pod(self, name: str) -> Object | None:
        return self._unless_gone(f"read pod {name}", self._core.read_namespaced_pod, name)

    def pvc_of(self, pod: str) -> Object | None:
        read = self._core.read_namespaced_persistent_volume_claim
        return self._unless_gone(f"read PVC data-{pod}", read, f"data-{pod}")

    def pods(self, selector: str) -> list[Object]:
        return list(_request("list pods", self._core.list_namespaced_pod, self._name, label_selector=selector)["items"])

    def pvcs(self, selector: str) -> list[Object]:
        read = self._core.list_namespaced_persistent_volume_claim
        return list(_request("list PVCs", read, self._name, label_selector=selector)["items"])

    def evict_pod(self, name: str, uid: str) -> bool:
        """Returns False if the pod is gone. Raises ApiError with status 429 if its PodDisruptionBudget forbids it."""
        body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        body["deleteOptions"] = self._delete_options(uid)
        return bool(self._unless_gone(f"evict pod {name}", self._core.create_namespaced_pod_eviction, name, body=body))

    def delete_pod(self, name: str, uid: str | None = None, force: bool = False) -> bool:
        """Returns False if the pod is gone. `force` does not wait for the kubelet, which a lost node needs."""
        body = self._delete_options(uid) | ({"gracePeriodSeconds": 0} if force else {})
        return bool(self._unless_gone(f"delete pod {name}", self._core.delete_namespaced_pod, name, body=body))

    def delete_pvc(self, pvc: Object) -> bool:
        """Deletes exactly the PVC that was read, and not a newer one of its name."""
        name, body = pvc["metadata"]["name"], self._delete_options(pvc["metadata"]["uid"])
        delete = self._core.delete_namespaced_persistent_volume_claim
        return bool(self._unless_gone(f"delete PVC {name}", delete, name, body=body))

    def delete_statefulset(self, name: str) -> bool:
        delete = self._apps.delete_namespaced_stateful_set
        return bool(self._unless_gone(f"delete StatefulSet {name}", delete, name, body=self._delete_options(None)))

    def _delete_options(self, uid: str | None) -> Object:
        return {"dryRun": self._dry_run} | ({"preconditions": {"uid": uid}} if uid else {})

    def _unless_gone(self, action: str, method: Callable[..., Any], name: str, **options: Any) -> Object | None:
        try:
            return _request(action, method, name, self._name, **options)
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


def _request(action: str, method: Callable[..., Any], *arguments: str, **options: Any) -> Object:
    try:
        reply = method(*arguments, **options, _preload_content=False, _request_timeout=TIMEOUT_SECONDS)
        if reply.status >= HTTPStatus.BAD_REQUEST:  # only some versions of the client raise
            raise ApiError(action, reply.status, reply.data)
        return dict(json.loads(reply.data))
    except client.ApiException as error:
        raise ApiError(action, error.status, error.body or error.reason) from error
    except urllib3.exceptions.HTTPError as error:
        raise ApiError(action, None, error) from error

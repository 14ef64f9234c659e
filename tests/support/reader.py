"""Reads objects as `kubectl get -o json` shows them, over one connection.

Tests poll a lot, and each start of kubectl costs as much CPU as fifty requests.
"""

import json

import urllib3
from kubernetes import config

DISCOVERY = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"


class Reader:
    def __init__(self, kubeconfig):
        self._api = config.new_client_from_config(str(kubeconfig), persist_config=False)
        self._types = {}

    def get(self, namespace, kind, name):
        found = self._read(namespace, kind, f"/{name}", {})
        return found and _as_shown(found)

    def list(self, namespace, kind, selector):
        found = self._read(namespace, kind, "", {"labelSelector": selector})
        type_fields = {"apiVersion": found["apiVersion"], "kind": found["kind"].removesuffix("List")}
        return [_as_shown(type_fields | item) for item in found["items"]]

    def _read(self, namespace, kind, suffix, query):
        """Returns None if the object does not exist. A type that is not found may be of a new or replaced CRD."""
        for is_retry in (False, True):
            if is_retry:
                self._types = self._discover()
            if path := self._types.get(kind.lower()):
                status, text = self._request(path.format(namespace=namespace) + suffix, query)
                if status == 200:
                    return json.loads(text)
                assert status == 404, text
                if text.startswith("{") and json.loads(text).get("details", {}).get("name"):
                    return None
        raise AssertionError(f"The server has no resource type {kind}.")

    def _discover(self):
        """The path of each type, by every name that kubectl takes. As there, the earlier group and version win."""
        types = {}
        for root in ("/api", "/apis"):
            for group in json.loads(self._request(root, {}, DISCOVERY)[1])["items"]:
                group_name = group["metadata"].get("name", "")
                for version in group["versions"]:
                    for each in version.get("resources", []):
                        scope = "namespaces/{namespace}" if each["scope"] == "Namespaced" else ""
                        path = "/".join(filter(None, (root, group_name, version["version"], scope, each["resource"])))
                        for name in (each["resource"], each["singularResource"], *each.get("shortNames", [])):
                            types.setdefault(name, path)
                            types.setdefault(f"{name}.{group_name}", path)
        return types

    def _request(self, path, query, accept="application/json"):
        headers, query = {"Accept": accept}, list(query.items())
        parts = self._api.param_serialize("GET", path, None, query, headers, auth_settings=["BearerToken"])
        try:
            reply = self._api.call_api(*parts, _request_timeout=60)
            return reply.status, reply.read().decode()
        except urllib3.exceptions.HTTPError as error:  # `eventually` waits for an API server that restarts
            raise AssertionError(f"GET {path}: {error}") from error


def _as_shown(item):
    item["metadata"].pop("managedFields", None)
    return item

"""The base class for handling a store in tests as its users would: with kubectl."""

import base64
from dataclasses import dataclass

from tests.support.cluster import Namespace, condition
from tests.support.waiting import eventually

DATA = {f"key:{number}": f"value {number}" for number in range(500)}


def resource(kind, name, spec):
    return {"apiVersion": "rolecall.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}


@dataclass(frozen=True)
class AnyStore:
    KIND = BACKUP = None

    namespace: Namespace
    name: str

    @property
    def resource(self):
        return f"{self.KIND.lower()}/{self.name}"

    @property
    def small(self):
        """The fields that let many stores fit on the nodes. A strict cluster's quota also wants a memory request."""
        return {
            "resources": {"requests": {"cpu": "10m"} | ({"memory": "64Mi"} if self.namespace.cluster.strict else {})}
        }

    def apply(self, **spec):
        self.namespace.apply(resource(self.KIND, self.name, spec))

    def edit(self, check=True, **spec):
        return self.namespace.patch(self.resource, {"spec": spec}, check=check)

    def wait_for(self, *condition, **options):
        return self.namespace.wait_for(self.resource, *condition, **options)

    def children(self, kinds):
        found = self.namespace.list(
            kinds, f"app.kubernetes.io/instance={self.name},app.kubernetes.io/component!=backup"
        )
        return {f"{item['kind']}/{item['metadata']['name']}": item for item in found}

    def uids(self, kinds):
        return {name: item["metadata"]["uid"] for name, item in self.children(kinds).items()}

    def secret(self, suffix, key):
        return self.material(f"{self.name}-{suffix}")[key]

    def material(self, name):
        """The decoded data of a Secret."""
        data = self.namespace.get(f"secret/{name}")["data"]
        return {key: base64.b64decode(value).decode() for key, value in data.items()}

    def _events(self):
        events = self.namespace.events(self.resource)
        return sorted(events, key=lambda event: int(event["metadata"]["resourceVersion"]))

    def reasons(self):
        """The reasons of the store's Events, oldest first."""
        return [event["reason"] for event in self._events()]

    def messages(self, reason):
        return [event["message"] for event in self._events() if event["reason"] == reason]

    def message(self, *wanted, **options):
        """Waits for a condition, and returns the message of the Ready condition."""
        return condition(self.wait_for(*wanted, **options), "Ready")["message"]

    def delete_pods(self, *pods, volumes=False, grace=None):
        """Deletes the pods, and with `volumes` their PVCs. Returns when the old pods are gone."""
        old = {self.namespace.get(f"pod/{pod}")["metadata"]["uid"] for pod in pods}
        if volumes:
            self.namespace.kubectl("delete", "pvc", "--wait=false", *(f"data-{pod}" for pod in pods))
        flags = ["--force", "--grace-period=0"] if grace == 0 else []
        self.namespace.kubectl("delete", "pod", "--wait=false", *flags, *pods)
        eventually(lambda: not old & set(self.uids("pods").values()))

    def ask_for_backup(self, name, **spec):
        kind = self.BACKUP
        self.namespace.apply(resource(kind, name, {"cluster": self.name} | spec))
        return f"{kind.lower()}/{name}"

    def back_up(self, name, **spec):
        """Takes a backup, waits for it to complete, and returns its status."""
        status = self.namespace.wait_for(self.ask_for_backup(name, **spec), "Reconciling", "False")["status"]
        assert status["phase"] == "Completed", status
        return status

    def backups(self, trigger="schedule"):
        """The status of each completed backup, by name, oldest first."""
        selector = f"app.kubernetes.io/instance={self.name},rolecall.dev/trigger={trigger}"
        found = self.namespace.list(self.BACKUP, selector)
        return {
            each["metadata"]["name"]: each["status"] for each in found if each["status"].get("phase") == "Completed"
        }

    def is_ready(self):
        found = self.namespace.get(self.resource)
        ready = condition(found, "Ready")
        return ready.get("status") == "True" and ready["observedGeneration"] == found["metadata"]["generation"]

    def status(self):
        return self.namespace.get(self.resource)["status"]

    def remove(self):
        """Deletes the store with its data, to free memory and disk for other tests."""
        self.edit(deletionPolicy="Delete")
        eventually(lambda: self.namespace.get(self.resource)["metadata"].get("finalizers"))
        self.namespace.kubectl("delete", self.resource)

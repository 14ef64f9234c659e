"""What a case does to its namespace, as a user would with kubectl."""

import asyncio
import contextlib
import fnmatch
import random
from collections.abc import Iterable, Sequence

from rolecall.errors import UsageError
from rolecall.kube import field_paths, manifests
from rolecall.kube.client import MERGE_PATCH, ApiError
from rolecall.kube.objects import Key, Object
from rolecall_tools.drill import drift_injection
from rolecall_tools.drill.context import Bench
from rolecall_tools.drill.operator_under_test import Operator
from rolecall_tools.drill.scenario import Edit, Part
from rolecall_tools.inspection import kinds

_BY_HAND = {"fieldManager": "kubectl-edit"}
_REFUSED = (400, 403, 422)
_MOST_LOOKS = 300


class Hands:
    def __init__(self, bench: Bench, namespace: str, subject: Key, operator: Operator) -> None:
        self._bench, self._client, self._namespace, self._subject = bench, bench.client, namespace, subject
        self._operator = operator
        self._made: set[Key] = set()  # outside the namespace

    async def create(self, spec: Object) -> None:
        loaded = self._bench.loaded
        await self._apply([self._with(spec) if each is loaded.subject else each for each in loaded.scenario.resource])

    async def set_spec(self, spec: Object) -> None:
        await self._apply([self._with(spec)])

    async def edit(self, edit: Edit, spec: Object) -> None:
        await self._apply([*edit.apply, *([self._with(spec)] if edit.spec else [])])
        for name in edit.delete:
            key = await kinds.key_of(self._client, [name], self._namespace)
            if not key.namespace:
                raise UsageError(f"{self._bench.loaded.path}: delete: {name} is not in the case's namespace.")
            there = (await self._client.request("GET", key.kind.path(key.namespace)))["items"]
            fitting = fnmatch.filter((each["metadata"]["name"] for each in there), key.name)
            if not fitting or not await self.delete(key._replace(name=min(fitting))):
                raise UsageError(f"{self._bench.loaded.path}: delete: there is no {name} at that point.")
        if edit.delete:
            self._operator.ask(self._subject)

    async def delete(self, key: Key) -> bool:
        try:
            await self._client.request("DELETE", key.path, {"propagationPolicy": "Background"})
        except ApiError as error:
            if error.status != 404:
                raise
            return False
        return True

    async def edit_child(self, key: Key, manifest: Object, spared: Sequence[Part], chance: random.Random) -> str | None:
        """The field that it has changed, if the API server allows any."""
        live = await self._client.request("GET", key.path)
        for path, edited in drift_injection.edits(key, manifest, live, spared, chance):
            patch = {name: item for name, item in edited.items() if name == path[0]}
            try:
                await self._client.request("PATCH", key.path, patch, content_type=MERGE_PATCH, params=_BY_HAND)
            except ApiError as error:
                if error.status not in _REFUSED:
                    raise
            else:
                return field_paths.text(path)
        return None

    async def clear(self, made_elsewhere: Iterable[Key]) -> None:
        """With no operator, so it takes the finalizers off."""
        await self.delete(await manifests.locate(self._client, namespace_named(self._namespace)))
        keys = [*self._made, *made_elsewhere]
        for kind in [kind for kind in self._bench.kinds if kind.namespaced and self._bench.is_watched(kind)]:
            items = (await self._client.request("GET", kind.path(self._namespace)))["items"]
            keys += [Key(kind, self._namespace, each["metadata"]["name"]) for each in items]
        for key in keys:
            await self.delete(key)
            if self._bench.is_watched(key.kind):
                with contextlib.suppress(ApiError):
                    patch = {"metadata": {"finalizers": None}}
                    await self._client.request("PATCH", key.path, patch, content_type=MERGE_PATCH)
        for key in (key for key in keys if not key.namespace):  # the next case needs the name
            for _ in range(_MOST_LOOKS):
                if not await self._client.get(key.path, metadata_only=True):
                    break
                await asyncio.sleep(0.2)

    def _with(self, spec: Object) -> Object:
        subject = self._bench.loaded.subject
        return subject | {"spec": spec} if spec or "spec" in subject else subject

    async def _apply(self, documents: Sequence[Object]) -> None:
        for document in documents:
            key = await manifests.locate(self._client, document, self._namespace)
            self._bench.kinds.add(key.kind)
            before = await self._client.get(key.path, metadata_only=True)
            if not key.namespace and key not in self._made:
                if before:
                    raise UsageError(
                        f"{self._bench.loaded.path}: {key.kind.name} {key.name} exists already, and the drill would "
                        "change and delete it. Give the scenario's another name."
                    )
                self._made.add(key)
            after = await self._client.apply(key.path, document)
            if before and before["metadata"]["resourceVersion"] == after["metadata"]["resourceVersion"]:
                continue
            if self._bench.is_watched(key.kind):
                self._operator.expect(key)
            elif self._subject in self._operator.last:
                self._operator.ask(self._subject)  # since it may have no reason to wake


def namespace_named(name: str) -> Object:
    return {
        "apiVersion": "v1",
        "kind": "Namespace",
        "metadata": {"name": name, "labels": {"rolecall.dev/drill": "true"}},
    }

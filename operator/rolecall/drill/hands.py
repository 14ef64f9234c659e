"""What a case does to its namespace, as a user would with kubectl."""

import contextlib
import fnmatch
import random
from collections.abc import Callable, Sequence

from rolecall import fields
from rolecall.drill import meddling
from rolecall.drill.bench import Bench
from rolecall.drill.scenario import Edit, Part
from rolecall.errors import UsageError
from rolecall.inspection import kinds
from rolecall.kube import manifests
from rolecall.kube.client import MERGE_PATCH, ApiError
from rolecall.kube.objects import Key, Object

_BY_HAND = {"fieldManager": "kubectl-edit"}
_REFUSED = (400, 403, 422)


class Hands:
    def __init__(self, bench: Bench, namespace: str, subject: Key, expect: Callable[[Key], None]) -> None:
        """`expect` is told of each watched resource that has changed."""
        self._bench, self._client, self._namespace, self._subject = bench, bench.client, namespace, subject
        self._expect = expect

    async def create(self, spec: Object) -> None:
        loaded = self._bench.loaded
        await self._apply([self._with(spec) if each is loaded.subject else each for each in loaded.scenario.resource])

    async def set_spec(self, spec: Object) -> None:
        await self._apply([self._with(spec)])

    async def edit(self, edit: Edit, spec: Object) -> None:
        await self._apply([*edit.apply, *([self._with(spec)] if edit.spec else [])])
        for name in edit.delete:
            key = await kinds.key_of(self._client, [name], self._namespace)
            there = (await self._client.request("GET", key.kind.path(key.namespace)))["items"]
            fitting = fnmatch.filter((each["metadata"]["name"] for each in there), key.name)
            if not fitting or not await self.delete(key._replace(name=min(fitting))):
                raise UsageError(f"{self._bench.loaded.path}: delete: there is no {name} at that point.")
        if edit.delete:
            self._expect(self._subject)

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
        for path, edited in meddling.edits(key, manifest, live, spared, chance):
            patch = {name: item for name, item in edited.items() if name == path[0]}
            try:
                await self._client.request("PATCH", key.path, patch, content_type=MERGE_PATCH, params=_BY_HAND)
            except ApiError as error:
                if error.status not in _REFUSED:
                    raise
            else:
                return fields.text(path)
        return None

    async def clear(self, made_elsewhere: Sequence[Key]) -> None:
        """With no operator, so it takes the finalizers off."""
        await self.delete(await manifests.locate(self._client, namespace_named(self._namespace)))
        keys = list(made_elsewhere)
        for kind in [kind for kind in self._bench.kinds if kind.namespaced and self._bench.is_watched(kind)]:
            items = (await self._client.request("GET", kind.path(self._namespace)))["items"]
            keys += [Key(kind, self._namespace, each["metadata"]["name"]) for each in items]
        for key in keys:
            await self.delete(key)
            if self._bench.is_watched(key.kind):
                with contextlib.suppress(ApiError):
                    patch = {"metadata": {"finalizers": None}}
                    await self._client.request("PATCH", key.path, patch, content_type=MERGE_PATCH)

    def _with(self, spec: Object) -> Object:
        subject = self._bench.loaded.subject
        return subject | {"spec": spec} if spec or "spec" in subject else subject

    async def _apply(self, documents: Sequence[Object]) -> None:
        for document in documents:
            key = await manifests.locate(self._client, document, self._namespace)
            self._bench.kinds.add(key.kind)
            before = await self._client.get(key.path, metadata_only=True)
            after = await self._client.apply(key.path, document)
            if not before or before["metadata"]["resourceVersion"] != after["metadata"]["resourceVersion"]:
                self._expect(key if self._bench.is_watched(key.kind) else self._subject)


def namespace_named(name: str) -> Object:
    return {
        "apiVersion": "v1",
        "kind": "Namespace",
        "metadata": {"name": name, "labels": {"rolecall.dev/drill": "true"}},
    }

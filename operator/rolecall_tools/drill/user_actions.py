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
from rolecall_tools.drill.context import DrillContext
from rolecall_tools.drill.operator_under_test import OperatorUnderTest
from rolecall_tools.drill.scenario import Edit, ObjectFilter
from rolecall_tools.inspection import kinds

_AS_KUBECTL_EDIT = {"fieldManager": "kubectl-edit"}
_REFUSED = (400, 403, 422)
_MAX_POLLS = 300


class UserActions:
    def __init__(self, context: DrillContext, namespace: str, subject: Key, operator: OperatorUnderTest) -> None:
        self._context, self._client, self._namespace, self._subject = context, context.client, namespace, subject
        self._operator = operator
        self._cluster_scoped: set[Key] = set()  # the ones that this case created

    async def create(self, spec: Object) -> None:
        loaded = self._context.loaded
        await self._apply(
            [self._subject_with(spec) if each is loaded.subject else each for each in loaded.scenario.resource]
        )

    async def set_spec(self, spec: Object) -> None:
        await self._apply([self._subject_with(spec)])

    async def edit(self, edit: Edit, spec: Object) -> None:
        await self._apply([*edit.apply, *([self._subject_with(spec)] if edit.spec else [])])
        for name in edit.delete:
            key = await kinds.key_of(self._client, [name], self._namespace)
            if not key.namespace:
                raise UsageError(f"{self._context.loaded.path}: delete: {name} is not in the case's namespace.")
            existing = (await self._client.request("GET", key.kind.path(key.namespace)))["items"]
            matching = fnmatch.filter((each["metadata"]["name"] for each in existing), key.name)
            if not matching or not await self.delete(key._replace(name=min(matching))):
                raise UsageError(f"{self._context.loaded.path}: delete: {name} does not exist when this edit is made.")
        if edit.delete:
            self._operator.enqueue(self._subject)

    async def delete(self, key: Key) -> bool:
        try:
            await self._client.request("DELETE", key.path, {"propagationPolicy": "Background"})
        except ApiError as error:
            if error.status != 404:
                raise
            return False
        return True

    async def edit_child(
        self, key: Key, manifest: Object, excluded: Sequence[ObjectFilter], rng: random.Random
    ) -> str | None:
        """Changes one field of the object and returns its path. Returns None if the API server refuses every edit."""
        live = await self._client.request("GET", key.path)
        for path, edited in drift_injection.edits(key, manifest, live, excluded, rng):
            patch = {name: item for name, item in edited.items() if name == path[0]}
            try:
                await self._client.request("PATCH", key.path, patch, content_type=MERGE_PATCH, params=_AS_KUBECTL_EDIT)
            except ApiError as error:
                if error.status not in _REFUSED:
                    raise
            else:
                return field_paths.text(path)
        return None

    async def clean_up(self, created_elsewhere: Iterable[Key]) -> None:
        """Deletes all that the case created. It removes finalizers itself, because the operator has stopped."""
        await self.delete(await manifests.locate(self._client, namespace_named(self._namespace)))
        keys = [*self._cluster_scoped, *created_elsewhere]
        for kind in [kind for kind in self._context.kinds if kind.namespaced and self._context.is_watched(kind)]:
            items = (await self._client.request("GET", kind.path(self._namespace)))["items"]
            keys += [Key(kind, self._namespace, each["metadata"]["name"]) for each in items]
        for key in keys:
            await self.delete(key)
            if self._context.is_watched(key.kind):
                with contextlib.suppress(ApiError):
                    patch = {"metadata": {"finalizers": None}}
                    await self._client.request("PATCH", key.path, patch, content_type=MERGE_PATCH)
        for key in (key for key in keys if not key.namespace):  # the next case needs the name
            for _ in range(_MAX_POLLS):
                if not await self._client.get(key.path, metadata_only=True):
                    break
                await asyncio.sleep(0.2)

    def _subject_with(self, spec: Object) -> Object:
        subject = self._context.loaded.subject
        return subject | {"spec": spec} if spec or "spec" in subject else subject

    async def _apply(self, documents: Sequence[Object]) -> None:
        for document in documents:
            key = await manifests.locate(self._client, document, self._namespace)
            self._context.kinds.add(key.kind)
            before = await self._client.get(key.path, metadata_only=True)
            if not key.namespace and key not in self._cluster_scoped:
                if before:
                    raise UsageError(
                        f"{self._context.loaded.path}: {key.kind.name} {key.name} exists already, and the drill would "
                        "change and delete it. Use another name in the scenario."
                    )
                self._cluster_scoped.add(key)
            after = await self._client.apply(key.path, document)
            if before and before["metadata"]["resourceVersion"] == after["metadata"]["resourceVersion"]:
                continue
            if self._context.is_watched(key.kind):
                self._operator.discard_result(key)
            elif self._subject in self._operator.last:
                self._operator.enqueue(self._subject)  # the change may not trigger a reconcile by itself


def namespace_named(name: str) -> Object:
    return {
        "apiVersion": "v1",
        "kind": "Namespace",
        "metadata": {"name": name, "labels": {"rolecall.dev/drill": "true"}},
    }

"""Finds the resource that a command acts on, and checks that its kind has the command."""

from dataclasses import dataclass
from typing import TypeVar

import pydantic

from rolecall.errors import UsageError
from rolecall.kube import heartbeat
from rolecall.kube.annotations import is_paused
from rolecall.kube.client import MERGE_PATCH, Client
from rolecall.kube.objects import Key, Kind, Object
from rolecall.status import writer
from rolecall_tools.inspection import kinds, reports

Settings = TypeVar("Settings", bound=pydantic.BaseModel)


class _CreatesKind(pydantic.BaseModel):
    """The entries `backup` and `restore` of status.commands."""

    kind: str


@dataclass(frozen=True)
class Target:
    client: Client
    key: Key
    resource: Object

    @property
    def typed(self) -> str:
        return typed(self.key)

    @property
    def commands(self) -> Object:
        found = writer.status_of(self.resource).get("commands")
        return found if isinstance(found, dict) else {}

    async def require(self, command: str) -> None:
        """Raises UsageError unless the resource has the command.

        Most callers may not read a CRD. So the kind's declaration is checked only if it can be, and status always.
        """
        declared = await reports.abilities(self.client, self.key.kind)
        if declared is not None and command not in declared:
            raise UsageError(
                f"The kind {self.key.kind.name} has no `{command}`. Its CRD's annotation {reports.ABILITIES} "
                f"declares: {', '.join(declared) or 'nothing'}."
            )
        if command not in self.commands:
            raise UsageError(
                f"{self.key} does not list `{command}` in status.commands. Either it has no such command, or no "
                f"operator of this release has run it yet: see `rolecall status {self.typed}`."
            )

    async def require_operated(self) -> None:
        """Raises UsageError for a kind such as Deployment, on which our annotations would do nothing."""
        operators = await heartbeat.find(self.client)
        is_ours = self.key.kind in kinds.operated(await kinds.served(self.client), operators or [])
        # Without the heartbeats, any custom kind may be that of an Operator SDK project.
        if not is_ours and (operators or "." not in self.key.kind.group.removesuffix(".k8s.io")):
            raise UsageError(f"{self.key.kind.name} is not a kind that rolecall operates here.")

    def require_active(self) -> None:
        """Raises UsageError if a request would wait, and then be carried out when nobody expects it."""
        if self.resource["metadata"].get("deletionTimestamp"):
            raise UsageError(f"{self.key} is being deleted.")
        if is_paused(self.resource["metadata"]):
            raise UsageError(f"{self.key} is paused. Run `rolecall resume {self.typed}` first.")

    def settings(self, command: str, form: type[Settings]) -> Settings:
        try:
            return form.model_validate(self.commands.get(command))
        except pydantic.ValidationError as error:
            problem = error.errors()[0]
            field = ".".join(map(str, ("status.commands", command, *problem["loc"])))
            raise UsageError(f"{self.key}: {field}: {problem['msg']}. Correct the kind's role.") from None

    async def kind_for(self, command: str) -> Kind:
        """The kind of the object that `backup` or `restore` creates. It is in the API group of the resource."""
        name, own = self.settings(command, _CreatesKind).kind, self.key.kind
        if not (kind := await self.client.find_kind(own.group, own.version, name)):
            raise UsageError(f"The cluster has no kind {name} in {own.api_version}. Install its CRD.")
        return kind

    async def annotate(self, name: str, value: str | None) -> Object:
        """The UID makes the patch fail if the resource has been created again since it was read."""
        patch = {"metadata": {"uid": self.resource["metadata"]["uid"], "annotations": {name: value}}}
        return await self.client.request("PATCH", self.key.path, patch, content_type=MERGE_PATCH)


async def find(client: Client, words: list[str], namespace: str | None) -> Target:
    key = await kinds.key_of(client, words, namespace or client.credentials.default_namespace())
    return Target(client, key, await kinds.require(client, key))


def typed(key: Key) -> str:
    """The resource, as it is written after `rolecall` or `kubectl`."""
    return f"{key.kind.name.lower()}/{key.name}" + (f" -n {key.namespace}" if key.namespace else "")

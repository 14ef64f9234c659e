"""Finds kinds by what people type, and those that rolecall operates."""

import difflib
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rolecall.errors import UsageError
from rolecall.kube.client import Client
from rolecall.kube.heartbeat import Heartbeat
from rolecall.kube.objects import Key, Kind, Object

_ALL_AT_ONCE = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"


@dataclass(frozen=True)
class Served:
    kind: Kind
    names: Sequence[str]
    in_our_category: bool


async def served(client: Client) -> list[Served]:
    """Each kind in the version that the cluster prefers. Anyone may ask this."""
    found: dict[tuple[str, str], Served] = {}
    for path in ("/api", "/apis"):
        for group in (await client.request("GET", path, accept=_ALL_AT_ONCE))["items"]:
            name = group["metadata"].get("name", "")
            for version in group["versions"]:
                for entry in version.get("resources") or []:
                    if (entry.get("responseKind") or {}).get("kind"):
                        found.setdefault((name, entry["resource"]), _served(name, version["version"], entry))
    return list(found.values())


def operated(kinds: Sequence[Served], operators: Collection[Heartbeat]) -> list[Kind]:
    """Operator SDK's CRDs are not in the category, so only their operator tells of them."""
    announced = {kind for operator in operators for kind in operator.kinds}
    return [each.kind for each in kinds if each.in_our_category or each.kind.with_group in announced]


def named(kinds: Sequence[Served], text: str) -> Kind:
    name, _, group = text.lower().partition(".")
    fitting = [each for each in kinds if name in each.names and group in ("", each.kind.group)]
    fitting = [each for each in fitting if each.in_our_category] or fitting
    if len(fitting) > 1 and fitting[0].kind.group:
        choices = " or ".join(each.kind.with_group.lower() for each in fitting)
        raise UsageError(f"More than one kind is called {text}: write {choices}.")
    if not fitting:
        close = difflib.get_close_matches(name, [each.kind.name.lower() for each in kinds], n=1)
        hint = (
            f"Did you mean {close[0]}?"
            if close and close[0] != name
            else "Write KIND/NAME; `rolecall status` lists those."
        )
        raise UsageError(f"The cluster has no kind {text}. {hint}")
    return fitting[0].kind


async def key_of(client: Client, words: Sequence[str], namespace: str) -> Key:
    """From KIND/NAME or KIND NAME. The name is empty if only the kind was given."""
    text, _, name = "/".join(words).partition("/")
    if text.endswith((".yaml", ".yml")) or name.endswith((".yaml", ".yml")):
        raise UsageError(f"{' '.join(words)} looks like a file. `plan` takes one after -f; otherwise write KIND/NAME.")
    if "/" in name or set(name) & set("?#% ") or name in (".", ".."):
        raise UsageError(f"Name one resource, as in app/web, not {' '.join(words)!r}.")
    kind = named(await served(client), text)
    return Key(kind, namespace if kind.namespaced else "", name)


async def require(client: Client, key: Key) -> Object:
    if not key.name:
        raise UsageError(f"Name the resource too, as in {key.kind.name.lower()}/NAME.")
    if not (resource := await client.get(key.path)):
        raise UsageError(f"{key} does not exist, or no longer. `rolecall status -A` lists what there is.")
    return resource


def _served(group: str, version: str, entry: Object) -> Served:
    name = entry["responseKind"]["kind"]
    has_status = any(each["subresource"] == "status" for each in entry.get("subresources") or [])
    kind = Kind(group, version, name, entry["resource"], entry["scope"] == "Namespaced", has_status=has_status)
    names = [name.lower(), entry["resource"], *(entry.get("shortNames") or [])]
    return Served(kind, names, "rolecall" in (entry.get("categories") or []))

"""API discovery: resolves the KIND/NAME that a user typed, and finds the kinds that rolecall operates."""

import difflib
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rolecall.errors import UsageError
from rolecall.kube.client import Client
from rolecall.kube.heartbeat import Heartbeat
from rolecall.kube.objects import Key, Kind, Object

_AGGREGATED_DISCOVERY = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"


@dataclass(frozen=True)
class ServedKind:
    kind: Kind
    names: Sequence[str]  # all that kubectl accepts: the kind, its plural and its short names
    in_our_category: bool  # its CRD has the category `rolecall`


async def served(client: Client) -> list[ServedKind]:
    """Every kind in the cluster, in its preferred version. This needs no RBAC permissions."""
    found: dict[tuple[str, str], ServedKind] = {}
    for path in ("/api", "/apis"):
        for group in (await client.request("GET", path, accept=_AGGREGATED_DISCOVERY))["items"]:
            name = group["metadata"].get("name", "")
            for version in group["versions"]:
                for entry in version.get("resources") or []:
                    if (entry.get("responseKind") or {}).get("kind"):
                        found.setdefault((name, entry["resource"]), _served(name, version["version"], entry))
    return list(found.values())


def operated(kinds: Sequence[ServedKind], operators: Collection[Heartbeat]) -> list[Kind]:
    """The kinds in the category `rolecall`, and those in an operator's heartbeat.

    The CRDs of an Operator SDK project are not in the category, so only the heartbeat names them.
    """
    announced = {kind for operator in operators for kind in operator.kinds}
    return [each.kind for each in kinds if each.in_our_category or each.kind.with_group in announced]


def named(kinds: Sequence[ServedKind], text: str) -> Kind:
    """The kind that `text` means. A rolecall kind wins over another of the same name."""
    name, _, group = text.lower().partition(".")
    matching = [each for each in kinds if name in each.names and group in ("", each.kind.group)]
    matching = [each for each in matching if each.in_our_category] or matching
    if len(matching) > 1 and matching[0].kind.group:
        choices = " or ".join(each.kind.with_group.lower() for each in matching)
        raise UsageError(f"More than one kind is called {text}: write {choices}.")
    if not matching:
        close = difflib.get_close_matches(name, [each.kind.name.lower() for each in kinds], n=1)
        hint = (
            f"Did you mean {close[0]}?"
            if close and close[0] != name
            else "Write KIND/NAME; `rolecall status` lists the resources."
        )
        raise UsageError(f"The cluster has no kind {text}. {hint}")
    return matching[0].kind


async def key_of(client: Client, words: Sequence[str], namespace: str) -> Key:
    """Parses KIND/NAME or KIND NAME. The key's name is empty if only the kind was given."""
    text, _, name = "/".join(words).partition("/")
    if text.endswith((".yaml", ".yml")) or name.endswith((".yaml", ".yml")):
        raise UsageError(f"{' '.join(words)} looks like a file. `plan` takes one after -f; otherwise write KIND/NAME.")
    if "/" in name or set(name) & set("?#% ") or name in (".", ".."):
        raise UsageError(f"Name one resource, as in app/web, not {' '.join(words)!r}.")
    kind = named(await served(client), text)
    return Key(kind, namespace if kind.namespaced else "", name)


def check_name(name: str, flag: str) -> None:
    if not re.fullmatch(r"[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?", name):
        raise UsageError(f"{flag}: write the name of an object, not {name!r}.")


async def require(client: Client, key: Key) -> Object:
    if not key.name:
        raise UsageError(f"Name the resource too, as in {key.kind.name.lower()}/NAME.")
    if not (resource := await client.get(key.path)):
        raise UsageError(f"{key} does not exist. List all resources with `rolecall status -A`.")
    return resource


def _served(group: str, version: str, entry: Object) -> ServedKind:
    name = entry["responseKind"]["kind"]
    has_status = any(each["subresource"] == "status" for each in entry.get("subresources") or [])
    watchable = {"get", "list", "watch"} <= set(entry.get("verbs") or [])
    kind = Kind(group, version, name, entry["resource"], entry["scope"] == "Namespaced", watchable, has_status)
    names = [name.lower(), entry["resource"], *(entry.get("shortNames") or [])]
    return ServedKind(kind, names, "rolecall" in (entry.get("categories") or []))

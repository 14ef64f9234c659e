"""Compares how a case has ended, and what it has created and deleted, with the two clean runs. Pure."""

import hashlib
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rolecall.kube import field_paths
from rolecall.kube.objects import Object
from rolecall.run.redaction import Secrets
from rolecall.status import saved_status
from rolecall_tools.drill.record import Deed, Snapshot, Stage
from rolecall_tools.drill.scenario import Part

_IDS = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TIMES = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)?")
# As in a name. The clean runs may go side by side, and then often agree on the second.
_STAMPS = re.compile(r"(?<!\d)20\d\d-?[01]\d-?[0-3]\d[-_.Tt]?[0-2]\d-?[0-5]\d-?[0-5]\d(?!\d)")
_CHOSEN_BY_KUBERNETES = re.compile(
    r"Service:spec\.(clusterIPs?|healthCheckNodePort)"
    r"|PersistentVolumeClaim:(spec\.volumeName|metadata\.annotations\[(pv|volume)\..*)"
    r"|Deployment:metadata\.annotations\[deployment\.kubernetes\.io/revision\]"
    r"|\w+:(metadata\.(generation|resourceVersion|creationTimestamp|uid)|status\.observedGeneration)"
)
_MADE_BY_WORKLOADS = ("Pod", "ReplicaSet")
_LAST_APPLIED = ("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
_SALT = os.urandom(32)  # or a weak password could be guessed from its fingerprint
_HELM_REVISION = "sh.helm.release.v1."
_SHOWN = 160


class Difference(NamedTuple):
    kind: str
    name: str
    text: str


Fields = dict[str, str]  # each value as JSON, by its path


@dataclass(frozen=True)
class Rules:
    watched: Collection[str]  # kinds whose status counts
    ignored: Sequence[Part] = ()
    masks: Sequence[re.Pattern[str]] = ()

    def masked(self, text: str) -> str:
        for pattern in (*self.masks, _STAMPS):
            text = pattern.sub("*", text)
        return text

    def ignores(self, kind: str, name: str) -> bool:
        is_history = kind == "Secret" and name.startswith(_HELM_REVISION)
        return is_history or any(part.covers(kind, name) and not part.path for part in self.ignored)


def portable(found: Snapshot, namespace: str, secrets: Secrets) -> Snapshot:
    """With no trace of its namespace, and no value of its Secrets or of those met before."""
    result = {}
    secrets.note({"items": [each for (kind, _), each in found.items() if kind == "Secret"]})
    for (kind, name), each in found.items():
        shown = field_paths.put(each, ("metadata", "managedFields"), field_paths.ABSENT)
        if kind == "Secret" and each.get("type") == saved_status.TYPE:  # the same fields are compared in status
            shown |= {"data": {}}
        elif kind == "Secret":
            shown |= {"data": {key: _fingerprint(value) for key, value in (each.get("data") or {}).items()}}
            shown = field_paths.put(shown, _LAST_APPLIED, field_paths.ABSENT)
        text = json.dumps(secrets.mask_data(shown)).replace(namespace, "NAMESPACE")
        result[kind, name.replace(namespace, "NAMESPACE")] = json.loads(text)
    return result


def _fingerprint(value: str) -> str:
    return f"(secret {hashlib.blake2b(value.encode(), key=_SALT, digest_size=4).hexdigest()})"


def moved(before: Snapshot, after: Snapshot, rules: Rules) -> list[Difference]:
    """Between two looks at one namespace, where an ID or a time that changes is news."""

    def facts(found: Snapshot) -> dict[tuple[str, str], Fields]:
        return {
            name: (_restarts(each) if name[0] in _MADE_BY_WORKLOADS else dict(_fields(each, rules)))
            | {"metadata.uid": each["metadata"]["uid"]}
            for name, each in found.items()
            if not rules.ignores(*name)
        }

    old, new = facts(before), facts(after)
    return [
        Difference(*name, text)
        for name in sorted(old | new)
        for text in (
            _field_differences(old[name], new[name], (), "before")
            if name in old and name in new
            else ["appeared" if name in new else "went"]
        )
    ]


def differences(first: Snapshot, second: Snapshot, found: Snapshot, rules: Rules) -> list[Difference]:
    """Whatever differs between the two clean runs is chance, and does not count."""
    one, two, ours = (_grouped(each, rules) for each in (first, second, found))
    renamed = {kind for kind, _ in one.keys() ^ two.keys()}  # these have random names, and are only counted
    result = []
    for name in sorted(one | two | ours):
        if name[0] in renamed and not (name in one and name in two):
            continue
        expected, actual = one.get(name, []), ours.get(name, [])
        if len(actual) not in (len(expected), len(two.get(name, []))):
            counted = f"there are {len(actual)}, and {len(expected)} in the clean run"
            result.append(Difference(*name, counted if actual and expected else _one_sided(bool(actual))))
            continue
        pairs = zip(expected, two.get(name, []), strict=False)
        chance = {path for a, b in pairs for path in a | b if a.get(path) != b.get(path)}
        for a, b in zip(*(_in_order(each, chance) for each in (expected, actual)), strict=False):
            result += [Difference(*name, text) for text in _field_differences(a, b, chance, "in the clean run")]
    for kind in sorted(renamed):
        *counts, count = (
            sum(len(group) for name, group in each.items() if name[0] == kind) for each in (one, two, ours)
        )
        if not min(counts) <= count <= max(counts):
            extra = next((name for k, name in ours if k == kind and (k, name) not in one), "*")
            result.append(Difference(kind, extra, f"there are {count} of this kind, and {counts[0]} in the clean run"))
    return result


def changed_by_restore(before: Snapshot, stage: Stage, rules: Rules) -> list[Difference]:
    """What differs after a restore of the namespace, and what the roles have created, deleted or rewritten since.

    Finished Jobs are not restored, so they are not missed. One that runs again is among the deeds.
    """
    assert stage.end is not None
    old, new = (
        _grouped({name: each for name, each in found.items() if name[0] not in ("Job", "Pod")}, rules)
        for found in (before, stage.end)
    )
    result = []
    for name in sorted(old | new):
        if len(old.get(name, [])) != len(new.get(name, [])):
            result.append(Difference(*name, "has appeared" if len(new[name]) > len(old[name]) else "has gone"))
        for a, b in zip(*(_in_order(each.get(name, []), ()) for each in (old, new)), strict=False):
            result += [Difference(*name, text) for text in _field_differences(a, b, (), "before")]
    deeds = [deed for deed in sorted(stage.deeds) if deed.name != "*" and not rules.ignores(deed.kind, deed.name)]
    return [*(Difference(deed.kind, deed.name, f"a role {deed.verb} it after the restore") for deed in deeds), *result]


def extras(first: Stage, second: Stage, stage: Stage, rules: Rules) -> list[Difference]:
    def tally(of: Stage) -> Counter[Deed]:
        counts: Counter[Deed] = Counter()
        for deed, count in of.deeds.items():
            if not rules.ignores(deed.kind, deed.name):
                counts[deed._replace(name=rules.masked(deed.name))] += count
        return counts

    one, two, ours = map(tally, (first, second, stage))
    renamed = {deed.kind for deed in one.keys() ^ two.keys()}
    for counts in (one, two, ours):
        for deed in [deed for deed in counts if deed.kind in renamed and deed.name != "*"]:
            counts[deed._replace(name="*")] += counts.pop(deed)
    most = one | two
    return [
        Difference(deed.kind, deed.name, f"{deed.verb} {_times(count)}, and {_times(most[deed])} in the clean run")
        for deed, count in sorted(ours.items())
        if count > most[deed]
    ]


def _grouped(found: Snapshot, rules: Rules) -> dict[tuple[str, str], list[Fields]]:
    groups = defaultdict(list)
    for (kind, name), each in found.items():
        owners = {owner["kind"] for owner in each["metadata"].get("ownerReferences") or []}
        if rules.ignores(kind, name) or (kind in _MADE_BY_WORKLOADS and owners and not owners & {*rules.watched}):
            continue
        said = _fields(each, rules)
        plain = {rules.masked(path): rules.masked(_TIMES.sub("TIME", _IDS.sub("ID", text))) for path, text in said}
        groups[kind, rules.masked(name)].append(plain)
    return groups


def _fields(found: Object, rules: Rules) -> Iterator[tuple[str, str]]:
    kind, name = found["kind"], found["metadata"]["name"]
    ignored = {part.path for part in rules.ignored if part.covers(kind, name)} | {_LAST_APPLIED}
    ignored |= set() if kind in rules.watched else {("status",)}

    def walk(value: Any, path: field_paths.Path) -> Iterator[tuple[str, str]]:
        if path in ignored or _CHOSEN_BY_KUBERNETES.fullmatch(f"{kind}:{field_paths.text(path)}"):
            return
        if path == ("status", "conditions"):  # their times and messages tell of the route
            value = {each.get("type"): each.get("status") for each in value}
        if isinstance(value, dict):
            steps: dict[Any, Any] = value
        elif isinstance(value, list):
            steps = field_paths.children(value) or {str(index): item for index, item in enumerate(value)}
        else:
            yield field_paths.text(path), json.dumps(value, ensure_ascii=False)
            return
        for step, item in steps.items():
            yield from walk(item, (*path, step))

    return walk(found, ())


def _restarts(pod: Object) -> Fields:
    return {"restarts": str(sum(each["restartCount"] for each in pod["status"].get("containerStatuses") or []))}


def _in_order(group: Sequence[Fields], chance: Collection[str]) -> list[Fields]:
    return sorted(group, key=lambda each: sorted(item for item in each.items() if item[0] not in chance))


def _field_differences(old: Fields, new: Fields, chance: Collection[str], when: str) -> Iterator[str]:
    for path in sorted(old | new):
        if path not in chance and old.get(path) != new.get(path):
            now, then = _excerpts(new.get(path, "absent"), old.get(path, "absent"))
            yield f"{path} is {now}, and {then} {when}"


def _excerpts(one: str, other: str) -> tuple[str, str]:
    """Of a long text, the part where they part."""
    if max(len(one), len(other)) <= _SHOWN:
        return one, other
    shared = next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
    start = max(0, shared - 30)
    return f"...{one[start : start + _SHOWN]}...", f"...{other[start : start + _SHOWN]}..."


def _one_sided(is_here: bool) -> str:
    return "is there, and not in the clean run" if is_here else "is missing, and is there in the clean run"


def _times(count: int) -> str:
    return {0: "never", 1: "once", 2: "twice"}.get(count, f"{count} times")

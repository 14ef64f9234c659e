"""Compares a case's final state, and what it created and deleted, with the two clean runs. No I/O."""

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
from rolecall_tools.drill.record import Mutation, Snapshot, Stage
from rolecall_tools.drill.scenario import ObjectFilter

_IDS = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
TIMES = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)?")
# Such as dump-20260102-030405. The clean runs may run in parallel and get the same second, so that comparing them
# would not show that the name varies.
_TIMES_IN_NAMES = re.compile(r"(?<!\d)20\d\d-?[01]\d-?[0-3]\d[-_.Tt]?[0-2]\d-?[0-5]\d-?[0-5]\d(?!\d)")
_SET_BY_KUBERNETES = re.compile(
    r"Service:spec\.(clusterIPs?|healthCheckNodePort)"
    r"|PersistentVolumeClaim:(spec\.volumeName|metadata\.annotations\[(pv|volume)\..*)"
    r"|Deployment:metadata\.annotations\[deployment\.kubernetes\.io/revision\]"
    r"|\w+:(metadata\.(generation|resourceVersion|creationTimestamp|uid)|status\.observedGeneration)"
)
_MADE_BY_WORKLOADS = ("Pod", "ReplicaSet")
_LAST_APPLIED = ("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
_SALT = os.urandom(32)  # without it, a weak password could be guessed from its fingerprint
_HELM_REVISION = "sh.helm.release.v1."
_MAX_VALUE_LENGTH = 160


class Difference(NamedTuple):
    kind: str
    name: str
    text: str


Fields = dict[str, str]  # each value as JSON, by its path


@dataclass(frozen=True)
class Rules:
    """What a comparison leaves out."""

    watched: Collection[str]  # status is compared only for these kinds
    ignored: Sequence[ObjectFilter] = ()
    masks: Sequence[re.Pattern[str]] = ()

    def masked(self, text: str) -> str:
        for pattern in (*self.masks, _TIMES_IN_NAMES):
            text = pattern.sub("*", text)
        return text

    def ignores(self, kind: str, name: str) -> bool:
        is_history = kind == "Secret" and name.startswith(_HELM_REVISION)
        return is_history or any(part.covers(kind, name) and not part.path for part in self.ignored)


def normalized(found: Snapshot, namespace: str, secrets: Secrets) -> Snapshot:
    """A copy that can be compared across namespaces and printed.

    The namespace's name is replaced, and the values of all Secrets seen so far are masked.
    """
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


def changes_between(before: Snapshot, after: Snapshot, rules: Rules) -> list[Difference]:
    """The differences between two snapshots of one namespace. Here a changed UID or time counts too."""

    def facts(found: Snapshot) -> dict[tuple[str, str], Fields]:
        return {
            name: (_restarts(each) if name[0] in _MADE_BY_WORKLOADS else dict(fields_of(each, rules)))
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
            else ["appeared" if name in new else "disappeared"]
        )
    ]


def differences(first: Snapshot, second: Snapshot, found: Snapshot, rules: Rules) -> list[Difference]:
    """How `found` differs from the clean runs `first` and `second`.

    A field that differs between the two clean runs is not deterministic, so it is ignored.
    """
    one, two, tested = (_grouped(each, rules) for each in (first, second, found))
    randomly_named = {kind for kind, _ in one.keys() ^ two.keys()}  # objects of these kinds are only counted
    result = []
    for name in sorted(one | two | tested):
        if name[0] in randomly_named and not (name in one and name in two):
            continue
        expected, actual = one.get(name, []), tested.get(name, [])
        if len(actual) not in (len(expected), len(two.get(name, []))):
            counted = f"there are {len(actual)}, but {len(expected)} in the clean run"
            result.append(Difference(*name, counted if actual and expected else _extra_or_missing(bool(actual))))
            continue
        pairs = zip(expected, two.get(name, []), strict=False)
        varying = {path for a, b in pairs for path in a | b if a.get(path) != b.get(path)}
        for a, b in zip(*(_sorted(each, varying) for each in (expected, actual)), strict=False):
            result += [Difference(*name, text) for text in _field_differences(a, b, varying, "in the clean run")]
    for kind in sorted(randomly_named):
        *counts, count = (
            sum(len(group) for name, group in each.items() if name[0] == kind) for each in (one, two, tested)
        )
        if not min(counts) <= count <= max(counts):
            extra = next((name for k, name in tested if k == kind and (k, name) not in one), "*")
            result.append(Difference(kind, extra, f"there are {count} of this kind, but {counts[0]} in the clean run"))
    return result


def changed_by_restore(before: Snapshot, stage: Stage, rules: Rules) -> list[Difference]:
    """What differs after a restore of the namespace, and what the roles have created, deleted or rewritten since.

    Finished Jobs are not restored, so a missing Job is no difference. A Job that runs again is reported as a mutation.
    """
    assert stage.final_state is not None
    old, new = (
        _grouped({name: each for name, each in found.items() if name[0] not in ("Job", "Pod")}, rules)
        for found in (before, stage.final_state)
    )
    result = []
    for name in sorted(old | new):
        if len(old.get(name, [])) != len(new.get(name, [])):
            result.append(Difference(*name, "appeared" if len(new[name]) > len(old[name]) else "disappeared"))
        for a, b in zip(*(_sorted(each.get(name, []), ()) for each in (old, new)), strict=False):
            result += [Difference(*name, text) for text in _field_differences(a, b, (), "before")]
    mutations = [
        mutation
        for mutation in sorted(stage.mutations)
        if mutation.name != "*" and not rules.ignores(mutation.kind, mutation.name)
    ]
    return [
        *(
            Difference(mutation.kind, mutation.name, f"a role {mutation.verb} it after the restore")
            for mutation in mutations
        ),
        *result,
    ]


def extra_mutations(first: Stage, second: Stage, stage: Stage, rules: Rules) -> list[Difference]:
    """The mutations that happened more often in `stage` than in either clean run."""

    def count_mutations(of: Stage) -> Counter[Mutation]:
        counts: Counter[Mutation] = Counter()
        for mutation, count in of.mutations.items():
            if not rules.ignores(mutation.kind, mutation.name):
                counts[mutation._replace(name=rules.masked(mutation.name))] += count
        return counts

    one, two, tested = map(count_mutations, (first, second, stage))
    randomly_named = {mutation.kind for mutation in one.keys() ^ two.keys()}
    for counts in (one, two, tested):
        for mutation in [mutation for mutation in counts if mutation.kind in randomly_named and mutation.name != "*"]:
            counts[mutation._replace(name="*")] += counts.pop(mutation)
    allowed = one | two
    return [
        Difference(
            mutation.kind,
            mutation.name,
            f"{mutation.verb} {_times(count)}, but {_times(allowed[mutation])} in the clean run",
        )
        for mutation, count in sorted(tested.items())
        if count > allowed[mutation]
    ]


def compared_objects(found: Snapshot, rules: Rules) -> Snapshot:
    """Leaves out the ignored objects, and the pods and ReplicaSets that workload controllers have made."""

    def is_made_by_workload(each: Object) -> bool:
        owners = {owner["kind"] for owner in each["metadata"].get("ownerReferences") or []}
        return each["kind"] in _MADE_BY_WORKLOADS and bool(owners) and not owners & {*rules.watched}

    return {name: each for name, each in found.items() if not (rules.ignores(*name) or is_made_by_workload(each))}


def _grouped(found: Snapshot, rules: Rules) -> dict[tuple[str, str], list[Fields]]:
    """The comparable fields of each object, by kind and masked name. Several objects may share a masked name."""
    groups = defaultdict(list)
    for (kind, name), each in compared_objects(found, rules).items():
        fields = fields_of(each, rules)
        plain = {rules.masked(path): rules.masked(TIMES.sub("TIME", _IDS.sub("ID", text))) for path, text in fields}
        groups[kind, rules.masked(name)].append(plain)
    return groups


def fields_of(found: Object, rules: Rules) -> Iterator[tuple[str, str]]:
    """The path of each compared field of an object, and its value as JSON."""
    kind, name = found["kind"], found["metadata"]["name"]
    ignored = {part.path for part in rules.ignored if part.covers(kind, name)} | {_LAST_APPLIED}
    ignored |= {("metadata", "managedFields")} | ({("data",)} if found.get("type") == saved_status.TYPE else set())
    ignored |= set() if kind in rules.watched else {("status",)}

    def flatten(value: Any, path: field_paths.Path) -> Iterator[tuple[str, str]]:
        if path in ignored or _SET_BY_KUBERNETES.fullmatch(f"{kind}:{field_paths.text(path)}"):
            return
        if path == ("status", "conditions"):  # their times and messages depend on earlier edits
            value = {each.get("type"): each.get("status") for each in value}
        if isinstance(value, dict):
            steps: dict[Any, Any] = value
        elif isinstance(value, list):
            steps = field_paths.children(value) or {str(index): item for index, item in enumerate(value)}
        else:
            yield field_paths.text(path), json.dumps(value, ensure_ascii=False)
            return
        for step, item in steps.items():
            yield from flatten(item, (*path, step))

    return flatten(found, ())


def _restarts(pod: Object) -> Fields:
    return {"restarts": str(sum(each["restartCount"] for each in pod["status"].get("containerStatuses") or []))}


def _sorted(group: Sequence[Fields], varying: Collection[str]) -> list[Fields]:
    return sorted(group, key=lambda each: sorted(item for item in each.items() if item[0] not in varying))


def _field_differences(old: Fields, new: Fields, varying: Collection[str], when: str) -> Iterator[str]:
    for path in sorted(old | new):
        if path not in varying and old.get(path) != new.get(path):
            now, then = _excerpts(new.get(path, "absent"), old.get(path, "absent"))
            yield f"{path} is {now}, but {then} {when}"


def _excerpts(one: str, other: str) -> tuple[str, str]:
    """Shortens two long values to the part where they start to differ."""
    if max(len(one), len(other)) <= _MAX_VALUE_LENGTH:
        return one, other
    shared = next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
    start = max(0, shared - 30)
    return f"...{one[start : start + _MAX_VALUE_LENGTH]}...", f"...{other[start : start + _MAX_VALUE_LENGTH]}..."


def _extra_or_missing(is_extra: bool) -> str:
    return "exists, but not in the clean run" if is_extra else "is missing, but exists in the clean run"


def _times(count: int) -> str:
    return {0: "never", 1: "once", 2: "twice"}.get(count, f"{count} times")

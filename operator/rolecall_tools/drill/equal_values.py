"""Finds generated values, such as a password, that several fields share in the clean runs but not in a case. No I/O.

Such a value differs between the two clean runs, so `comparing` ignores it. This module reads the real values of
Secrets, and returns only the names of fields.
"""

import base64
import json
import urllib.parse
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rolecall.run import redaction
from rolecall_tools.drill import comparing
from rolecall_tools.drill.record import Unmasked


class Field(NamedTuple):
    kind: str
    name: str
    path: str

    def __str__(self) -> str:
        return f"{self.path} of {self.kind} {self.name}"


def differences(
    first: Unmasked, second: Unmasked, found: Unmasked, rules: comparing.Rules
) -> list[comparing.Difference]:
    """One difference for each field of a group that shares a value in both clean runs, and not in `found`."""
    one, two = _sharing_generated(first, second, rules), _sharing_generated(second, first, rules)
    texts = list(_texts(found, rules))
    present, shared = {field for field, _ in texts}, _fields_by_value(texts).values()
    result = []
    for group in sorted({a & b & present for a in one for b in two}, key=sorted):
        if len(group) < 2 or any(group <= fields for fields in shared):
            continue
        for field in sorted(group):
            same = max((group & fields for fields in shared if field in fields), key=len, default={field})
            text = f"{field.path} does not match {min(group - same)}, but does in the clean runs"
            result.append(comparing.Difference(field.kind, field.name, text))
    return list(dict.fromkeys(result))


def _sharing_generated(run: Unmasked, other: Unmasked, rules: comparing.Rules) -> list[frozenset[Field]]:
    """The fields that hold each value which occurs only in this run.

    A value that the other run has anywhere, such as a node's name, is one of a few choices. Two fields may agree on it
    by chance. UIDs are left out because Kubernetes assigns them.
    """
    elsewhere = json.dumps(list(other.objects.values())) + json.dumps([text for _, text in _texts(other, rules)])
    uids = {each["metadata"]["uid"] for each in run.objects.values()}
    return [
        fields
        for value, fields in _fields_by_value(list(_texts(run, rules))).items()
        if len(fields) > 1 and value not in uids and json.dumps(value) not in elsewhere
    ]


def _fields_by_value(texts: list[tuple[Field, str]]) -> dict[str, frozenset[Field]]:
    """The fields that equal each value. A Secret's value also counts inside a longer text, such as a URI."""
    holders = defaultdict(set)
    for field, text in texts:
        holders[text].add(field)
    for value in {text for field, text in texts if _is_secret(field) and len(text) >= redaction.SHORTEST}:
        quoted = (urllib.parse.quote(value, safe=safe, errors="surrogateescape") for safe in ("", "/"))
        forms = {value, json.dumps(value)[1:-1], *quoted}
        holders[value] |= {field for field, text in texts if any(form in text for form in forms)}
    return {value: frozenset(fields) for value, fields in holders.items() if len(value) >= redaction.SHORTEST}


def _texts(state: Unmasked, rules: comparing.Rules) -> Iterator[tuple[Field, str]]:
    """Each compared field that holds a string, with that string. A Secret's data is decoded."""
    for (kind, name), each in comparing.compared_objects(state.objects, rules).items():
        for path, as_json in comparing.fields_of(each, rules):
            field = Field(kind, rules.masked(name.replace(state.namespace, "NAMESPACE")), rules.masked(path))
            if not isinstance(text := json.loads(as_json), str):
                continue
            if _is_secret(field):
                text = base64.b64decode(text).decode(errors="surrogateescape")
            text = comparing.TIMES.sub("TIME", text.replace(state.namespace, "NAMESPACE"))
            yield field, rules.masked(text).strip()


def _is_secret(field: Field) -> bool:
    return field.kind == "Secret" and field.path.startswith("data")

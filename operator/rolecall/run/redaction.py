"""Masks the values of the Secrets that a run has read or written, in status, Events and logs. Pure."""

import base64
import contextlib
import functools
import itertools
import json
import re
import urllib.parse
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rolecall.kube.objects import Object
from rolecall.util.api_errors import unescape_quotes
from rolecall.util.mask import MASK

SHORTEST = 6  # masking a shorter value, such as a port or "true", would make messages unreadable
_LONG = 12
_LARGE = 2**12  # the forms of a larger value take up to 25 times its size, so they are not kept
_SHORTEST_LINE, _MOST_LINES = 16, 100  # the lines of a value such as a private key are also masked one by one
_ADDRESS = ("type", "provider", "host", "port", "username", "database")
_AS_GO_ESCAPES = {ord(sign): f"\\u{ord(sign):04x}" for sign in "&<>\u2028\u2029"}  # as in kubectl's annotation


class Secrets:
    def __init__(self, resource: Object) -> None:
        self._resource = resource
        self._new: set[str] = set()
        self._forms: frozenset[str] = frozenset()
        self._large: frozenset[str] = frozenset()
        if (resource.get("apiVersion"), resource.get("kind")) == ("v1", "Secret"):
            self.note(resource)

    def note(self, document: Object) -> None:
        """Remembers the values of a Secret, or of a list of Secrets."""
        items = document.get("items")
        for secret in items if isinstance(items, list) else [document]:
            self._new.update(value for _, value in secret_entries(secret))

    def note_texts(self, data: Any) -> None:
        """Remembers every string in `data`, at any depth."""
        self._new.update(_strings(data))

    def mask(self, text: str) -> str:
        for form in self._found_in(text):
            text = text.replace(form, MASK)
        return text

    def mask_data(self, data: Any) -> Any:
        """Masks the strings in a status.

        Programs read status, so keys are kept, and a short value is masked only as a whole word: a Secret with
        "postgres" does not spoil the name db-postgres-0.
        """
        forms = self._found_in("\0".join(_strings(data)))
        patterns = [
            re.escape(form) if len(form) >= _LONG else rf"(?<![\w.-]){re.escape(form)}(?![\w-])" for form in forms
        ]
        return map_strings(functools.partial(re.compile("|".join(patterns)).sub, MASK), data) if forms else data

    def _found_in(self, text: str) -> list[str]:
        """The secret strings in `text`, longest first. One that is in the resource's name or spec is not secret."""
        new, self._new = self._new, set()
        if new:
            large = {value for value in new if len(value) > _LARGE}
            self._forms = self._forms.union(*map(_forms, new - large), *map(_lines, new))
            self._large |= large
        # No form is shorter than its value.
        fitting = (form for value in self._large if len(value.strip()) <= len(text) for form in _forms(value))
        found = {form for form in itertools.chain(self._forms, fitting) if form in text}
        metadata = self._resource["metadata"]
        public = json.dumps([metadata["name"], metadata.get("namespace"), self._resource.get("spec")]) if found else ""
        return sorted((form for form in found if form not in public), key=len, reverse=True)


def _strings(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    for item in data.values() if isinstance(data, Mapping) else data if isinstance(data, list) else ():
        yield from _strings(item)


def map_strings(change: Callable[[str], str], data: Any) -> Any:
    """Applies `change` to each string at any depth, but not to keys."""
    if isinstance(data, Mapping):
        return {name: map_strings(change, item) for name, item in data.items()}
    if isinstance(data, list):
        return [map_strings(change, item) for item in data]
    return change(data) if isinstance(data, str) else data


def secret_entries(secret: object) -> list[tuple[str, str]]:
    """The keys and decoded values of a Secret, without the address and the user's name in a connection Secret of ours.

    Those are words such as "default" and "rolecall", which messages are full of.
    """
    entries = _texts(secret, "stringData")
    for key, encoded in _texts(secret, "data"):
        with contextlib.suppress(ValueError):
            entries.append((key, base64.b64decode(encoded).decode(errors="surrogateescape")))
    if ("provider", "rolecall") not in entries:
        return entries
    return [(key, text) for key, text in entries if key not in _ADDRESS and (key != "uri" or "@" in text)]


def _texts(secret: object, field: str) -> list[tuple[str, str]]:
    entries = secret.get(field) if isinstance(secret, dict) else None
    return [each for each in entries.items() if isinstance(each[1], str)] if isinstance(entries, dict) else []


def _forms(value: str) -> Iterator[str]:
    """The spellings of a value: plain, and as JSON, Go, Python, YAML, a shell, a URL and a Secret encode it."""
    text = value.strip()
    if len(text) < SHORTEST:
        return
    in_json = json.dumps(text, ensure_ascii=False)[1:-1]
    in_quotes = repr(text)[1:-1], text.replace("'", "''"), text.replace("'", "'\"'\"'")
    for quoted in {text, json.dumps(text)[1:-1], in_json, in_json.translate(_AS_GO_ESCAPES), *in_quotes}:
        for form in (quoted, json.dumps(quoted, ensure_ascii=False)[1:-1]):  # Ansible prints a result as JSON again
            yield from (form, unescape_quotes(form))  # the second is how an error of the API is shown
    yield urllib.parse.quote(text, safe="", errors="surrogateescape")
    yield base64.b64encode(value.encode(errors="surrogateescape")).decode()


def _lines(value: str) -> list[str]:
    lines = (line.strip() for line in value.strip().splitlines()[:_MOST_LINES])
    return [line for line in lines if len(line) >= _SHORTEST_LINE]

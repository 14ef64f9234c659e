"""Masks the values of Secrets wherever they appear, and whatever else has the form of a credential. Pure.

The second matters most to a caller who may not read the Secrets, and so cannot look for their values.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from rolecall.kube.objects import Object
from rolecall.run import redaction
from rolecall.util.mask import MASK

_WORD = r"(?:pass(?:word|wd|phrase)?|secret|token|credentials?|(?:api|access|private|secret)[-_]?key)"
_SECRET_NAME = re.compile(rf"(?:{_WORD}|cli_auth|(?:master|primary)auth)$", re.IGNORECASE)
_ACL_PASSWORD = re.compile(r"(?<!\S)[<>](\S+)")  # in the `rules` of a Redis user
_VALUE = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s"']+)"""
_OTHER_JSON = r'\{"|(?:true|false|null)[,}]'
# The first group of each is kept.
_FORMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"()-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)",
        r"(://[^\s/:@]*:)[^\s/]+(?=@)",
        rf"""({_WORD}["']?[ \t]*[:=][ \t]*)(?!{_OTHER_JSON}){_VALUE}""",
        rf"((?:--[\w-]*{_WORD}|\b\w{{4,}}(?:pass|auth))[ \t]+){_VALUE}",  # a flag, or a line of a settings file
        r"(\b(?:Bearer|Authorization: *Basic) +)[\w.~+/=-]{8,}",
        r"()(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])",  # as the bundled roles generate passwords
    )
]
_COPY_OF_THE_OBJECT = "kubectl.kubernetes.io/last-applied-configuration"
_SHORTEST_OF_OTHERS = 12  # a shorter value of an unrelated Secret is more often a common word than a leak


class Masker:
    def __init__(
        self, resource: Object, secrets: Iterable[Object], other_secrets: Iterable[Object], documents: Iterable[Any]
    ) -> None:
        """A password that is written in one of the `documents`, such as a variable of a pod, is masked everywhere."""
        entries = [entry for secret in secrets for entry in redaction.secret_entries(secret)]
        written = [value for document in documents for value in _written_credentials(document)]
        others = (value for secret in other_secrets for _, value in redaction.secret_entries(secret))
        # What is in `spec` counts as public. An archive is passed on, so here that is only the UID.
        self._known = redaction.Secrets({"metadata": resource["metadata"], "spec": resource["metadata"]["uid"]})
        self._known.note_texts([value for _, value in entries] + written)
        self._known.note_texts([value for value in others if len(value) >= _SHORTEST_OF_OTHERS])
        passwords = {value.strip() for key, value in entries if _SECRET_NAME.search(key)}
        self._short = [
            re.compile(rf"(?<![\w-]){re.escape(each)}(?![\w-])")
            for each in passwords
            if 0 < len(each) < redaction.SHORTEST
        ]

    def text(self, text: str) -> str:
        text = self._known.mask(text)
        for password in self._short:
            text = password.sub(MASK, text)
        for form in _FORMS:
            text = form.sub(rf"\g<1>{MASK}", text)
        return text

    def data(self, data: Any) -> Any:
        if isinstance(data, str):
            return self.text(data)
        if isinstance(data, list):
            return [MASK if _follows_flag(data, index) else self.data(item) for index, item in enumerate(data)]
        if not isinstance(data, dict):
            return data
        if (data.get("apiVersion"), data.get("kind")) == ("v1", "Secret"):
            data = _without_values(data)
        return {
            self._known.mask(key): MASK if _is_credential(data, key) or _acl_passwords(data, key) else self.data(value)
            for key, value in data.items()
            if key not in ("managedFields", _COPY_OF_THE_OBJECT)
        }


def _without_values(secret: Object) -> Object:
    """Annotations go too, except ours, because tools keep copies and checksums of a Secret in them."""
    metadata = secret.get("metadata", {})
    notes = {
        key: value if key.startswith("rolecall.dev/") else MASK
        for key, value in (metadata.get("annotations") or {}).items()
    }
    hidden = {part: dict.fromkeys(secret[part] or {}, MASK) for part in ("data", "stringData") if part in secret}
    return secret | hidden | {"metadata": metadata | {"annotations": notes}}


def _is_credential(mapping: Object, key: str) -> bool:
    """For `password: x`, and for a variable with `name: DB_PASSWORD` and `value: x`."""
    name = mapping.get("name") if key == "value" else key
    return type(mapping[key]) in (str, int) and mapping[key] != "" and bool(_SECRET_NAME.search(str(name)))


def _acl_passwords(mapping: Object, key: str) -> list[str]:
    return _ACL_PASSWORD.findall(mapping[key]) if key == "rules" and isinstance(mapping.get(key), str) else []


def _follows_flag(words: list[Any], index: int) -> bool:
    flag = words[index - 1] if index else None
    return isinstance(flag, str) and flag.startswith("-") and bool(_SECRET_NAME.search(flag))


def _written_credentials(data: Any) -> Iterator[str]:
    """Not the value of a key such as `secret` or `existingSecret`, which is mostly the name of one."""
    if isinstance(data, dict):
        named = (key for key in data if not key.lower().endswith("secret"))
        yield from (str(data[key]) for key in named if _is_credential(data, key))
        yield from _acl_passwords(data, "rules")
    elif isinstance(data, list):
        yield from (str(item) for index, item in enumerate(data) if _follows_flag(data, index))
    for each in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _written_credentials(each)

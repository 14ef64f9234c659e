"""Turns what was collected into masked files, and writes them as one archive."""

import io
import os
import tarfile
import time
from pathlib import Path

import yaml

from rolecall.errors import UsageError
from rolecall.kube.objects import Object
from rolecall_tools.bug_report.collecting import Collection
from rolecall_tools.bug_report.masking import Masker

MISSING = "missing.txt"


def files(resource: Object, found: Collection) -> dict[str, str]:
    """The text of each file, by its path. Every one passes through the masker here."""
    masker = Masker(resource, found.secrets, found.other_secrets, found.documents.values())
    texts = {
        path: yaml.safe_dump(masker.data(document), sort_keys=False, allow_unicode=True, width=200)
        for path, document in found.documents.items()
    }
    missing = "".join(f"{line}\n" for line in [*sorted(set(found.missing)), caution(found)] if line)
    plain = found.logs | ({MISSING: missing} if missing else {})
    return texts | {path: masker.text(text) for path, text in plain.items()}


def caution(found: Collection) -> str:
    if not found.unread_secrets:
        return ""
    return (
        f"You may not read these Secrets: {', '.join(found.unread_secrets)}. So their values were masked only where "
        "they have the form of a credential. Read the logs before you pass the archive on."
    )


def write(path: Path, texts: dict[str, str]) -> None:
    """Overwrites no file, and lets only the caller read the new one."""
    if str(path) == "-":
        raise UsageError("--output: the archive is not written to standard output. Name a file.")
    folder = path.name.removesuffix(".tgz").removesuffix(".tar.gz")
    try:
        with (
            open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream,
            tarfile.open(fileobj=stream, mode="w:gz") as archive,
        ):
            for name, text in sorted(texts.items()):
                data, entry = text.encode(errors="replace"), tarfile.TarInfo(f"{folder}/{name}")
                entry.size, entry.mtime = len(data), int(time.time())
                archive.addfile(entry, io.BytesIO(data))
    except OSError as error:
        raise UsageError(f"--output: cannot write {path}: {error.strerror}.") from None

"""Parses each file of a role once.

Why: Ansible builds and tags every node of a YAML file in Python, for each run.

Guard: the file is still read every time, and its whole text is the key. A file that a run wrote, that was decrypted,
or that gave a warning is not kept.
"""

from typing import Any

from ansible._internal._datatag._tags import Origin, SourceWasEncrypted, TrustedAsTemplate
from ansible.parsing import dataloader

from rolecall.engine.warm import parse_cache, this_run


def install() -> None:
    parse = dataloader.from_yaml

    def cached(data: str, file_name: str | None = None, **options: Any) -> Any:
        origin = Origin.get_tag(data)
        if (
            not (origin and origin.path)
            or SourceWasEncrypted.is_tagged_on(data)
            or not this_run.is_project_file(origin.path)
        ):
            return parse(data=data, file_name=file_name, **options)
        key = ("yaml", origin, str.__str__(data), TrustedAsTemplate.is_tagged_on(data), *options.items())
        return parse_cache.get_or_parse(key, lambda: parse(data=data, file_name=file_name, **options))

    dataloader.from_yaml = cached

"""Parses each file of a role once.

Why: Ansible builds every node of a YAML file in Python, for each run.

Guard: the file is still read every time, and its whole text is the key. A file that a run wrote or that gave a warning
is not cached, and nothing is cached if there is a vault password.
"""

from typing import Any

from ansible.parsing.utils import yaml

from rolecall.engine.warm import parse_cache, this_run


def install() -> None:
    parse = yaml._safe_load

    def cached(stream: Any, file_name: str | None = None, vault_secrets: Any = None) -> Any:
        if vault_secrets or not (isinstance(stream, str) and file_name and this_run.is_project_file(file_name)):
            return parse(stream, file_name, vault_secrets)
        key = ("yaml", str.__str__(file_name), str.__str__(stream))
        return parse_cache.get_or_parse(key, lambda: parse(stream, file_name, vault_secrets))

    yaml._safe_load = cached

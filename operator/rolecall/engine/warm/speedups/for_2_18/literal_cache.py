"""Parses the same rendered list or map once a run.

Why: Ansible renders a variable at each use, and parses the text as Python to get a list or a map back.

Guard: the key is the whole text, each use gets its own copy, and nothing outlasts the run.
"""

import ast
import functools
import marshal
from types import SimpleNamespace

from ansible.template import native_helpers

_Json2Python = native_helpers.Json2Python


def install() -> None:
    """Ansible calls parse, visit and literal_eval in turn. The first two now only collect the cache's key."""
    native_helpers.ast = SimpleNamespace(
        Constant=ast.Constant,
        parse=lambda text, mode: (text, False),
        fix_missing_locations=lambda request: request,
        literal_eval=lambda request: marshal.loads(_serialized_value(*request)),
    )
    native_helpers.Json2Python = lambda: SimpleNamespace(visit=lambda request: (request[0], True))


@functools.lru_cache(maxsize=32)
def _serialized_value(text: str, with_json_words: bool) -> bytes:
    tree = ast.parse(text, mode="eval")
    return marshal.dumps(ast.literal_eval(_Json2Python().visit(tree) if with_json_words else tree))

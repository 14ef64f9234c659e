"""Compiles each template and expression once.

Why: Ansible parses and compiles a template at each use, which costs far more than rendering it.

Guard: only code is kept, never a result. The key is the whole source, every setting that shapes the code, and the
playbook, whose filters may be its own. Source that came with a resource is not kept beyond its run.
"""

import marshal
from collections.abc import Callable, Hashable
from types import CodeType
from typing import Any

from ansible._internal._datatag._tags import Origin
from ansible._internal._templating import _jinja_bits
from jinja2.environment import TemplateExpression

from rolecall.engine.warm import memory, this_run

_Environment = _jinja_bits.AnsibleEnvironment


class _Code:
    """Pickle cannot carry code."""

    def __init__(self, code: CodeType) -> None:
        self.code = code

    def __reduce__(self) -> tuple[Any, ...]:
        return _load, (marshal.dumps(self.code),)


def _load(data: bytes) -> _Code:
    return _Code(marshal.loads(data))


def install() -> None:
    compile_source, compile_expression = _Environment.compile, _Environment.compile_expression
    compiled_last: list[CodeType] = []

    def cached_compile(environment: Any, source: Any, *arguments: Any, **options: Any) -> Any:
        if isinstance(source, str) and not arguments and not options:
            return _cached(environment, "template", source, lambda: compile_source(environment, source))
        compiled_last[:] = [compile_source(environment, source, *arguments, **options)]
        return compiled_last[0]

    def cached_expression(environment: Any, source: str, undefined_to_none: bool = True) -> TemplateExpression:
        def make() -> CodeType:
            compile_expression(environment, source, undefined_to_none)  # Jinja gives the code only to compile()
            return compiled_last.pop()

        code = _cached(environment, "expression", source, make)
        template = environment.template_class.from_code(environment, code, environment.make_globals(None), None)
        return TemplateExpression(template, undefined_to_none)

    _Environment.compile, _Environment.compile_expression = cached_compile, cached_expression


def _cached(environment: Any, kind: str, source: str, make: Callable[[], CodeType]) -> CodeType:
    context = _jinja_bits._TemplateCompileContext.current(optional=True)
    settings = tuple(_plain(getattr(environment, name)) for name in _jinja_bits._TEMPLATE_OVERRIDE_FIELD_NAMES)
    key = (kind, this_run.content, _plain(source), settings, bool(context and context.escape_backslashes))
    found: _Code | None = memory.recall(key)
    if not found:
        found, origin = _Code(make()), Origin.get_tag(source)
        memory.remember(key, found, for_later_runs=not (origin and origin.path) or this_run.is_content(origin.path))
    return found.code


def _plain(value: Hashable) -> Hashable:
    """Without Ansible's tags."""
    return str.__str__(value) if isinstance(value, str) else value

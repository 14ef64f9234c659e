"""Compiles each template and expression once.

Why: Ansible parses and compiles a template at each use, which costs far more than rendering it.

Guard: only code is cached, never a result. The key is the whole source and every setting that affects the code, and
each filter must still take the same implicit arguments. Source from outside the project is cached only for its own run.
"""

from collections.abc import Callable
from types import CodeType
from typing import Any

from ansible._internal._datatag._tags import Origin
from ansible._internal._templating import _jinja_bits
from jinja2.environment import TemplateExpression

from rolecall.engine.warm import template_cache, this_run

_Environment = _jinja_bits.AnsibleEnvironment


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

    template_cache.track_plugins_of(_jinja_bits.AnsibleCodeGenerator)
    _Environment.compile, _Environment.compile_expression = cached_compile, cached_expression


def _cached(environment: Any, kind: str, source: str, make: Callable[[], CodeType]) -> CodeType:
    context = _jinja_bits._TemplateCompileContext.current(optional=True)
    settings = tuple(
        template_cache.plain(getattr(environment, name)) for name in _jinja_bits._TEMPLATE_OVERRIDE_FIELD_NAMES
    )
    key = (kind, template_cache.plain(source), settings, bool(context and context.escape_backslashes))
    if code := template_cache.get(environment, key):
        return code
    origin = Origin.get_tag(source)
    return template_cache.compile_and_cache(
        environment, key, make, not (origin and origin.path) or this_run.is_project_file(origin.path)
    )

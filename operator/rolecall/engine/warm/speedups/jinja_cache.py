"""Compiles each template and expression once.

Why: Ansible parses and compiles a template at each use, which costs far more than rendering it.

Guard: only code is kept, never a result. The key is the whole source and every setting that shapes the code, and each
filter must still take the same hidden arguments. Source from outside the project is not kept beyond its run.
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


Plugin = tuple[str, str]  # "filters" or "tests", and its name
_used: set[Plugin] = set()  # by what is being compiled
_conventions: dict[Plugin, object] = {}  # in this run


class _Code:
    def __init__(self, code: CodeType, conventions: dict[Plugin, object]) -> None:
        self.code, self.conventions = code, conventions

    def __reduce__(self) -> tuple[Any, ...]:  # pickle cannot carry code
        return _load, (marshal.dumps(self.code), self.conventions)


def _load(data: bytes, conventions: dict[Plugin, object]) -> _Code:
    return _Code(marshal.loads(data), conventions)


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

    def noting_plugin(generator: Any, node: Any, frame: Any, is_filter: bool) -> Any:
        _used.add(("filters" if is_filter else "tests", node.name))
        return write_call(generator, node, frame, is_filter)

    write_call = _jinja_bits.AnsibleCodeGenerator._filter_test_common
    _jinja_bits.AnsibleCodeGenerator._filter_test_common = noting_plugin
    _Environment.compile, _Environment.compile_expression = cached_compile, cached_expression


def _cached(environment: Any, kind: str, source: str, make: Callable[[], CodeType]) -> CodeType:
    context = _jinja_bits._TemplateCompileContext.current(optional=True)
    settings = tuple(_plain(getattr(environment, name)) for name in _jinja_bits._TEMPLATE_OVERRIDE_FIELD_NAMES)
    key = (kind, _plain(source), settings, bool(context and context.escape_backslashes))
    found: _Code | None = memory.recall(key)
    if not found or any(_convention(environment, plugin) != old for plugin, old in found.conventions.items()):
        _used.clear()
        code, origin = make(), Origin.get_tag(source)
        found = _Code(code, {plugin: _convention(environment, plugin) for plugin in list(_used)})
        memory.remember(key, found, for_later_runs=not (origin and origin.path) or this_run.is_content(origin.path))
    return found.code


def _convention(environment: Any, plugin: Plugin) -> object:
    """Whether it exists, and whether it is passed the context: both are compiled in."""
    if not _conventions.get(plugin):
        function = getattr(environment, plugin[0]).get(plugin[1])
        _conventions[plugin] = function and str(getattr(function, "jinja_pass_arg", "plain"))
    return _conventions[plugin]


def _plain(value: Hashable) -> Hashable:
    """Without Ansible's tags."""
    return str.__str__(value) if isinstance(value, str) else value

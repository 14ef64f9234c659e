"""Compiles each template and condition once.

Why: Ansible parses and compiles a template at each use, which costs far more than rendering it.

Guard: only code is cached, never a result. Jinja evaluates a filter with constant arguments at compile time, which
would freeze `'%s' | strftime`, so such code is not cached. The key is the whole source and every setting that affects
the code. Source from outside the project is cached only for its own run.
"""

import contextlib
import functools
from pathlib import Path
from typing import Any

import jinja2.nodes
from ansible import template
from ansible.parsing.dataloader import DataLoader
from ansible.playbook.conditional import Conditional

from rolecall.engine.warm import template_cache, this_run

_Environment = template.AnsibleEnvironment
_SETTINGS = (
    "block_start_string", "block_end_string", "variable_start_string", "variable_end_string", "comment_start_string",
    "comment_end_string", "line_statement_prefix", "line_comment_prefix", "trim_blocks", "lstrip_blocks",
    "newline_sequence", "keep_trailing_newline", "autoescape", "optimized", "is_async",
)  # fmt: skip

_in_use: list[Any] = []  # the source of each template or condition being evaluated
_template_files: set[str] = set()  # that this run has looked up
_calls = 0  # how many filters and tests Jinja has evaluated at compile time


def install() -> None:
    compile_source, find, as_const = (
        _Environment.compile,
        DataLoader.path_dwim_relative_stack,
        jinja2.nodes._FilterTestCommon.as_const,
    )

    def cached_compile(
        environment: Any, source: Any, name: Any = None, filename: Any = None, *more: Any, **options: Any
    ) -> Any:
        make = functools.partial(compile_source, environment, source, name, filename, *more, **options)
        if more or options or not isinstance(source, str):
            return make()
        settings = tuple(str(getattr(environment, setting)) for setting in _SETTINGS)
        finalizer = environment.finalize is template._ansible_finalize
        key = (
            "template",
            template_cache.plain(source),
            template_cache.plain(name),
            template_cache.plain(filename),
            settings,
            finalizer,
            *environment.extensions,
        )
        before = _calls
        return template_cache.get(environment, key) or template_cache.compile_and_cache(
            environment, key, make, _is_project_source(filename), lambda: _calls == before
        )

    def counting_call(node: Any, eval_ctx: Any = None) -> Any:
        global _calls
        value = as_const(node, eval_ctx)
        _calls += 1
        return value

    def recording_file(loader: Any, paths: Any, dirname: str, *arguments: Any, **options: Any) -> Any:
        found = find(loader, paths, dirname, *arguments, **options)
        if dirname == "templates":
            _template_files.add(found)
        return found

    template_cache.track_plugins_of(_Environment.code_generator_class)
    _Environment.compile, DataLoader.path_dwim_relative_stack = cached_compile, recording_file
    jinja2.nodes._FilterTestCommon.as_const = counting_call  # type: ignore[method-assign, assignment]
    template.Templar.do_template = _recording_source(template.Templar.do_template)
    Conditional._check_conditional = _recording_source(Conditional._check_conditional)


def _recording_source(method: Any) -> Any:
    @functools.wraps(method)
    def record(owner: Any, *arguments: Any, **options: Any) -> Any:
        _in_use.append(arguments[0] if arguments else None)
        try:
            return method(owner, *arguments, **options)
        finally:
            _in_use.pop()

    return record


def _is_project_source(included_file: str | None) -> bool:
    """Whether the source that is being compiled comes from a project file, and so may be cached for later runs."""
    if included_file:
        return this_run.is_project_file(included_file)
    outer, text = [None, None, *_in_use][-2:]
    if not isinstance(text, str):
        return False
    if isinstance(outer, str) and text.startswith(f"{{% set __cres = {outer} %}}"):  # Ansible's wrapper of a condition
        text = outer
    if origin := getattr(text, "_data_source", None):
        return this_run.is_project_file(origin)
    with contextlib.suppress(OSError):
        content = text.encode(errors="replace")
        return any(Path(file).read_bytes() == content for file in _template_files if this_run.is_project_file(file))
    return False

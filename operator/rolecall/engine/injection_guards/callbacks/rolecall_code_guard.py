"""Fails a task on ansible-core 2.18 if untrusted text would become part of an expression.

2.18 first renders `when: "'{{ mode }}' == 'a'"` and then evaluates the result as code. It does the same with `that` of
`assert` and `var` of `debug`. This guard records the text that each `{{ }}` inserts, and looks for it in the
expression. The text is allowed if it comes from the role's YAML, if it is a single word or a literal value that makes
no call, or if it is inside quotes and does not close them.
"""

import contextlib
import functools
import itertools
import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ansible import context, template
from ansible.errors import AnsibleError
from ansible.executor.task_executor import TaskExecutor
from ansible.parsing.yaml.objects import AnsibleUnicode
from ansible.playbook.conditional import Conditional
from ansible.plugins.callback import CallbackBase

from rolecall.engine.injection_guards import jinja_ast, jinja_text, variable_files

# run/task_results.py matches this text.
_REFUSAL = "it would run text from outside the role as code. Write its variables without {{ }}"
_CONDITION = re.compile(r"\{% (?:set __cres =|if) (.*) %\}(?:\{\{ \[true if __cres| True \{% else)", re.DOTALL)


def _keys_and_strings_in(value: Any) -> Iterator[Any]:
    yield from value if isinstance(value, dict) else [value] if isinstance(value, str) else ()
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _keys_and_strings_in(item)


def _strings_in_watch_vars() -> set[str]:
    file = next(each for each in context.CLIARGS["extra_vars"] if each.endswith(variable_files.TRUSTED_VARS_FILE))
    return set(jinja_text.strings_in(json.loads(Path(file.removeprefix("@")).read_bytes())))


@dataclass
class _Interpolations:
    """The values that `{{ }}` blocks have inserted into rendered templates."""

    _values: list[tuple[Any, int]] = field(default_factory=list)  # unclassified, with the count of earlier results
    _pieces: set[str] = field(default_factory=set)  # untrusted, and more than a single word
    _items: set[str] = field(default_factory=set)  # the same, but found inside a list or dict
    _words: set[str] = field(default_factory=set)  # untrusted single words
    _results: dict[str, int] = field(default_factory=dict)
    _sources: set[str] = field(default_factory=set)
    _active: list[list[Any]] = field(default_factory=list)  # the values of each template being rendered

    def copy(self) -> "_Interpolations":
        self._classify_values()
        return _Interpolations([], {*self._pieces}, {*self._items}, {*self._words}, {**self._results}, {*self._sources})

    def add_value(self, value: Any) -> None:
        self._values.append((value, len(self._results)))
        for values in self._active[-1:]:
            values.append(value)

    def track_render(self, source: str, render: Callable[[], Any]) -> Any:
        """Renders a template, and records its result.

        If that result is later inserted into another template, only the values that went into it count as untrusted.
        The exception is a result that Ansible has parsed, as a list or as a string with escapes. The values can no
        longer be found in it, so the whole result counts.
        """
        values: list[Any] = []
        self._active.append(values)
        try:
            result = render()
        finally:
            self._active.pop()
        texts = (each for each in values if isinstance(each, str) and not isinstance(each, AnsibleUnicode))
        if any(not (jinja_text.is_word(text) or (isinstance(result, str) and text in result)) for text in texts):
            self._values.append((result, len(self._results)))
        self._sources.add(source)
        if isinstance(result, str):
            self._results.setdefault(result, len(self._results))
        return result

    def injects_code_into(self, expression: str, templar: Any, doubles_backslashes: bool) -> bool:
        """Whether any recorded untrusted text acts as code in this expression."""

        def is_code(pieces: set[str]) -> bool:
            backslash = "\\" * (1 + doubles_backslashes)
            written = (piece.replace("\\", backslash) for piece in pieces)
            return jinja_text.has_code_from(expression.replace("\\", backslash), written)

        self._classify_values()
        pieces = {piece for piece in self._pieces if piece in expression} | (self._items & {expression})
        called = jinja_text.called_words(expression, self._words).difference(*map(jinja_text.called_in, self._sources))
        if not (called or is_code(pieces)):
            return False
        # Slow path, rarely reached: check whether the role has the same text after all. A loop item, for example, is a
        # copy that has lost the type which shows that it came from the role's YAML.
        variables = _keys_and_strings_in(dict(templar.available_variables))
        trusted = {text for text in variables if isinstance(text, AnsibleUnicode)} | _strings_in_watch_vars()
        trusted.update(*(jinja_ast.string_constants(source, templar.environment) for source in self._sources))
        return bool(called.difference(*map(jinja_text.called_in, trusted))) or is_code(pieces - trusted)

    def _classify_values(self) -> None:
        while self._values:
            value, count = self._values.pop()
            texts = {text for text in jinja_text.strings_in(value) if not self._is_trusted(text, count)}
            pieces, items = (texts, ()) if isinstance(value, str) else ({str(value)}, texts)
            self._pieces.update(itertools.filterfalse(jinja_text.is_word, pieces))
            self._words.update(filter(jinja_text.is_word, pieces))
            self._items.update(itertools.filterfalse(jinja_text.is_word, items))

    def _is_trusted(self, text: str, results_before: int) -> bool:
        """Whether the text comes from the role's YAML, or is the result of a template that was tracked earlier."""
        return isinstance(text, AnsibleUnicode) or self._results.get(text, results_before) < results_before


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "rolecall_code_guard"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self.disabled = True  # this plugin only patches Ansible, and needs no events
        self._tracked: _Interpolations | None = None
        self._from_loop = _Interpolations()
        self._task: Any = None
        self._condition: Any = None
        if "ROLECALL_GUARD_TEXT" in os.environ:
            self._track_tasks()
            self._track_values()
            self._guard_templates()

    @contextlib.contextmanager
    def _scope(self, task: Any, condition: Any, tracked: _Interpolations | None) -> Iterator[None]:
        before = self._task, self._condition, self._tracked
        self._task, self._condition, self._tracked = task, condition, tracked
        try:
            yield
        finally:
            self._task, self._condition, self._tracked = before

    def _track_tasks(self) -> None:
        run, get_items, execute = TaskExecutor.run, TaskExecutor._get_loop_items, TaskExecutor._execute
        check = Conditional._check_conditional

        @functools.wraps(run)
        def run_task(executor: Any) -> Any:
            try:
                return run(executor)
            finally:
                self._from_loop = _Interpolations()

        @functools.wraps(get_items)
        def get_loop_items(executor: Any) -> Any:
            with self._scope(executor._task, None, self._from_loop):
                return get_items(executor)

        @functools.wraps(execute)
        def execute_item(executor: Any, *arguments: Any, **options: Any) -> Any:
            renders_first = executor._task.action.endswith(("assert", "debug"))
            with self._scope(executor._task, None, self._from_loop.copy() if renders_first else None):
                return execute(executor, *arguments, **options)

        @functools.wraps(check)
        def check_conditional(holder: Any, condition: Any, templar: Any, *arguments: Any) -> Any:
            tracked = None if isinstance(condition, AnsibleUnicode) else self._tracked
            if isinstance(condition, str) and jinja_text.OPENER.search(condition):
                tracked = self._from_loop.copy()
            with self._scope(None, condition, tracked):
                return check(holder, condition, templar, *arguments)

        TaskExecutor.run, TaskExecutor._get_loop_items, TaskExecutor._execute = run_task, get_loop_items, execute_item
        Conditional._check_conditional = check_conditional

    def _track_values(self) -> None:
        """Records the value of each `{{ }}`, which Jinja passes to its environment's `finalize`."""
        set_up = template.AnsibleNativeEnvironment.__init__

        def recording(finalize: Callable[[Any], Any]) -> Callable[[Any], Any]:
            def finalize_and_record(value: Any) -> Any:
                value = finalize(value)
                if self._tracked:
                    self._tracked.add_value(value)
                return value

            return finalize_and_record

        def set_up_native(environment: Any, *arguments: Any, **options: Any) -> None:
            set_up(environment, *arguments, **options)
            environment.finalize = recording(environment.finalize)

        template._ansible_finalize = recording(template._ansible_finalize)
        template.AnsibleNativeEnvironment.__init__ = set_up_native

    def _guard_templates(self) -> None:
        render = template.Templar.do_template

        @functools.wraps(render)
        def do_template(templar: Any, data: Any, *arguments: Any, **options: Any) -> Any:
            tracked = self._tracked
            if not tracked:
                return render(templar, data, *arguments, **options)
            if expression := self._expression_in(data):
                if tracked.injects_code_into(expression, templar, doubles_backslashes=self._condition is None):
                    raise AnsibleError(_REFUSAL)
                with self._scope(None, None, None):
                    return render(templar, data, *arguments, **options)
            return tracked.track_render(data, functools.partial(render, templar, data, *arguments, **options))

        template.Templar.do_template = template.Templar._do_template = do_template

    def _expression_in(self, data: Any) -> str | None:
        """Returns the expression, if `data` is the template that Ansible wraps around a condition or a `var`."""
        if self._condition is not None:
            return found[1] if (found := _CONDITION.match(data)) else None
        variable = self._task.args.get("var") if self._task.action.endswith("debug") else None
        return variable if isinstance(variable, str) and data == f"{{{{{variable}}}}}" else None

"""Keeps text from becoming part of an expression on ansible-core 2.18.

2.18 renders `when: "'{{ mode }}' == 'a'"` and then evaluates the result. So it does with `that` of `assert`, and with
`var` of `debug`. What each `{{ }}` has put in is noted, and looked for in the expression. It passes if the role's YAML
has it, if it is a word or a plain value that makes no call, or if it is inside quotes that it does not end.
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

from rolecall.engine import jinja_source, jinja_text, unsafe_text

_REFUSAL = "it would run text from outside the role as code. Write its variables without {{ }}"
_CONDITION = re.compile(r"\{% (?:set __cres =|if) (.*) %\}(?:\{\{ \[true if __cres| True \{% else)", re.DOTALL)


def _keys_and_strings_in(value: Any) -> Iterator[Any]:
    yield from value if isinstance(value, dict) else [value] if isinstance(value, str) else ()
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _keys_and_strings_in(item)


def _strings_of_the_watch() -> set[str]:
    file = next(each for each in context.CLIARGS["extra_vars"] if each.endswith(unsafe_text.ROLES_OWN_FILE))
    return set(jinja_text.strings_in(json.loads(Path(file.removeprefix("@")).read_bytes())))


@dataclass
class _Notes:
    """What templates have put into their results."""

    _values: list[tuple[Any, int]] = field(default_factory=list)  # not yet read, with the number of results before each
    _pieces: set[str] = field(default_factory=set)  # from outside the role, and more than a word
    _items: set[str] = field(default_factory=set)  # likewise, in a list or a map
    _words: set[str] = field(default_factory=set)  # from outside the role
    _results: dict[str, int] = field(default_factory=dict)
    _sources: set[str] = field(default_factory=set)
    _under_way: list[list[Any]] = field(default_factory=list)  # the values of each template

    def copy(self) -> "_Notes":
        self._read_values()
        return _Notes([], {*self._pieces}, {*self._items}, {*self._words}, {**self._results}, {*self._sources})

    def add_value(self, value: Any) -> None:
        self._values.append((value, len(self._results)))
        for values in self._under_way[-1:]:
            values.append(value)

    def rendered(self, source: str, render: Callable[[], Any]) -> Any:
        """Where a variable's own template is put in, only the values that went into that count.

        But all of a result counts if Ansible has read text in it as a list, or as a string with escapes.
        """
        values: list[Any] = []
        self._under_way.append(values)
        try:
            result = render()
        finally:
            self._under_way.pop()
        texts = (each for each in values if isinstance(each, str) and not isinstance(each, AnsibleUnicode))
        if any(not (jinja_text.is_word(text) or (isinstance(result, str) and text in result)) for text in texts):
            self._values.append((result, len(self._results)))
        self._sources.add(source)
        if isinstance(result, str):
            self._results.setdefault(result, len(self._results))
        return result

    def have_made_code_of(self, expression: str, templar: Any, doubles_backslashes: bool) -> bool:
        def is_code(pieces: set[str]) -> bool:
            backslash = "\\" * (1 + doubles_backslashes)
            written = (piece.replace("\\", backslash) for piece in pieces)
            return jinja_text.has_code_from(expression.replace("\\", backslash), written)

        self._read_values()
        pieces = {piece for piece in self._pieces if piece in expression} | (self._items & {expression})
        called = jinja_text.called_words(expression, self._words).difference(*map(jinja_text.called_in, self._sources))
        if not (called or is_code(pieces)):
            return False
        # Seldom reached. A loop's item, for one, is a copy that no longer shows that it is from the role's YAML.
        variables = _keys_and_strings_in(dict(templar.available_variables))
        own = {text for text in variables if isinstance(text, AnsibleUnicode)} | _strings_of_the_watch()
        own.update(*(jinja_source.strings_of(source, templar.environment) for source in self._sources))
        return bool(called.difference(*map(jinja_text.called_in, own))) or is_code(pieces - own)

    def _read_values(self) -> None:
        while self._values:
            value, count = self._values.pop()
            texts = {text for text in jinja_text.strings_in(value) if not self._is_the_roles(text, count)}
            pieces, items = (texts, ()) if isinstance(value, str) else ({str(value)}, texts)
            self._pieces.update(itertools.filterfalse(jinja_text.is_word, pieces))
            self._words.update(filter(jinja_text.is_word, pieces))
            self._items.update(itertools.filterfalse(jinja_text.is_word, items))

    def _is_the_roles(self, text: str, results_before: int) -> bool:
        return isinstance(text, AnsibleUnicode) or self._results.get(text, results_before) < results_before


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "rolecall_code_guard"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self.disabled = True  # it needs to hear of no event
        self._notes: _Notes | None = None
        self._of_loop = _Notes()
        self._task: Any = None
        self._condition: Any = None
        if "ROLECALL_GUARD_TEXT" in os.environ:
            self._follow_tasks()
            self._follow_values()
            self._guard_templates()

    @contextlib.contextmanager
    def _during(self, task: Any, condition: Any, notes: _Notes | None) -> Iterator[None]:
        before = self._task, self._condition, self._notes
        self._task, self._condition, self._notes = task, condition, notes
        try:
            yield
        finally:
            self._task, self._condition, self._notes = before

    def _follow_tasks(self) -> None:
        run, get_items, execute = TaskExecutor.run, TaskExecutor._get_loop_items, TaskExecutor._execute
        check = Conditional._check_conditional

        @functools.wraps(run)
        def run_task(executor: Any) -> Any:
            try:
                return run(executor)
            finally:
                self._of_loop = _Notes()

        @functools.wraps(get_items)
        def get_loop_items(executor: Any) -> Any:
            with self._during(executor._task, None, self._of_loop):
                return get_items(executor)

        @functools.wraps(execute)
        def execute_item(executor: Any, *arguments: Any, **options: Any) -> Any:
            renders_first = executor._task.action.endswith(("assert", "debug"))
            with self._during(executor._task, None, self._of_loop.copy() if renders_first else None):
                return execute(executor, *arguments, **options)

        @functools.wraps(check)
        def check_conditional(holder: Any, condition: Any, templar: Any, *arguments: Any) -> Any:
            notes = None if isinstance(condition, AnsibleUnicode) else self._notes
            if isinstance(condition, str) and jinja_text.OPENER.search(condition):
                notes = self._of_loop.copy()
            with self._during(None, condition, notes):
                return check(holder, condition, templar, *arguments)

        TaskExecutor.run, TaskExecutor._get_loop_items, TaskExecutor._execute = run_task, get_loop_items, execute_item
        Conditional._check_conditional = check_conditional

    def _follow_values(self) -> None:
        """Jinja passes the value of each `{{ }}` to its environment's `finalize`."""
        set_up = template.AnsibleNativeEnvironment.__init__

        def noting(finalize: Callable[[Any], Any]) -> Callable[[Any], Any]:
            def put_in(value: Any) -> Any:
                value = finalize(value)
                if self._notes:
                    self._notes.add_value(value)
                return value

            return put_in

        def set_up_native(environment: Any, *arguments: Any, **options: Any) -> None:
            set_up(environment, *arguments, **options)
            environment.finalize = noting(environment.finalize)

        template._ansible_finalize = noting(template._ansible_finalize)
        template.AnsibleNativeEnvironment.__init__ = set_up_native

    def _guard_templates(self) -> None:
        render = template.Templar.do_template

        @functools.wraps(render)
        def do_template(templar: Any, data: Any, *arguments: Any, **options: Any) -> Any:
            notes = self._notes
            if not notes:
                return render(templar, data, *arguments, **options)
            if expression := self._expression_in(data):
                if notes.have_made_code_of(expression, templar, doubles_backslashes=self._condition is None):
                    raise AnsibleError(_REFUSAL)
                with self._during(None, None, None):
                    return render(templar, data, *arguments, **options)
            return notes.rendered(data, functools.partial(render, templar, data, *arguments, **options))

        template.Templar.do_template = template.Templar._do_template = do_template

    def _expression_in(self, data: Any) -> str | None:
        """If Ansible has made this template around an expression."""
        if self._condition is not None:
            return found[1] if (found := _CONDITION.match(data)) else None
        variable = self._task.args.get("var") if self._task.action.endswith("debug") else None
        return variable if isinstance(variable, str) and data == f"{{{{{variable}}}}}" else None

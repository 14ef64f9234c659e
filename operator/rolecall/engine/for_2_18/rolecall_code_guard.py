"""Keeps a resource's text from becoming part of an expression on ansible-core 2.18.

2.18 renders `when: "'{{ mode }}' == 'a'"` and then evaluates the result. So it does with `that` of `assert`, with `var`
of `debug`, and with a template that a role has put together. Text without Jinja is not marked unsafe, so it is looked
for here. It passes as a plain word, or inside quotes that it does not end.
"""

import collections
import functools
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError
from ansible.parsing.yaml.objects import AnsibleUnicode
from ansible.playbook.conditional import Conditional
from ansible.plugins.action import ActionBase
from ansible.plugins.callback import CallbackBase
from ansible.template import Templar
from ansible.utils.unsafe_proxy import wrap_var

_REFUSAL = "it would run text from outside the role as code. Write its variables without {{ }}"
_CONDITION = re.compile(r"\{% (?:set __cres =|if) (.*) %\}(?:\{\{ \[true if __cres| True \{% else)", re.DOTALL)
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""", re.DOTALL)
_BLOCK = re.compile(rf"\{{[{{%](?:{_QUOTED.pattern}|[^'\"])*?(?:[}}%]\}}|\Z)", re.DOTALL)
_CALL = re.compile(r"(\w*)\s*\(")


class _Resource:
    """Its texts other than plain words, from the file that engine/unsafe_text.py writes."""

    def __init__(self, file: Path) -> None:
        self._file = file

    @functools.cached_property
    def _texts(self) -> list[str]:
        return [text.lower() for text in json.loads(self._file.read_text())]

    def is_code_in(self, expression: str, written: str) -> bool:
        """`written` is what the role itself has. A filter may have changed the text, so any new call counts too."""
        if any("(" in text for text in self._texts) and _calls(expression) - _calls(written):
            return True
        expression, written = expression.lower(), written.lower()
        quoted = [each[1:-1] for each in _QUOTED.findall(expression)]
        return any(
            expression.count(text) - sum(each.count(text) for each in quoted) > written.count(text)
            for text in self._texts
            if text in expression and re.search(r"""[\w'"]""", text)
        )


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "rolecall_code_guard"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self.disabled = True  # it needs to hear of no event
        self._task: Any = None
        self._condition: Any = None
        if file := os.environ.get("ROLECALL_RESOURCE_TEXTS"):
            self._resource = _Resource(Path(file))
            self._follow_expressions()
            self._guard_templates()

    def _follow_expressions(self) -> None:
        run, check = ActionBase.run, Conditional._check_conditional

        @functools.wraps(run)
        def run_action(action: Any, *arguments: Any, **options: Any) -> Any:
            self._task = action._task
            return run(action, *arguments, **options)

        @functools.wraps(check)
        def check_conditional(holder: Any, conditional: Any, *arguments: Any) -> Any:
            self._condition = conditional
            try:
                return check(holder, conditional, *arguments)
            finally:
                self._condition = None

        ActionBase.run, Conditional._check_conditional = run_action, check_conditional

    def _guard_templates(self) -> None:
        render = Templar.do_template

        @functools.wraps(render)
        def do_template(templar: Any, data: Any, *arguments: Any, **options: Any) -> Any:
            expression = self._expression_in(data)
            if expression and self._resource.is_code_in(expression, _BLOCK.sub(" ", self._written())):
                raise AnsibleError(_REFUSAL)
            result = render(templar, data, *arguments, **options)
            return self._marked(result, data) if result is not data and _builds_templates(str(data)) else result

        Templar.do_template = Templar._do_template = do_template

    def _expression_in(self, data: Any) -> str | None:
        """If Ansible has made this template around an expression, which is not simply as the role has it."""
        if self._condition is not None and (found := _CONDITION.match(data)):
            is_as_written = isinstance(self._condition, AnsibleUnicode) and found[1] == self._condition
            return None if is_as_written else found[1]
        variable = self._task and self._task.action.endswith("debug") and self._task.args.get("var")
        return variable if isinstance(variable, str) and data == f"{{{{{variable}}}}}" else None

    def _written(self) -> str:
        if isinstance(self._condition, AnsibleUnicode):
            return str(self._condition)
        return " ".join(_strings(self._task._ds)) if self._task else ""

    def _marked(self, value: Any, source: str) -> Any:
        if isinstance(value, str) and not hasattr(value, "__UNSAFE__"):
            built = (block for block in _BLOCK.findall(value) if block not in source)
            return wrap_var(value) if any(self._resource.is_code_in(block, "") for block in built) else value
        if type(value) in (list, tuple):
            return type(value)(self._marked(item, source) for item in value)
        if type(value) is dict:
            return {key: self._marked(item, source) for key, item in value.items()}
        return value


@functools.lru_cache(maxsize=1024)
def _builds_templates(source: str) -> bool:
    """As `{{ '{{' }}` and `{% raw %}` do."""
    return any(re.search(r"""['"][^'"]*\{|^\{%\W*raw""", block) for block in _BLOCK.findall(source))


def _calls(expression: str) -> collections.Counter[str]:
    return collections.Counter(_CALL.findall(_QUOTED.sub("''", expression)))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _strings(item)

"""Marks text unsafe again where ansible-core 2.18 loses the mark.

It loses it in the keys of a map, in what is read through `hostvars`, and in a lookup's argument that was put together
from pieces. The next template would then evaluate a resource's text. This acts only in a run whose resource holds
Jinja, so that all others see Ansible unchanged. It is a callback because Ansible loads those early, on either engine.
"""

import functools
import os
import re
from typing import Any

from ansible.plugins.callback import CallbackBase
from ansible.template import Templar
from ansible.utils.unsafe_proxy import wrap_var

_rendering: list[str] = []  # the source of each template under way


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "rolecall_text_guard"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self.disabled = True  # it needs to hear of no event
        if pattern := os.environ.get("ROLECALL_TEXT_GUARD"):
            _guard(re.compile(pattern))


def _guard(dangerous: re.Pattern[str]) -> None:
    render, look_up = Templar.do_template, Templar._lookup

    @functools.wraps(render)
    def do_template(templar: Any, data: Any, *arguments: Any, **options: Any) -> Any:
        _rendering.append(str(data))
        try:
            result = render(templar, data, *arguments, **options)
        finally:
            _rendering.pop()
        return result if result is data else marked(result, spare_source=False)  # `data` if it could not be rendered

    @functools.wraps(look_up)
    def lookup(templar: Any, name: str, /, *terms: Any, **options: Any) -> Any:
        return look_up(templar, name, *marked(terms, spare_source=True), **marked(options, spare_source=True))

    def marked(value: Any, spare_source: bool) -> Any:
        """`spare_source` leaves what the role itself has written, as in `lookup('env', '{{ name }}')`."""
        if isinstance(value, str):
            is_own = spare_source and any(value in source for source in _rendering)
            return wrap_var(value) if dangerous.search(value) and not is_own else value
        if type(value) in (list, tuple):
            return type(value)(marked(item, spare_source) for item in value)
        if isinstance(value, dict):
            return {marked(key, spare_source): marked(item, spare_source) for key, item in value.items()}
        return value

    Templar.do_template = Templar._do_template = do_template
    Templar._lookup = lookup

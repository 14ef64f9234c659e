"""Marks Jinja as unsafe, on ansible-core 2.18, if a template has made it and it is not the role's own.

2.18 loses the mark in what is read through `hostvars`, in a lookup's argument that was put together from pieces, and
in the keys of a map. And text without Jinja, which has no mark, can be decoded or joined into Jinja. The next template
would then evaluate the text of a resource, or of an object that the run fetched. Text without Jinja is never touched.
This is a callback because Ansible loads those early, on either engine.
"""

import functools
import os
from dataclasses import dataclass, field
from typing import Any

from ansible.plugins.callback import CallbackBase
from ansible.template import AnsibleContext, Templar
from ansible.utils.unsafe_proxy import AnsibleUnsafe, wrap_var
from ansible.vars.hostvars import HostVarsVars

from rolecall.engine import jinja_text


@dataclass
class _Rendering:
    templar: Any
    source: str
    read: list[Any] = field(default_factory=list)

    def marked(self, value: Any) -> Any:
        if isinstance(value, str):
            is_text = isinstance(value, AnsibleUnsafe) or not jinja_text.OPENER.search(value)
            return value if is_text or jinja_text.is_made_of(value, *self._own) else wrap_var(value)
        if type(value) in (list, tuple):
            return type(value)(map(self.marked, value))
        if isinstance(value, dict):
            return {self.marked(key): self.marked(item) for key, item in value.items()}
        return value

    @functools.cached_property
    def _own(self) -> tuple[set[str], set[str]]:
        """The texts in the source, as in `default('{{ registry }}/app')`, and the Jinja in what it has read."""
        read = (text for text in jinja_text.strings_in(self.read) if not isinstance(text, AnsibleUnsafe))
        written = jinja_text.strings_of(self.source, self.templar.environment, with_text=True)
        return written, {*filter(jinja_text.OPENER.search, read)}


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "rolecall_text_guard"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self.disabled = True  # it needs to hear of no event
        self._under_way: list[_Rendering] = []
        if "ROLECALL_GUARD_TEXT" in os.environ:
            self._follow_reads()
            self._mark_results()
            self._mark_lookup_arguments()

    def _follow_reads(self) -> None:
        update, read = AnsibleContext._update_unsafe, HostVarsVars.__getitem__

        def note(value: Any) -> Any:
            if self._under_way:
                self._under_way[-1].read.append(value)
            return value

        AnsibleContext._update_unsafe = lambda context, value: update(context, note(value))
        HostVarsVars.__getitem__ = lambda variables, name: note(read(variables, name))

    def _mark_results(self) -> None:
        render = Templar.do_template

        @functools.wraps(render)
        def do_template(templar: Any, data: Any, *arguments: Any, **options: Any) -> Any:
            rendering = _Rendering(templar, str(data))
            self._under_way.append(rendering)
            try:
                result = render(templar, data, *arguments, **options)
            finally:
                self._under_way.pop()
            # It is `data` itself if that could not be rendered yet.
            return result if result is data else rendering.marked(result)

        Templar.do_template = Templar._do_template = do_template

    def _mark_lookup_arguments(self) -> None:
        look_up = Templar._lookup

        @functools.wraps(look_up)
        def lookup(templar: Any, name: str, /, *terms: Any, **options: Any) -> Any:
            if self._under_way:
                rendering = self._under_way[-1]
                terms, options = _Rendering(templar, rendering.source, rendering.read).marked((terms, options))
            return look_up(templar, name, *terms, **options)

        Templar._lookup = lookup

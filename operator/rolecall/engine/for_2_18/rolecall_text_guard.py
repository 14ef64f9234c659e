"""Marks Jinja from outside the role as unsafe again, where ansible-core 2.18 loses the mark.

It loses it in what is read through `hostvars`, in a lookup's argument that was put together from pieces, and in the
keys of a map. The next template would then evaluate the text of a resource, or of an object that the run fetched.
Text without Jinja is never touched. This is a callback because Ansible loads those early, on either engine.
"""

import functools
import os
import re
from dataclasses import dataclass
from typing import Any

from ansible.plugins.callback import CallbackBase
from ansible.template import AnsibleContext, Templar
from ansible.utils.unsafe_proxy import wrap_var
from ansible.vars.hostvars import HostVarsVars

_TEMPLATE = re.compile(r"\{[{%#]")
_BLOCK = re.compile(r"""\{\{(?:[^'"{}]|'[^']*'|"[^"]*")*\}\}""")


@dataclass
class _Rendering:
    source: str
    read_outside_text: bool


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "rolecall_text_guard"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self.disabled = True  # it needs to hear of no event
        # Set for a resource that holds Jinja, which may be where no mark can be: then any template may have read it.
        self._suspects_all = "ROLECALL_RESOURCE_HAS_JINJA" in os.environ
        self._under_way: list[_Rendering] = []
        self._follow_reads()
        self._mark_results()
        self._mark_lookup_arguments()

    def _follow_reads(self) -> None:
        update, read = AnsibleContext._update_unsafe, HostVarsVars.__getitem__

        def update_unsafe(context: Any, value: Any) -> None:  # an included template has a context of its own
            update(context, value)
            if context.unsafe and self._under_way:
                self._under_way[-1].read_outside_text = True

        def read_host_variable(variables: Any, name: str) -> Any:
            value = read(variables, name)
            if self._under_way and _holds_unsafe(value):
                self._under_way[-1].read_outside_text = True
            return value

        AnsibleContext._update_unsafe, HostVarsVars.__getitem__ = update_unsafe, read_host_variable

    def _mark_results(self) -> None:
        render = Templar.do_template

        @functools.wraps(render)
        def do_template(templar: Any, data: Any, *arguments: Any, **options: Any) -> Any:
            rendering = _Rendering(str(data), self._suspects_all)
            self._under_way.append(rendering)
            try:
                result = render(templar, data, *arguments, **options)
            finally:
                self._under_way.pop()
            # It is `data` itself if that could not be rendered yet.
            if not rendering.read_outside_text or result is data:
                return result
            return self._marked(result, _inner_templates(rendering.source))

        Templar.do_template = Templar._do_template = do_template

    def _mark_lookup_arguments(self) -> None:
        look_up = Templar._lookup

        @functools.wraps(look_up)
        def lookup(templar: Any, name: str, /, *terms: Any, **options: Any) -> Any:
            has_looked_up = getattr(templar.cur_context, "unsafe", False)
            if self._under_way and (self._under_way[-1].read_outside_text or has_looked_up):
                terms, options = self._marked((terms, options), self._under_way[-1].source)
            return look_up(templar, name, *terms, **options)

        Templar._lookup = lookup

    def _marked(self, value: Any, source: str) -> Any:
        """But for the Jinja that `source` itself has, as in `lookup('env', '{{ name }}')`."""
        if isinstance(value, str):
            if not _TEMPLATE.search(value) or value in source:
                return value
            rest = _BLOCK.sub(lambda block: " " if block[0] in source else block[0], value) if source else value
            return wrap_var(value) if _TEMPLATE.search(rest) else value
        if type(value) in (list, tuple):
            return type(value)(self._marked(item, source) for item in value)
        if isinstance(value, dict):
            return {self._marked(key, source): self._marked(item, source) for key, item in value.items()}
        return value


@functools.lru_cache(maxsize=1024)
def _inner_templates(source: str) -> str:
    """Those for a second round, as in `{{ image | default('{{ registry }}/app') }}`."""
    return "\n".join(inner for block in _BLOCK.findall(source) for inner in _BLOCK.findall(block[2:-2]))


def _holds_unsafe(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_unsafe, value.values() if isinstance(value, dict) else value))
    return getattr(value, "__UNSAFE__", False) is True

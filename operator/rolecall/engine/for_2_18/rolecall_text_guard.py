"""Marks Jinja as unsafe, on ansible-core 2.18, if a template has made it and it is not the role's own.

A mark is lost in text that is joined or filtered, and a map's keys have none. Text without Jinja, which has no mark,
can be decoded or joined into Jinja. The next template would then evaluate the text of a resource, or of an object that
the run fetched. Text without Jinja is never touched.
This is a callback because Ansible loads those early, on either engine.
"""

import functools
import os
from collections.abc import Callable
from typing import Any

from ansible.plugins.callback import CallbackBase
from ansible.template import AnsibleContext, AnsibleEnvironment, Templar
from ansible.utils.unsafe_proxy import AnsibleUnsafe
from ansible.utils.vars import load_extra_vars
from ansible.vars.hostvars import HostVarsVars

from rolecall.engine import jinja_text, narrow_mark, unsafe_text
from rolecall.engine.rendering import Rendering


def _with_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if type(value) in (list, tuple):
        return type(value)(_with_texts(item, change) for item in value)
    if isinstance(value, dict):
        return {_with_texts(key, change): _with_texts(item, change) for key, item in value.items()}
    return value


def _marked(value: Any, rendering: Rendering) -> Any:
    origins = functools.cache(rendering.origins)

    def mark(text: str) -> str:
        is_text = isinstance(text, AnsibleUnsafe) or not jinja_text.OPENER.search(text)
        return text if is_text or origins().is_the_roles(text) else narrow_mark.mark(text)

    return _with_texts(value, mark)


def _narrowed(text: str) -> str:
    if not isinstance(text, AnsibleUnsafe):  # a key, or one of the watch's `vars`
        return text
    return narrow_mark.mark(text) if jinja_text.OPENER.search(text) else str.__str__(text)


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "rolecall_text_guard"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self.disabled = True  # it needs to hear of no event
        self._under_way: list[Rendering] = []
        if "ROLECALL_GUARD_TEXT" in os.environ:
            self._follow_variables()
            self._follow_items()
            self._mark_results()
            self._mark_lookup_arguments()
            self._narrow_marks()

    def _follow_variables(self) -> None:
        resolve, read = AnsibleContext.resolve_or_missing, HostVarsVars.__getitem__

        def resolve_or_missing(context: Any, name: str) -> Any:
            value = resolve(context, name)
            if self._under_way:  # a context has a name if it is that of an included file
                self._under_way[-1].note_read(value, None if context.name else name, context.environment)
            return value

        def read_host_variable(variables: Any, name: str) -> Any:
            value = read(variables, name)
            if self._under_way:
                self._under_way[-1].note_read(value)
            return value

        AnsibleContext.resolve_or_missing, HostVarsVars.__getitem__ = resolve_or_missing, read_host_variable

    def _follow_items(self) -> None:
        def noting(take: Callable[[Any, Any, Any], Any]) -> Callable[[Any, Any, Any], Any]:
            def take_item(environment: Any, container: Any, key: Any) -> Any:
                item = take(environment, container, key)
                if self._under_way:
                    self._under_way[-1].note_item(container, item)
                return item

            return take_item

        AnsibleEnvironment.getattr = noting(AnsibleEnvironment.getattr)
        AnsibleEnvironment.getitem = noting(AnsibleEnvironment.getitem)

    def _mark_results(self) -> None:
        render = Templar.do_template

        @functools.wraps(render)
        def do_template(templar: Any, data: Any, *arguments: Any, **options: Any) -> Any:
            rendering = Rendering(str(data), templar.environment)
            self._under_way.append(rendering)
            try:
                result = render(templar, data, *arguments, **options)
            finally:
                self._under_way.pop()
            # It is `data` itself if that could not be rendered yet.
            return result if result is data else _marked(result, rendering)

        Templar.do_template = Templar._do_template = do_template

    def _mark_lookup_arguments(self) -> None:
        look_up = Templar._lookup

        @functools.wraps(look_up)
        def lookup(templar: Any, name: str, /, *terms: Any, **options: Any) -> Any:
            if not self._under_way:
                return look_up(templar, name, *terms, **options)
            rendering = self._under_way[-1]
            terms, options = _marked((terms, options), rendering)
            rendering.note_read(found := look_up(templar, name, *terms, **options))
            return found

        Templar._lookup = lookup

    def _narrow_marks(self) -> None:
        """The resource comes with Ansible's mark, which holds even if this plugin is never loaded."""
        narrow_mark.install()
        variables = load_extra_vars.extra_vars
        for name in variables.pop(unsafe_text.NARROWLY_MARKED, ()):
            variables[name] = _with_texts(variables[name], _narrowed)

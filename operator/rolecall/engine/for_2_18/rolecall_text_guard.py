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

from ansible.parsing.yaml.objects import AnsibleUnicode
from ansible.plugins.callback import CallbackBase
from ansible.template import AnsibleContext, AnsibleEnvironment, Templar
from ansible.template.vars import AnsibleJ2Vars
from ansible.utils.unsafe_proxy import AnsibleUnsafe
from ansible.utils.vars import load_extra_vars
from ansible.vars.hostvars import HostVarsVars

from rolecall.engine import jinja_text, narrow_mark, unsafe_text
from rolecall.engine.rendering import Rendering


def _marked(value: Any, rendering: Rendering) -> Any:
    def mark(text: str) -> str:
        is_text = isinstance(text, AnsibleUnsafe) or not jinja_text.OPENER.search(text)
        return text if is_text or rendering.origins().is_the_roles(text) else narrow_mark.mark(text)

    return narrow_mark.with_texts(value, mark, lambda key: narrow_mark.own_key(mark(key)))


def _other_openers(templar: Any) -> set[str]:
    return {templar.environment.variable_start_string, templar.environment.block_start_string} - {"{{", "{%"}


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
        self._saw_other_delimiters = False
        if "ROLECALL_GUARD_TEXT" in os.environ:
            self._follow_variables()
            self._follow_items()
            self._follow_files()
            self._mark_results()
            self._mark_local_variables()
            self._mark_lookup_arguments()
            self._narrow_marks()

    def _follow_variables(self) -> None:
        resolve, read = AnsibleContext.resolve_or_missing, HostVarsVars.__getitem__

        def resolve_or_missing(context: Any, name: str) -> Any:
            value = resolve(context, name)
            if not self._under_way or name in context.vars:  # the template has set those itself
                return value
            if context.name:  # that of an included file
                self._under_way[-1].note_value(value)
            else:
                self._under_way[-1].note_variable(name, value, context.environment)
            return value

        def read_host_variable(variables: Any, name: str) -> Any:
            value = read(variables, name)
            if self._under_way:
                self._under_way[-1].note_value(value)
            return value

        AnsibleContext.resolve_or_missing, HostVarsVars.__getitem__ = resolve_or_missing, read_host_variable

    def _follow_items(self) -> None:
        def noting(take: Callable[[Any, Any, Any], Any]) -> Callable[[Any, Any, Any], Any]:
            def take_item(environment: Any, container: Any, key: Any) -> Any:
                item = take(environment, container, key)
                return self._under_way[-1].noted(container, item) if self._under_way else item

            return take_item

        AnsibleEnvironment.getattr = noting(AnsibleEnvironment.getattr)
        AnsibleEnvironment.getitem = noting(AnsibleEnvironment.getitem)

    def _follow_files(self) -> None:
        load = AnsibleEnvironment._load_template

        def load_template(environment: Any, *arguments: Any) -> Any:
            template = load(environment, *arguments)
            if self._under_way:
                self._under_way[-1].note_file(template.filename)
            return template

        AnsibleEnvironment._load_template = load_template

    def _keep_text_in_other_delimiters(self) -> None:
        """kubernetes.core sets a file's delimiters for all that its task renders, also for the variables."""
        render, self._saw_other_delimiters = Templar.template, True

        @functools.wraps(render)
        def template(templar: Any, data: Any, *arguments: Any, **options: Any) -> Any:
            is_file = options.get("escape_backslashes") is False
            is_plain = isinstance(data, str) and not isinstance(data, AnsibleUnicode) and not is_file
            if is_plain and any(opener in data for opener in _other_openers(templar)):
                is_written = self._under_way and data in self._under_way[-1].origins().written
                return render(templar, data, *arguments, **options) if is_written else data
            return render(templar, data, *arguments, **options)

        Templar.template = template

    def _mark_results(self) -> None:
        render = Templar.do_template

        @functools.wraps(render)
        def do_template(templar: Any, data: Any, *arguments: Any, **options: Any) -> Any:
            if _other_openers(templar) and not self._saw_other_delimiters:  # only then, as it slows every value
                self._keep_text_in_other_delimiters()
            rendering = Rendering(str(data), templar.environment)
            self._under_way.append(rendering)
            try:
                result = render(templar, data, *arguments, **options)
            finally:
                self._under_way.pop()
            # It is `data` itself if that could not be rendered yet.
            return result if result is data else _marked(result, rendering)

        Templar.do_template = Templar._do_template = do_template

    def _mark_local_variables(self) -> None:
        """An included file renders those of `set` and `for` as it reads them, like any variable."""
        read = AnsibleJ2Vars.__getitem__

        def read_variable(variables: Any, name: str) -> Any:
            local = variables.maps[0]
            if name in local and self._under_way:
                local[name] = _marked(local[name], self._under_way[-1])
            return read(variables, name)

        AnsibleJ2Vars.__getitem__ = read_variable

    def _mark_lookup_arguments(self) -> None:
        look_up = Templar._lookup

        @functools.wraps(look_up)
        def lookup(templar: Any, name: str, /, *terms: Any, **options: Any) -> Any:
            if not self._under_way:
                return look_up(templar, name, *terms, **options)
            rendering = self._under_way[-1]
            terms, options = _marked((terms, options), rendering)
            rendering.note_value(found := look_up(templar, name, *terms, **options))
            return found

        Templar._lookup = lookup

    def _narrow_marks(self) -> None:
        """The resource comes with Ansible's mark, which holds even if this plugin is never loaded."""
        narrow_mark.install()
        variables = load_extra_vars.extra_vars
        for name in variables.pop(unsafe_text.NARROWLY_MARKED, ()):
            variables[name] = narrow_mark.with_texts(variables[name], _narrowed)

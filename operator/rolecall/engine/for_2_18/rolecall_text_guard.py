"""Marks Jinja as unsafe, on ansible-core 2.18, if a template has made it and it is not the role's own.

A mark is lost in text that is joined or filtered, and a map's keys have none. Text without Jinja, which has no mark,
can be decoded or joined into Jinja. The next template would then evaluate the text of a resource, or of an object that
the run fetched. Text without Jinja is never touched.
This is a callback because Ansible loads those early, on either engine.
"""

import functools
import operator
import os
from collections.abc import Callable
from typing import Any

from ansible.parsing.dataloader import DataLoader
from ansible.parsing.yaml.objects import AnsibleUnicode
from ansible.plugins.callback import CallbackBase
from ansible.template import AnsibleContext, AnsibleEnvironment, Templar
from ansible.template.vars import AnsibleJ2Vars
from ansible.utils.unsafe_proxy import AnsibleUnsafe
from ansible.utils.vars import load_extra_vars
from ansible.vars.hostvars import HostVarsVars

from rolecall.engine import jinja_text, narrow_mark, unsafe_text
from rolecall.engine.rendering import Rendering


def _with_texts(value: Any, change: Callable[[str], str]) -> Any:
    """The very same value if no text in it changes."""
    if isinstance(value, str):
        return change(value)
    if not isinstance(value, dict | list | tuple):
        return value
    old = [*value, *value.values()] if isinstance(value, dict) else value
    new = [_with_texts(item, change) for item in old]
    if all(map(operator.is_, old, new)):
        return value
    if isinstance(value, dict):
        return dict(zip(new[: len(value)], new[len(value) :], strict=True))
    return getattr(value, "_make", type(value))(new)  # `groupby` gives named tuples


def _marked(value: Any, rendering: Rendering) -> Any:
    def mark(text: str) -> str:
        is_text = isinstance(text, AnsibleUnsafe) or not jinja_text.OPENER.search(text)
        return text if is_text or rendering.origins().is_the_roles(text) else narrow_mark.mark(text)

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
            self._follow_files()
            self._mark_results()
            self._mark_local_variables()
            self._mark_paths()
            self._mark_lookup_arguments()
            self._narrow_marks()

    def _follow_variables(self) -> None:
        resolve, read = AnsibleContext.resolve_or_missing, HostVarsVars.__getitem__

        def resolve_or_missing(context: Any, name: str) -> Any:
            value = resolve(context, name)
            if self._under_way and context.name:  # that of an included file
                self._under_way[-1].note_value(value)
            elif self._under_way:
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

    def _is_text_in_other_delimiters(self, templar: Any, data: Any) -> bool:
        """kubernetes.core sets a file's delimiters for all that its task renders, also for the variables."""
        openers = {templar.environment.variable_start_string, templar.environment.block_start_string} - {"{{", "{%"}
        if isinstance(data, AnsibleUnicode) or not any(opener in data for opener in openers):
            return False
        return not (self._under_way and data in self._under_way[-1].origins().written)

    def _mark_results(self) -> None:
        render = Templar.do_template

        @functools.wraps(render)
        def do_template(templar: Any, data: Any, *arguments: Any, **options: Any) -> Any:
            is_file = options.get("escape_backslashes") is False
            if not is_file and self._is_text_in_other_delimiters(templar, data):
                return data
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

    def _mark_paths(self) -> None:
        """`include_tasks` renders its file's name once more after it has made a path of it."""

        def marking(find: Callable[..., str]) -> Callable[..., str]:
            def find_path(*arguments: Any, **options: Any) -> str:
                path = find(*arguments, **options)
                return narrow_mark.mark(path) if jinja_text.OPENER.search(path) else path

            return find_path

        DataLoader.path_dwim = marking(DataLoader.path_dwim)
        DataLoader.path_dwim_relative = marking(DataLoader.path_dwim_relative)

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
            variables[name] = _with_texts(variables[name], _narrowed)

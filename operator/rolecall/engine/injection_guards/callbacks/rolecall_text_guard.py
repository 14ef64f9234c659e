"""Marks Jinja in a template's result as unsafe on ansible-core 2.18, unless the role itself wrote that Jinja.

Marking the resource is not enough. Joining or filtering text loses its mark, dict keys have no mark, and unmarked text
can be decoded or joined into Jinja. The next template would then evaluate text from a resource, or from an object that
the run fetched. Text without Jinja is never changed.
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

from rolecall.engine.injection_guards import jinja_text, unsafe_mark, variable_files
from rolecall.engine.injection_guards.render_tracker import RenderTracker


def _marked(value: Any, tracker: RenderTracker) -> Any:
    """Marks every string in `value` that contains untrusted Jinja."""

    def mark(text: str) -> str:
        is_harmless = isinstance(text, AnsibleUnsafe) or not jinja_text.OPENER.search(text)
        return text if is_harmless or tracker.origins().is_trusted(text) else unsafe_mark.mark(text)

    return unsafe_mark.map_strings(value, mark, lambda key: unsafe_mark.trusted_key(mark(key)))


def _custom_delimiters(templar: Any) -> set[str]:
    return {templar.environment.variable_start_string, templar.environment.block_start_string} - {"{{", "{%"}


def _with_non_spreading_mark(text: str) -> str:
    if not isinstance(text, AnsibleUnsafe):  # a key, or one of the watch's `vars`
        return text
    return unsafe_mark.mark(text) if jinja_text.OPENER.search(text) else str.__str__(text)


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "rolecall_text_guard"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self.disabled = True  # this plugin only patches Ansible, and needs no events
        self._active: list[RenderTracker] = []
        self._saw_custom_delimiters = False
        if "ROLECALL_GUARD_TEXT" in os.environ:
            self._track_variables()
            self._track_items()
            self._track_files()
            self._mark_results()
            self._mark_local_variables()
            self._mark_lookup_arguments()
            self._replace_spreading_marks()

    def _track_variables(self) -> None:
        resolve, read = AnsibleContext.resolve_or_missing, HostVarsVars.__getitem__

        def resolve_or_missing(context: Any, name: str) -> Any:
            value = resolve(context, name)
            if not self._active or name in context.vars:  # the template set this variable itself
                return value
            if context.name:  # only the context of an included file has a name
                self._active[-1].record_value(value)
            else:
                self._active[-1].record_variable(name, value, context.environment)
            return value

        def read_host_variable(variables: Any, name: str) -> Any:
            value = read(variables, name)
            if self._active:
                self._active[-1].record_value(value)
            return value

        AnsibleContext.resolve_or_missing, HostVarsVars.__getitem__ = resolve_or_missing, read_host_variable

    def _track_items(self) -> None:
        """Records which items of a list or dict a template reads, as in `db.kind` or `db['kind']`."""

        def recording(take: Callable[[Any, Any, Any], Any]) -> Callable[[Any, Any, Any], Any]:
            def take_item(environment: Any, container: Any, key: Any) -> Any:
                item = take(environment, container, key)
                return self._active[-1].record_item(container, item) if self._active else item

            return take_item

        AnsibleEnvironment.getattr = recording(AnsibleEnvironment.getattr)
        AnsibleEnvironment.getitem = recording(AnsibleEnvironment.getitem)

    def _track_files(self) -> None:
        load = AnsibleEnvironment._load_template

        def load_template(environment: Any, *arguments: Any) -> Any:
            template = load(environment, *arguments)
            if self._active:
                self._active[-1].record_file(template.filename)
            return template

        AnsibleEnvironment._load_template = load_template

    def _guard_custom_delimiters(self) -> None:
        """Leaves untrusted text unrendered while custom delimiters, such as `[[ ]]`, are in effect.

        kubernetes.core applies a file's delimiters to everything that its task renders, including the variables.
        """
        render, self._saw_custom_delimiters = Templar.template, True

        @functools.wraps(render)
        def template(templar: Any, data: Any, *arguments: Any, **options: Any) -> Any:
            is_file = options.get("escape_backslashes") is False
            is_plain = isinstance(data, str) and not isinstance(data, AnsibleUnicode) and not is_file
            if is_plain and any(opener in data for opener in _custom_delimiters(templar)):
                is_literal = self._active and data in self._active[-1].origins().literals
                return render(templar, data, *arguments, **options) if is_literal else data
            return render(templar, data, *arguments, **options)

        Templar.template = template

    def _mark_results(self) -> None:
        render = Templar.do_template

        @functools.wraps(render)
        def do_template(templar: Any, data: Any, *arguments: Any, **options: Any) -> Any:
            if _custom_delimiters(templar) and not self._saw_custom_delimiters:  # only on demand, because it is slow
                self._guard_custom_delimiters()
            tracker = RenderTracker(str(data), templar.environment)
            self._active.append(tracker)
            try:
                result = render(templar, data, *arguments, **options)
            finally:
                self._active.pop()
            # Ansible returns `data` itself if it cannot be rendered yet.
            return result if result is data else _marked(result, tracker)

        Templar.do_template = Templar._do_template = do_template

    def _mark_local_variables(self) -> None:
        """Marks variables from `set` and `for`, because an included file renders them when it reads them."""
        read = AnsibleJ2Vars.__getitem__

        def read_variable(variables: Any, name: str) -> Any:
            local = variables.maps[0]
            if name in local and self._active:
                local[name] = _marked(local[name], self._active[-1])
            return read(variables, name)

        AnsibleJ2Vars.__getitem__ = read_variable

    def _mark_lookup_arguments(self) -> None:
        look_up = Templar._lookup

        @functools.wraps(look_up)
        def lookup(templar: Any, name: str, /, *terms: Any, **options: Any) -> Any:
            if not self._active:
                return look_up(templar, name, *terms, **options)
            tracker = self._active[-1]
            terms, options = _marked((terms, options), tracker)
            tracker.record_value(found := look_up(templar, name, *terms, **options))
            return found

        Templar._lookup = lookup

    def _replace_spreading_marks(self) -> None:
        """Replaces Ansible's mark on the resource with the mark that does not spread.

        The resource arrives with Ansible's own mark, so that it is safe even if this plugin is never loaded.
        """
        unsafe_mark.install()
        variables = load_extra_vars.extra_vars
        for name in variables.pop(variable_files.NON_SPREADING_VARS, ()):
            variables[name] = unsafe_mark.map_strings(variables[name], _with_non_spreading_mark)

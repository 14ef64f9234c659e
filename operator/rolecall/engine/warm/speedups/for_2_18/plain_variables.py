"""Renders a variable that is plain data with fast checks for exact types.

Why: at each use of a variable, Ansible renders every value in it, with several calls and checks against abstract types
for each. Few of them are templates.

Guard: the result is the same copy. Text with one of the environment's delimiters, any other type, and a call with
options are left to Ansible.
"""

import functools
from typing import Any

from ansible.parsing.yaml.objects import AnsibleMapping, AnsibleSequence, AnsibleUnicode
from ansible.template import JINJA2_OVERRIDE, Templar
from ansible.utils.unsafe_proxy import AnsibleUnsafeText

_FINAL = frozenset({AnsibleUnsafeText, int, float, bool, type(None)})
_render = Templar.template


def install() -> None:
    Templar.template = _template


@functools.wraps(_render)
def _template(templar: Any, variable: Any, *arguments: Any, **options: Any) -> Any:
    if arguments or options:
        return _render(templar, variable, *arguments, **options)
    if type(variable) in _FINAL:
        return variable
    if _is_plain_text(variable, templar.environment):
        return variable
    kind = type(variable)
    if kind is dict or kind is AnsibleMapping:
        return {key: item if type(item) in _FINAL else templar.template(item) for key, item in variable.items()}
    if kind is list or kind is AnsibleSequence:
        return [item if type(item) in _FINAL else templar.template(item) for item in variable]
    return _render(templar, variable)


def _is_plain_text(value: Any, environment: Any) -> bool:
    return (type(value) is str or type(value) is AnsibleUnicode) and not (
        environment.variable_start_string in value
        or environment.block_start_string in value
        or environment.comment_start_string in value
        or JINJA2_OVERRIDE in value
    )

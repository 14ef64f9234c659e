"""Gives back two rules of ansible-core 2.18's templates that Operator SDK's roles rely on. No setting restores them.

This is a callback only because Ansible loads those early, under either engine.
"""

import ast
import contextlib
import functools
from typing import Any

from ansible._internal._templating._engine import TemplateEngine
from ansible._internal._templating._jinja_bits import AnsibleEnvironment
from ansible.plugins.callback import CallbackBase

_concat, _template = AnsibleEnvironment.concat, TemplateEngine.template


def concat(nodes: Any) -> Any:
    """A template that renders nothing gives empty text, and not None."""
    found = list(nodes)
    return _concat(found) if found else ""


@functools.wraps(_template)
def template(engine: Any, variable: Any, **options: Any) -> Any:
    """Text that is put together to look like a list, a dict or a boolean becomes one. A template file stays text."""
    result = _template(engine, variable, **options)
    if not (isinstance(result, str) and isinstance(variable, str) and result != variable):
        return result
    is_put_together = "{%" in variable or ("{{" in variable and not variable.lstrip().startswith("{{"))
    is_file = not getattr(options.get("options"), "escape_backslashes", True)
    if is_put_together and not is_file and (result.startswith(("[", "{")) or result in ("True", "False")):
        with contextlib.suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            literal = ast.literal_eval(result)
            return result if isinstance(literal, set) else literal
    return result


AnsibleEnvironment.concat, TemplateEngine.template = staticmethod(concat), template


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "rolecall_as_2_18"
    CALLBACK_NEEDS_ENABLED = True  # so it hears of no event; loading it is all that is needed

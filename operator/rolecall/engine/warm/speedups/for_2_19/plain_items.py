"""Gives a template a copy of each item of a variable that is plain data, in place of a lazy container.

Why: a lazy container runs the template engine for each value that is read from it, at any depth. A filter that looks
through 200 pods spends seconds on that.

Guard: only untagged values, in which Ansible has nothing to render or to audit. The copy takes the item's place, as the
lazy container would, so a template that changes it sees its change and leaves the variable as it is.
"""

import marshal
from typing import Any

from ansible._internal._templating import _lazy_containers

from rolecall.engine.warm import plain_data

_UNTAGGED = plain_data.SCALARS | {dict, list}
_WITHOUT_ALIASES = 2  # the last version of marshal's format that writes a shared value twice


def install() -> None:
    mixin, lazy_value = _lazy_containers._AnsibleLazyTemplateMixin, _lazy_containers._LazyValue
    render, no_key = mixin._proxy_or_render_lazy_value, _lazy_containers._NoKeySentinel

    def item(container: Any, key: Any, held: Any) -> Any:
        if type(held) is not lazy_value:
            return held if type(held) in _UNTAGGED else render(container, key, held)
        try:
            copied = marshal.loads(marshal.dumps(held.value, _WITHOUT_ALIASES))
        except ValueError:  # some part is not exactly of a built-in type
            return render(container, key, held)
        if key is not no_key:
            container._native_type.__setitem__(container, key, copied)
        return copied

    mixin._proxy_or_render_lazy_value = item

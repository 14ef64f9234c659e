"""Drops debug and verbose messages at once if they will not be shown.

Why: Ansible has dozens of these for each task. ansible-runner inspects the arguments of each and sets up the context of
an event, before Ansible finds that the message is not wanted.

Guard: the conditions are Ansible's own, and a message that is not shown causes no event.
"""

from collections.abc import Callable
from typing import Any

from ansible import constants
from ansible.utils.display import Display


def install() -> None:
    if not constants.DEFAULT_DEBUG:
        Display.debug = lambda *_, **__: None
    for level in range(1, 7):
        setattr(Display, "v" * level, _from_level(level, getattr(Display, "v" * level)))


def _from_level(level: int, show: Callable[..., None]) -> Callable[..., None]:
    def show_if_wanted(display: Any, *arguments: Any, **options: Any) -> None:
        if display.verbosity >= level or display.log_verbosity >= level:
            show(display, *arguments, **options)

    return show_if_wanted

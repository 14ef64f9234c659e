"""Finds a deprecation's caller without reading source files.

Why: Ansible calls `inspect.stack()`, which searches every loaded module for every frame. kubernetes.core touches a
deprecated attribute eight times for each template.

Guard: the same frames are given, in the same order, and only the source text is missing, which Ansible does not use.
"""

import inspect
import sys
from collections.abc import Iterator
from types import FrameType

from ansible.module_utils._internal import _stack


def install() -> None:
    _stack.iter_stack = _iter_stack


def _iter_stack() -> Iterator[inspect.FrameInfo]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if "_skip_stackwalk" not in frame.f_locals:
            yield inspect.FrameInfo(frame, frame.f_code.co_filename, frame.f_lineno, frame.f_code.co_name, None, None)
        frame = frame.f_back

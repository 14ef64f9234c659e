"""Spreads a check's questions over its calls, since asking them all every time would be most of a fleet's cost."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import TypeVar

Question = TypeVar("Question")
TURNS = 3


def in_turns(questions: Sequence[Question]) -> Iterator[Sequence[Question]]:
    """Yields a share of the questions, without end. Any TURNS shares in a row have them all, and none is empty."""
    return itertools.cycle(questions[turn::TURNS] for turn in range(min(TURNS, len(questions)) or 1))

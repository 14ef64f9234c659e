"""Spreads a check's questions over its calls, since asking them all every time would be most of a fleet's cost."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Question = TypeVar("Question")
TURNS = 3


def in_turns(questions: Sequence[Question]) -> Iterator[Sequence[Question]]:
    """Yields a share of the questions, without end. Any TURNS shares in a row have them all, and none is empty."""
    return itertools.cycle(questions[turn::TURNS] for turn in range(min(TURNS, len(questions)) or 1))


def leaders_and_one_other(servers: Sequence[Question], leads: Callable[[Question], object]) -> Iterator[list[Question]]:
    """Yields all servers, and from then on the leaders with each of the others in turn."""
    always = [each for each in servers if leads(each)]
    others = [[each] for each in servers if not leads(each)] or [[]]
    return itertools.chain([list(servers)], (always + each for each in itertools.cycle(others)))

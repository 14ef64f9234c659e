"""Finds the releases that an upgrade must pass through, from the running version of etcd to the desired one."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise


class ImpossiblePath(ValueError):
    """etcd cannot take this path. The message names the spec field and how to correct it."""


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:3]))  # a server may report 3.6.0-rc.1


def minor(version: str) -> int:
    return numbers(version)[1]


def upgrade_path(running: str, target: str, via: Sequence[str], floors: Mapping[str, str]) -> list[str]:
    """Returns the releases to upgrade to, in order, ending with `target`.

    `floors["3.5"]` is the lowest 3.5 release that can be upgraded to 3.6. Entries of `via` that are not above
    `running` are ignored, so the rest of the path stays the same as the upgrade goes on.
    """
    if minor(target) < minor(running):
        raise ImpossiblePath(
            f"spec.version: the data is of etcd 3.{minor(running)}, which {target} cannot read. "
            f"Set spec.version back to {running}."
        )
    if numbers(target) <= numbers(running):
        return [] if target == running else [target]
    named = [step for step in via if numbers(step) > numbers(running) and step != target]
    if not named:
        return _shortest(running, target, floors)
    for before, step in pairwise([running, *named, target]):
        if numbers(step) <= numbers(before):
            raise ImpossiblePath(
                f"spec.upgrade.via: {before} does not come before {step}; remove it, or sort the list."
            )
        if (needed := _shortest(before, step, floors)) != [step]:
            raise ImpossiblePath(f"spec.upgrade.via: etcd cannot go from {before} straight to {step}; add {needed[0]}.")
    return [*named, target]


def _shortest(running: str, target: str, floors: Mapping[str, str]) -> list[str]:
    """Returns the path that stops only at the floors."""
    steps = []
    for passed in range(minor(running), minor(target)):
        floor = floors.get(f"3.{passed}")
        if floor and numbers(floor) > numbers(running):
            steps.append(floor)
        elif passed > minor(running):
            raise ImpossiblePath(
                f"spec.upgrade.via: name a release of 3.{passed}, since no minor version can be skipped."
            )
    return [*steps, target]

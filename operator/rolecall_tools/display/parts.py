"""Pieces that all output shares. Text from the cluster is printed literally, never as markup or control codes."""

import datetime
import re
from collections.abc import Iterable, Sequence

from rich.table import Table
from rich.text import Text

_STYLES = {
    "green": ("Ready", "ready", "ok", "create"),
    "yellow": ("Progressing", "Pending", "Paused", "Deleting", "Warning", "waiting", "changed", "change", "incomplete"),
    "bold red": ("Failing", "Stalled", "failed", "stalled", "interrupted", "delete"),
    "cyan": ("running",),
}
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)")


def text(value: object, style: str = "") -> Text:
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", str(value)), style)


def state(word: str) -> Text:
    """A state, result or action, in its colour."""
    return text(word, next((style for style, words in _STYLES.items() if word in words), ""))


def heading(title: str) -> Text:
    return text(f"\n{title}", "bold")


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], one_line: bool = False) -> Table:
    """On a narrow terminal, wide columns wrap. With `one_line`, the last column is cut off instead."""
    result = Table(box=None, pad_edge=False, header_style="dim", show_header=any(columns), expand=one_line)
    for name in columns:
        is_cut = one_line and name == columns[-1]
        result.add_column(
            text(name.upper()), overflow="ellipsis" if one_line else "fold", no_wrap=one_line, ratio=is_cut or None
        )
    for row in rows:
        result.add_row(*(cell if isinstance(cell, Text) else text(cell) for cell in row))
    return result


def is_time(value: object) -> bool:
    return isinstance(value, str) and bool(_TIME.fullmatch(value))


def age(moment: object) -> str:
    """The time since `moment`, such as "5m". It is negative for a future time, and empty for an invalid one."""
    try:
        seconds = (datetime.datetime.now(datetime.UTC) - datetime.datetime.fromisoformat(str(moment))).total_seconds()
    except (ValueError, TypeError):
        return ""
    unit, size = next(((u, s) for u, s in (("d", 86400), ("h", 3600), ("m", 60)) if abs(seconds) >= 2 * s), ("s", 1))
    return f"{int(seconds / size)}{unit}"


def ago(moment: object) -> str:
    found = age(moment)
    return found and (f"in {found[1:]}" if found.startswith("-") else f"{found} ago")

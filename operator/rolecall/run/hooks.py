"""A team's own task files, which a role runs before and after one of its steps."""

import re
from collections.abc import Collection
from pathlib import Path

from rolecall.config.watch import Watch

AFTER_STALLED = "after_stalled"  # a watch that lists it gets a run as soon as a resource has become Stalled


def of(watch: Watch, project: Path) -> dict[str, str]:
    """The variable rolecall_hooks, as in {"before_upgrade": PATH}. The project's replace those of a collection."""
    folders = [root / "hooks" / watch.kind.lower() for root in (watch.collection, project) if root]
    return {file.stem: str(file) for folder in folders for file in sorted(folder.glob("*.y*ml"))}


def problem(name: str, watches: Collection[Watch]) -> str | None:
    """Why a file under hooks/ would never run, or None. Files in subfolders are not checked: hooks may include them."""
    _, folder, *rest = name.split("/")
    steps = {watch.kind.lower(): watch.hooks for watch in watches}
    if not rest:
        return f"{name}: move it to hooks/KIND/." if Path(name).suffix in (".yml", ".yaml") else None
    if folder not in steps:
        return f"{name}: name its folder after a kind, in lower case: one of {', '.join(steps)}."
    allowed = [hook for step in steps[folder] for hook in _hooks_of(step)]
    stem = Path(name).stem
    if len(rest) > 1 or not re.search(r"\.ya?ml$", name):
        return None
    if not allowed:
        return f"{name}: the watch of this kind lists no steps under `hooks`, so nothing would run it."
    return None if stem in allowed else f"{name}: this kind has the hooks {', '.join(allowed)}."


def _hooks_of(step: str) -> list[str]:
    """A step that is listed with its moment, such as after_stalled, has only that hook."""
    return [step] if step.startswith(("before_", "after_")) else [f"before_{step}", f"after_{step}"]

"""Works out which hooks are due for a failover, a member's replacement or removal, a restore, or becoming Stalled.

hooks.py has those for edits of the spec. Here a hook is its value of `rolecall_hook`. In the store's record,
`hooksPassed` lists the before hooks that the current step has passed, and `hooksDue` the after hooks that have not.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

from ..module_utils.kube.pods import Object, condition
from ..module_utils.plain import plain

MOST_DUE = 100  # A hook may fail for weeks, and the record must fit in an annotation. The oldest are dropped.
_RESTORE_RESULT = ("phase", "message", "location", "keys", "revision")


def step_hooks(step: Object, files: Collection[str]) -> list[Object]:
    """Returns the before hooks that a step names and that have a file.

    Args:
        step: The variable store_step. Its `hooks` has a list for each hook's name, of a member's name or a mapping.
        files: The variable rolecall_hooks.
    """
    return [
        {"step": name} | ({"member": details} if isinstance(details, str) else details)
        for name, listed in plain(step.get("hooks", {})).items()
        for details in listed
        if f"before_{name}" in files
    ]


def hooks_due_with(record: Object, hooks: list[Object], files: Collection[str]) -> list[Object] | None:
    """Returns the record's `hooksDue` with these after hooks added and without any that has no file, or null if empty.

    A run that is killed before its status is written sees the same changes again, so a repeat of the end is not added.

    Args:
        hooks: The hooks that have become due.
        files: The variable rolecall_hooks.
    """
    due, new = (
        [each for each in plain(listed) if f"after_{each['step']}" in files]
        for listed in (record.get("hooksDue", []), hooks)
    )
    return (due if new and due[-len(new) :] == new else due + new)[-MOST_DUE:] or None


def hooks_due_without(record: Object, hook: Object) -> list[Object] | None:
    """Returns the record's `hooksDue` once this hook has passed, or null if none is left.

    Args:
        hook: The variable rolecall_hook.
    """
    due: list[Object] = plain(record["hooksDue"])
    due.remove(plain(hook))
    return due or None


def with_restore_hooks(changes: Object, record: Object, files: Collection[str]) -> Object:
    """Returns the changes to a record. If they end a restore, they also make its after hook due, in the same write.

    Args:
        changes: The variable store_changes.
        files: The variable rolecall_hooks.
    """
    if "after_restore" not in files:
        return changes
    changes, record = dict(plain(changes)), plain(record)
    earlier, restore = record.get("restores", {}), changes.get("restore") or {}
    ended = [
        each
        for key, each in (changes.get("restores") or {}).items()
        if each["phase"] == "Failed" and earlier.get(key, {}).get("phase") in (None, "Running")
    ]
    if restore.get("phase") == "Completed" and restore != record.get("restore"):
        ended.append(restore)
    hooks = [
        {"step": "restore", "result": {key: each[key] for key in _RESTORE_RESULT if key in each}} for each in ended
    ]
    return changes | {"hooksDue": hooks_due_with(record, hooks, files)} if hooks else changes


def hooks_to_run(record: Object, conditions: list[Object], files: Collection[str]) -> list[Object]:
    """Returns the after hooks that can run now. That of a completed restore waits until clients are served.

    Args:
        conditions: The conditions that this run has reported.
        files: The variable rolecall_hooks.
    """
    available = any(each["type"] == "Available" and each["status"] == "True" for each in conditions)
    due = hooks_due_with(record, [], files) or []
    return [each for each in due if available or each.get("result", {}).get("phase") != "Completed"]


def stalled_hooks(cr: Object) -> Object:
    """Returns the new status.stalledHook: when the store last became Stalled (`since`), and the hooks that are `due`.

    This is kept in status, like the condition itself, because a Stalled store may have no record or cannot write it.
    """
    stored, stalled = dict(plain(cr.get("status", {}).get("stalledHook", {}))), condition(cr, "Stalled")
    due = stored.get("due", [])
    if stalled.get("status") != "True" or stalled["lastTransitionTime"] == stored.get("since"):
        return stored | {"due": due}
    since = str(stalled["lastTransitionTime"])
    hook = {"step": "stalled", "reason": stalled["reason"], "message": stalled["message"], "since": since}
    return {"since": since, "due": [*due, hook][-10:]}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (hooks_due_with, hooks_due_without, hooks_to_run, stalled_hooks, step_hooks, with_restore_hooks)
        return {function.__name__: function for function in functions}

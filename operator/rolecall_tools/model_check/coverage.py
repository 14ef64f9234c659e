"""Says which of a team's edits a search has run, and which it has not."""

from collections.abc import Iterator

from rolecall_tools.model_check import tasks
from rolecall_tools.model_check.content import Content
from rolecall_tools.model_check.interpreter import Notes
from rolecall_tools.model_check.runbook import Runbook


def of_edits(runbook: Runbook, notes: Notes, is_complete: bool) -> tuple[list[str], list[str]]:
    """Returns the edited files that were run, and a line for each thing that was not.

    A search that has stopped at a finding is not complete, so it does not show which files no run reaches.
    """
    content, role = runbook.content, runbook.model.role
    patterns = (f"roles/{role}/*/**/*", "roles/store/*/**/*", "plugins/**/*.py", "playbooks/**/*")
    edited = [name for pattern in patterns for name in content.names(pattern) if content.is_edited(name)]
    run = {runbook.main, *notes.files}
    gaps = []
    for name in (name for name in edited if name not in run):
        if name in runbook.variable_files:
            gaps.append(f"{name}: edited, and the check reads only the variables that the steps use")
        elif name.startswith("plugins/"):
            gaps.append(f"{name}: edited, and the check runs only the filters that the view and the steps use")
        elif not ("/tasks/" in name and runbook.is_interpreted(name)):
            gaps.append(f"{name}: edited, but the check does not run it")
        elif is_complete:
            gaps.append(f"{name}: edited, but no run in the model reaches it")
    for name in (name for name in edited if name in run and is_complete):
        gaps += _changed_tasks(runbook, name, notes)
    gaps += [f"{place}: {task.module} is taken to change nothing" for place, task in notes.unmodelled.items()]
    return [name for name in edited if name in run], gaps


def _changed_tasks(runbook: Runbook, file: str, notes: Notes) -> Iterator[str]:
    """Yields a line for each task that was added, changed or deleted, and that the search says nothing about."""
    ours = list(tasks.walk(runbook.tasks(file)))
    bundled = list(tasks.walk(tasks.load(Content(), file))) if runbook.content.is_bundled(file) else []
    for task in _not_among(ours, bundled):
        if runbook.is_left_out(task):
            yield f"{task.place}: edited, but the check does not run {runbook.literal_target(task)}"
        elif task not in notes.acted:
            yield f"{task.place}: edited, but it never takes effect in the model"
    covered = {*map(runbook.literal_target, ours), *notes.files, runbook.observe, *runbook.files, None}
    for target in sorted(map(str, {*map(runbook.literal_target, bundled)} - covered)):
        yield f"{file}: no longer includes {target}, which the check does not run"


def _not_among(these: list[tasks.Task], others: list[tasks.Task]) -> list[tasks.Task]:
    known = [task.keywords | {"name": ""} for task in others]
    return [task for task in these if task.module and task.keywords | {"name": ""} not in known]

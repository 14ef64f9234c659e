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
    if is_complete and runbook.main in edited:
        gaps += _changed_includes(runbook, run | {runbook.observe, *runbook.files})
    gaps += [f"{place}: {task.module} is taken to change nothing" for place, task in notes.unmodelled.items()]
    return [name for name in edited if name in run], gaps


def _changed_includes(runbook: Runbook, run: set[str]) -> Iterator[str]:
    """Yields a line for each task of main.yml that was added, changed or deleted, and whose file was never run."""
    ours, bundled = (list(tasks.walk(tasks.load(each, runbook.main))) for each in (runbook.content, Content()))

    def changed(these: list[tasks.Task], others: list[tasks.Task]) -> dict[str, tasks.Task]:
        known = [task.keywords | {"name": ""} for task in others]
        targets = ((runbook.literal_target(task), task) for task in these if task.keywords | {"name": ""} not in known)
        return {target: task for target, task in targets if target and target not in run}

    new = changed(ours, bundled)
    for target, task in new.items():
        yield f"{task.place}: edited, but the check does not run {target}"
    for target in sorted(changed(bundled, ours).keys() - new.keys()):
        yield f"{runbook.main}: no longer includes {target}, which the check does not run"

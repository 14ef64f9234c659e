"""Says which of a team's edits a search has run, and which it has not."""

from collections.abc import Iterator

from rolecall.errors import UsageError
from rolecall_tools.model_check import conditions, tasks
from rolecall_tools.model_check.content import Content
from rolecall_tools.model_check.interpreter import Notes
from rolecall_tools.model_check.runbook import BEGIN_STEP, Runbook

# The interpreter has its own version of these, and of the model's modules.
_REPLACED = (BEGIN_STEP, "plugins/action/hold.py", "plugins/filter/store_steps.py", "plugins/module_utils/refusals.py")


def refuse_replaced(runbook: Runbook) -> None:
    """Raises UsageError for an edit of what decides whether a step acts or what it does, since no search runs that."""
    content, model = runbook.content, runbook.model
    modules = (f"plugins/modules/{name}.py" for name in model.modules())
    shared = (f"plugins/module_utils/{folder}/*.py" for folder in ("kube", model.view))
    names = (name for pattern in (*_REPLACED, *modules, *shared, *model.observers) for name in content.names(pattern))
    if edited := [name for name in names if content.is_bundled(name) and content.is_edited(name)]:
        raise UsageError(
            f"{model.role} cannot be checked, because the check has a model in place of {', '.join(edited)}, and would "
            "not run your edit. Undo the edit, or test it in a cluster with molecule and a drill."
        )


def of_edits(runbook: Runbook, notes: Notes, is_complete: bool) -> tuple[list[str], list[str]]:
    """Returns the edited files that were run, and a line for each thing that was not.

    A search that has stopped at a finding is not complete, so it does not show which files no run reaches.
    """
    content = runbook.content
    patterns = (*(f"roles/{role}/*/**/*" for role in runbook.model.roles()), "plugins/**/*.py", "playbooks/**/*")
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
    if is_complete and edited:
        gaps += _removed_conditions(runbook, edited)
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


def _removed_conditions(runbook: Runbook, edited: list[str]) -> Iterator[str]:
    """Yields a line for each bundled condition that a step has lost. It may guard against what the model never does."""
    original = Runbook(type(runbook.model)(Content()))
    bundled = {
        task: _conjuncts(task, *parents) for task, parents in original.with_parents() if _is_step(original, task)
    }
    lost = []
    for task, parents in runbook.with_parents():
        ours, target = _conjuncts(task, *parents), runbook.literal_target(task)
        namesakes = [each for each in bundled if each.name == task.name and task.module]
        if alike := namesakes or [each for each in bundled if original.literal_target(each) == target]:
            closest = min(alike, key=lambda each: len(bundled[each].keys() ^ ours.keys()))
            lost += [(task, text) for key, text in bundled[closest].items() if key not in ours]
        elif task.file in edited and task.file != runbook.main and runbook.content.is_bundled(task.file):
            before = next((each for each in tasks.walk(original.tasks(task.file)) if each.name == task.name), None)
            lost += [(task, text) for key, text in _conjuncts(before or task).items() if key not in ours]
    for task, text in dict.fromkeys(lost):
        yield f'{task.place}: removed condition `{text}` of "{task.name}". The model may lack the case that it is for'


def _is_step(runbook: Runbook, task: tasks.Task) -> bool:
    return task.file == runbook.main and "/steps/" in (runbook.literal_target(task) or "")


def _conjuncts(*nested: tasks.Task) -> dict[str, str]:
    return {key: text for task in nested for each in task.when for key, text in conditions.conjuncts(each).items()}


def _not_among(these: list[tasks.Task], others: list[tasks.Task]) -> list[tasks.Task]:
    known = [task.keywords | {"name": ""} for task in others]
    return [task for task in these if task.module and task.keywords | {"name": ""} not in known]

"""Words a run, and a series of events, for the person who edited the runbook."""

from typing import Any

from rolecall_tools.model_check.interpreter import Outcome
from rolecall_tools.model_check.tasks import Task


def run(outcome: Outcome[Any], killed_after: int | None) -> str:
    """Returns a sentence, followed by a line for each task that acted and each outside condition that mattered."""
    actions = [action for action in outcome.actions[:killed_after] if action.effect.text]
    done = [action.effect.text for action in actions]
    if killed_after is not None:
        done.append("is killed")
    elif not done:
        done.append(f"takes the step {outcome.taken[0]}, to no effect" if outcome.taken else "takes no step")
    lines = [f"A run {', '.join(done[:-1])}{' and ' * (len(done) > 1)}{done[-1]}."]
    for task in dict.fromkeys(task for action in actions for task in (action.chosen_by, action.task)):
        lines.append(_task(task))
    lines += [f"held: {step}" for step in dict.fromkeys(outcome.held)]
    for choice, value in outcome.choices.items():
        if not choice.is_failure:
            lines.append(f"{str(value).lower()} in this run: {choice.text}")
        elif value:
            lines.append(f"fails in this run: {choice.text}")
    if outcome.ended_by and killed_after is None:
        lines.append(f"ends at {_task(outcome.ended_by)}")
    return "\n".join(lines)


def series(start: str, events: list[str]) -> str:
    numbered = (f"{number:>3}. {text}".replace("\n", "\n       ") for number, text in enumerate(events, 1))
    return "\n".join([f"     {start}", *numbered])


def _task(task: Task) -> str:
    return f"{task.place}: {task.name}"

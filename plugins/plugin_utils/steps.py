"""The rules that every step of a store's runbook obeys: holds, one change for each observation, and a current spec.

roles/store/tasks/begin_step.yml applies them. docs/write-roles/stores.md describes a step's keys.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..module_utils.kube.pods import Object, annotations_of, not_terminating

SPEC_CHANGED = "SpecChanged"
_PAUSED = "rolecall.dev/paused"


def hold_on(name: str, holds: Sequence[Object]) -> Object | None:
    """Returns the `reason` and `message` of the first hold that names the step, or None."""
    return next(({key: hold[key] for key in ("reason", "message")} for hold in holds if name in hold["step"]), None)


def hold_for_edits(step: Object, unapplied: Sequence[str]) -> Object | None:
    """Returns a hold on a planned, destructive step while the team's edits of these roles are not in use."""
    if not (unapplied and step.get("destructive") and not step.get("heals")):
        return None
    message = (
        f"Your edits of {', '.join(unapplied)} are not in use, because they were made for another release. Run "
        "`rolecall role merge` and `rolecall publish`, or drop them with `rolecall publish --withdraw`."
    )
    return {"reason": "EditsNotApplied", "message": message}


def view_allows(step: Object, view_used: str | None) -> bool:
    """Whether the last observation is still good for this step. `view_used` says how earlier steps have used it."""
    return bool(not view_used or step.get("keeps_view") or (view_used == "shared" and step.get("shares_view")))


def begin_step(step: Object, run: Object, hold: Object | None) -> Object:
    """Returns the state of the run once the step has begun, or has been refused.

    `run` has the steps `taken` and `held` so far, `view_used`, and the `result` that the last step registered. The
    returned dict has the first three, and `allowed`.
    """
    taken, held, view_used = with_result(run["taken"], run["result"]), list(run["held"]), run["view_used"]
    entry = {"name": step["name"], "reason": step.get("reason"), "message": step["message"].strip()}
    allowed = hold is None and view_allows(step, view_used)
    if hold:
        held.append(entry | {"hold": dict(hold)})
        view_used = "alone" if hold["reason"] == SPEC_CHANGED else view_used
    elif allowed:
        taken.append(entry)
        view_used = view_used if step.get("keeps_view") else "shared" if step.get("shares_view") else "alone"
    return {"allowed": allowed, "taken": taken, "held": held, "view_used": view_used}


def with_result(taken: Sequence[Object], result: Object) -> list[Object]:
    """Adds `deferred` to the last step taken, if its module returned that, also for an item of a loop."""
    steps = [dict(step) for step in taken]
    reasons = [each["deferred"] for each in result.get("results", [result]) if each.get("deferred")]
    if steps and reasons:
        steps[-1]["deferred"] = "; ".join(reasons)
    return steps


def spec_change(cr: Object, current: Sequence[Object]) -> Object | None:
    """Returns a hold if the resource was edited, paused, deleted or replaced since the run read it, else None."""
    if current and _version(current[0]) == _version(cr):
        return None
    return {"reason": SPEC_CHANGED, "message": "The resource changed during the run, so the next run decides again."}


def _version(cr: Object) -> tuple[object, ...]:
    return cr["metadata"]["uid"], cr["metadata"]["generation"], not_terminating(cr), annotations_of(cr).get(_PAUSED)

"""The output of `rolecall plan`: a summary, then the steps, then the objects with their diffs."""

from collections.abc import Iterator, Sequence

import yaml
from rich.text import Text

from rolecall.kube.objects import Object
from rolecall_tools.display.parts import heading, state, text
from rolecall_tools.planning import Plan

# Without --diff, only this many lines of diff are shown.
MAX_DIFF_LINES, MAX_DIFF_LINES_PER_OBJECT = 60, 20
_MAX_NAMES = 3
_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}
_VERDICTS = {
    "ready": "The next run would end Ready",
    "waiting": "The next run would end with more to do",
    "stalled": "The next run would end Stalled",
    "failed": "The next run would fail",
    "incomplete": "The plan could not follow the next run to its end",
}


def render(plan: Plan, full_diffs: bool) -> Iterator[Text]:
    report = plan.report
    yield from _summary(plan)
    yield from _bullets("Then, if all goes well", report["ahead"])
    yield from _steps(report["steps"])
    yield from _printed(report["printed"])
    yield from _objects(report["objects"], full_diffs)
    yield from _bullets("Cannot be foreseen", report["unforeseen"])


def _summary(plan: Plan) -> Iterator[Text]:
    report = plan.report
    stops_early = report["result"] in ("failed", "incomplete")
    yield text(f"Plan for {report['resource']}", "bold")
    yield from (text(note, "yellow") for note in report["notes"])
    if report["objects"] or report["steps"]:
        counts = ", ".join(f"{len(_names(report, action))} to {action}" for action in ("create", "change", "delete"))
        yield text(f"Objects: {counts}{', up to where the run stops' if stops_early else ''}.")
        yield from _pod_restarts(plan, stops_early)
    elif not stops_early:
        yield text("Nothing would change.")
    verdict = text(_VERDICTS[report["result"]], str(state(report["result"]).style))
    yield verdict + text(f" ({report['reason']}): {report['message']}")


def _pod_restarts(plan: Plan, stops_early: bool) -> Iterator[Text]:
    """What the dry runs show about restarts. A restart in a later run is known only from the role's `ahead`."""
    deleted = [name for name in _names(plan.report, "delete") if name.startswith("Pod ")]
    if deleted:
        yield text(f"Pods: the next run deletes or evicts {_some(deleted)}.", "yellow")
    if plan.new_pod_templates:
        yield text(f"Pods: a restart is needed for the new pod template of {_some(plan.new_pod_templates)}.", "yellow")
    if plan.new_settings:
        yield text(f"Pods: {_some(plan.new_settings)} gets new settings, and restarts only if one needs that.")
    only_creates = all(change["action"] == "create" for change in plan.report["objects"])
    if not (deleted or plan.new_pod_templates or plan.new_settings or stops_early or only_creates):
        yield text("Pods: the next run evicts no pod, and makes no change that needs a restart.")


def _steps(steps: Sequence[Object]) -> Iterator[Text]:
    if steps:
        yield heading("Steps now")
    for number, step in enumerate(steps, 1):
        yield text(f"  {number}. {step['task']}") + text(f"  {step['place']}", "dim")
        if "event" in step:
            yield text(f"     Event: {step['event']}")


def _printed(outputs: Sequence[Object]) -> Iterator[Text]:
    if outputs:
        yield heading("Printed by debug tasks")
    for each in outputs:
        yield text(f"  {each['task']}") + text(f"  {each['place']}", "dim")
        output = each["output"]
        shown = output if isinstance(output, str) else yaml.safe_dump(output, allow_unicode=True, sort_keys=False)
        yield from (text(f"    {line}") for line in shown.splitlines())


def _objects(changes: Sequence[Object], full_diffs: bool) -> Iterator[Text]:
    if changes:
        yield heading("Objects")
    budget, hidden = MAX_DIFF_LINES, 0
    listed: set[tuple[str, str]] = set()
    for change in changes:
        lines = change["diff"].splitlines()[1:]  # the first is a hunk header
        if full_diffs:
            shown = lines
        elif change["action"] == "create":
            shown = []
        else:
            shown = lines[: min(budget, MAX_DIFF_LINES_PER_OBJECT)]
            budget -= len(shown)
        entry = change["action"], change["object"]
        if shown or entry not in listed:  # a second write to an object is listed only for its diff
            yield text("  ") + state(change["action"]) + text(f" {change['object']}")
            listed.add(entry)
        for line in shown:
            yield text("    ..." if line.startswith("@") else f"    {line}", _DIFF_STYLES.get(line[:1], ""))
        hidden += len(lines) - len(shown)
        if 0 < len(shown) < len(lines):
            yield text(f"    ({len(lines) - len(shown):,} more not shown)", "dim")
    if hidden:
        yield text(
            f"  Add --diff to see every diff in full ({hidden:,} more {'line' if hidden == 1 else 'lines'}).", "dim"
        )


def _bullets(title: str, lines: Sequence[str]) -> Iterator[Text]:
    if lines:
        yield heading(title)
    yield from (text(f"  - {line}") for line in lines)


def _names(report: Object, action: str) -> list[str]:
    """The objects with this action, each once. The report has an entry for each write, so it may repeat one."""
    return list(dict.fromkeys(change["object"] for change in report["objects"] if change["action"] == action))


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_NAMES} more" if len(names) > _MAX_NAMES else ""
    return ", ".join(names[:_MAX_NAMES]) + more

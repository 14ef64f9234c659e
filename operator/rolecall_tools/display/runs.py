"""`rolecall logs` and `rolecall plan`."""

from collections.abc import Iterator

from rich.text import Text

from rolecall.kube.objects import Object
from rolecall_tools.display.parts import ago, heading, state, text

_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}
_ENDINGS = {
    "ready": "The run would end Ready",
    "waiting": "The run would end with more to do",
    "stalled": "The run would end Stalled",
    "failed": "The run would fail",
    "incomplete": "The plan ends here",
}


def opening(run: Object) -> Text:
    facts = [
        f"generation {run['generation']}",
        *([f"revision {run['revision']}"] if "revision" in run else []),
        f"run {run['id']}",
    ]
    when = f"{run['started'][:19].replace('T', ' ')} UTC ({ago(run['started'])})"
    return text(f"{when}, trigger: {run['trigger']}", "bold") + text(f"  {', '.join(facts)}", "dim")


def task(found: Object) -> Text:
    seconds = "" if found["result"] == "running" else f"{found['seconds']:.2f}s"
    line = text("  ") + state(found["result"]) + text(f"{seconds:>{16 - len(found['result'])}}  ", "dim")
    line += text(found["name"]) + text(f"  {found['place']}", "dim")
    for each in found.get("message", "").splitlines():
        line += text(f"\n{'':20}{each}", "red" if found["result"] == "failed" else "")
    return line


def closing(run: Object) -> Iterator[Text]:
    yield from (text(f"  {each}", "yellow") for each in run.get("wrote", []))
    if "reason" in run:
        times = f", {run['times']} times in a row" if "times" in run else ""
        yield (
            text("  ")
            + state(run["result"])
            + text(f" after {run['seconds']:.1f}s{times}: {run['reason']}: {run['message']}\n")
        )
    elif run["result"] != "running":
        yield text("  ") + state(run["result"]) + text(": it was killed, or its operator ended\n")


def plan(found: Object) -> Iterator[Text]:
    yield text(f"Plan for {found['resource']}", "bold")
    yield from (text(note, "yellow") for note in found["notes"])
    for change in found["objects"]:
        yield text("\n") + state(change["action"]) + text(f" {change['object']}", "bold")
        for line in change["diff"].splitlines():
            if not line.startswith("@@ -0,0"):
                yield text("  ..." if line.startswith("@") else f"  {line}", _DIFF_STYLES.get(line[:1], ""))
    if found["steps"]:
        yield heading("Steps now")
    for number, step in enumerate(found["steps"], 1):
        yield text(f"  {number}. {step['task']}") + text(f"  {step['place']}", "dim")
        yield from [text(f"     It would say: {step['event']}")] if "event" in step else []
    for title, lines in (("Then, if all goes well", found["ahead"]), ("Cannot be foreseen", found["unforeseen"])):
        yield from [heading(title), *(text(f"  - {line}") for line in lines)] if lines else []
    if not (found["objects"] or found["steps"]) and found["result"] not in ("failed", "incomplete"):
        yield text("\nNothing would change.")
    exit_status = text(f"\n{_ENDINGS[found['result']]}", str(state(found["result"]).style))
    yield exit_status + text(f": {found['reason']}: {found['message']}")

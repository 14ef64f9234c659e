"""The output of `rolecall logs`."""

from collections.abc import Iterator

from rich.text import Text

from rolecall.kube.objects import Object
from rolecall_tools.display.parts import ago, state, text


def header(run: Object) -> Text:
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


def footer(run: Object) -> Iterator[Text]:
    yield from (text(f"  {each}", "yellow") for each in run.get("wrote", []))
    if "reason" in run:
        times = f", {run['times']} times in a row" if "times" in run else ""
        yield (
            text("  ")
            + state(run["result"])
            + text(f" after {run['seconds']:.1f}s{times}: {run['reason']}: {run['message']}\n")
        )
    elif run["result"] != "running":
        yield text("  ") + state(run["result"]) + text(": it was killed, or its operator stopped\n")

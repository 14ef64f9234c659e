"""The output of `rolecall status` and `rolecall catalog`."""

import re
from collections.abc import Iterator
from typing import Any

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from rolecall.kube.objects import Object
from rolecall_tools.display.parts import age, ago, heading, is_time, state, table, text

_FIRST_COLUMNS = ("name", "pod", "role")  # the API server returns keys in alphabetical order
_HIDDEN_FIELDS = ("record", "commands")  # of status: a role's internal state, and what is only for our commands
_NO_OPERATOR = "No operator is running for this resource, so its status may be out of date. See `rolecall catalog`."


def details(found: Object) -> RenderableType:
    return Group(*_details(found))


def overview(found: Object, with_namespace: bool) -> RenderableType:
    rows = [
        [
            *([item["namespace"]] if with_namespace else []),
            f"{item['kind'].lower()}/{item['name']}",
            state(item["state"]) + (text(" (no operator)", "bold red") if item["operators"] == [] else ""),
            item["reason"],
            age(item["created"]),
            item["message"].partition("\n")[0],
        ]
        for item in found["items"]
    ]
    columns = ["namespace"] * with_namespace + ["name", "state", "reason", "age", "message"]
    nothing = text("No resources." if with_namespace else "No resources in this namespace. Add -A for all of them.")
    forbidden = (
        [text(f"You have no RBAC permission to list {', '.join(found['forbidden'])}.", "yellow")]
        if found["forbidden"]
        else []
    )
    return Group(table(columns, rows, one_line=True) if rows else nothing, *forbidden)


def catalog(found: Object) -> RenderableType:
    rows = [
        [
            entry["kind"],
            entry["apiVersion"].rpartition("/")[0],
            _operators(entry["operators"]),
            "?" if entry["abilities"] is None else ", ".join(entry["abilities"]).replace("tls", "TLS") or "-",
            _counts(entry["resources"]),
        ]
        for entry in found["kinds"]
    ]
    if not rows:
        return text("This cluster has no rolecall CRDs. Install them with `rolecall install`.")
    hidden = any(entry[name] is None for entry in found["kinds"] for name in ("operators", "resources"))
    note = [
        text("? means that you lack the RBAC permission. Add -n to count resources in one namespace.", "dim")
    ] * hidden
    return Group(table(["kind", "group", "operator", "abilities", "resources"], rows), *note)


def _operators(operators: list[Object] | None) -> Text:
    if not operators:
        return text("?") if operators is None else text("none running", "yellow")
    scopes = [f" (for {', '.join(each['namespaces'])})" if each["namespaces"] else "" for each in operators]
    return text(
        "\n".join(f"{each['namespace']}/{each['name']}{scope}" for each, scope in zip(operators, scopes, strict=True))
    )


def _counts(counts: dict[str, int] | None) -> Text:
    if not counts:
        return text("?" if counts is None else "none")
    return Text(", ").join(text(f"{count} ") + state(word) for word, count in counts.items())


def _details(found: Object) -> Iterator[RenderableType]:
    name = "/".join(filter(None, (found["namespace"], found["name"])))
    yield (
        text(f"{found['kind']} {name}: ", "bold")
        + state(found["state"])
        + text(f" ({found['reason']})" * bool(found["reason"]))
    )
    yield text(found["message"])
    if found["operators"] == []:
        yield text(_NO_OPERATOR, "bold red")
    if step := found["step"]:
        yield heading(
            f"Running now, in a run from {ago(step['since'])}"
            if step["running"]
            else f"Last step, {ago(step['since'])}"
        )
        yield _indented(text(step["task"]) + text(f"  {step['place']}", "dim"))
    if conditions := [each for each in found["conditions"] if isinstance(each, dict)]:
        yield heading("Conditions")
        rows = [
            [
                *(each.get(name, "") for name in ("type", "status", "reason")),
                age(each.get("lastTransitionTime")),
                "" if each.get("message") == found["message"] else each.get("message", ""),
            ]
            for each in conditions
        ]
        yield _indented(table(["type", "status", "reason", "since", "message"], rows))
    yield from _status_sections(
        "Reported", {name: value for name, value in found["status"].items() if name not in _HIDDEN_FIELDS}
    )
    if failure := found["lastFailure"]:
        yield heading(f"Last failure, {ago(failure['time'])}")
        yield _indented(
            text("See the message at the top." if failure["message"] == found["message"] else failure["message"], "red")
        )
    if found["events"]:
        yield heading("Events")
        rows = [
            [age(each["time"]), state(each["type"] or ""), each["reason"], each["message"]] for each in found["events"]
        ]
        yield _indented(table(["age", "type", "reason", "message"], rows))


def _status_sections(title: str, status: Object) -> Iterator[RenderableType]:
    """Lists the scalar values first. Then each mapping gets a section, and each list of mappings a table."""
    scalars = {name: value for name, value in status.items() if not (_is_table(value) or isinstance(value, dict))}
    if scalars:
        yield heading(title)
        yield _indented(table(["", ""], [[text(_words(name), "dim"), _cell(value)] for name, value in scalars.items()]))
    for name, value in status.items():
        subtitle = _words(name) if title == "Reported" else f"{title}: {_words(name).lower()}"
        if _is_table(value):
            rows = [row for item in value for row in _rows(item)]
            columns = list(dict.fromkeys(column for row in rows for column in row))
            yield heading(subtitle)
            yield _indented(
                table(list(map(_words, columns)), [[_cell(row.get(each), 24) for each in columns] for row in rows])
            )
        elif isinstance(value, dict):
            yield from _status_sections(subtitle, value)


def _rows(item: Object) -> list[Object]:
    """The table rows of one item. An item with a nested list, such as a shard with nodes, gets a row for each entry."""
    nested = next((name for name, value in item.items() if _is_table(value)), None)
    names = sorted((name for name in item if name != nested), key=lambda name: (*_FIRST_COLUMNS, name).index(name))
    own = {name: item[name] for name in names}
    if not nested:
        return [own]
    nested_rows = [
        {f"{nested} {name}" if name in own else name: value for name, value in _rows(each)[0].items()}
        for each in item[nested]
    ]
    return [own | nested_rows[0], *nested_rows[1:]]


def _is_table(value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _cell(value: Any, longest_id: int | None = None) -> str:
    if isinstance(value, list):
        cells = list(map(_cell, value))
        return ("\n" if any(" " in cell for cell in cells) else ", ").join(cells)
    if isinstance(value, dict):
        return " ".join(f"{name}={_cell(item)}" for name, item in value.items())
    if is_time(value):
        return f"{value} ({ago(value)})"
    if longest_id and isinstance(value, str) and len(value) > longest_id and re.fullmatch("[0-9a-f]+", value):
        return f"{value[:8]}…"
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _words(name: str) -> str:
    """Turns a field name such as lastGoodTime into a title, "Last good time"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).capitalize()


def _indented(content: RenderableType) -> RenderableType:
    return Padding(content, (0, 0, 0, 2), expand=False)

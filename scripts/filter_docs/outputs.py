"""Builds the text of each filter's file for ansible-doc, and of each view's page in the manual."""

import importlib
import inspect
import json
import re
import typing
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import yaml

from scripts.filter_docs import docstrings, types
from scripts.filter_docs.docstrings import DocsError, Docstring

ROOT = Path(__file__).parents[2]
FILTERS = ROOT / "plugins/filter"
VIEWS = ROOT / "docs/reference/views"
COMMAND = "python -m scripts.filter_docs"

Filter = Callable[..., Any]


def committed() -> set[Path]:
    return {*FILTERS.glob("*.yml"), *VIEWS.glob("*.md")}


def generated() -> dict[Path, str]:
    """Returns the text that each file should have. Raises DocsError, which names every filter that needs a change."""
    files, errors = {}, []
    for source in sorted(FILTERS.glob("[a-z]*.py")):
        for name, function in importlib.import_module(f"plugins.filter.{source.stem}").FilterModule().filters().items():
            try:
                files[FILTERS / f"{name}.yml"] = sidecar(name, function)
                if name.endswith("_view"):
                    files[VIEWS / f"{name.removesuffix('_view')}.md"] = view_page(name, function)
            except DocsError as error:
                errors.append(f"{source.relative_to(ROOT)}: the filter {name}: {error}.")
    if errors:
        raise DocsError("\n".join(errors))
    return files


def sidecar(name: str, function: Filter) -> str:
    """The YAML file in which ansible-doc looks for a filter's documentation."""
    doc = docstrings.parse(inspect.getdoc(function) or "")
    hints = typing.get_type_hints(function, include_extras=True)
    parameters = inspect.signature(function).parameters
    if unknown := doc.arguments.keys() - parameters.keys():
        raise DocsError(f"its docstring lists arguments that it does not have: {', '.join(sorted(unknown))}")
    piped, *others = parameters.values()
    options = {each.name: _option(each, types.describe(hints.get(each.name)), doc) for each in parameters.values()}
    piped_option = options.pop(piped.name)
    piped_option["description"] = (
        f"The value that is piped in, called `{piped.name}` here. {piped_option['description']}"
    )
    positional = [each.name for each in others if each.kind is not each.KEYWORD_ONLY]
    call = ", ".join(each.name if each.name in positional else f"{each.name}={each.name}" for each in others)
    content = {
        "DOCUMENTATION": {
            "name": name,
            "short_description": doc.summary,
            "description": doc.paragraphs,
            "positional": ", ".join(["_input", *positional]),
            "options": {"_input": piped_option, **options},
        },
        "EXAMPLES": f'result: "{{{{ {piped.name} | rolecall.ops.{name}{f"({call})" if call else ""} }}}}"',
        "RETURN": {"_value": _result(types.describe(hints.get("return")), doc)},
    }
    header = f"---\n# Generated from {_source(function)} by `{COMMAND}`.\n"
    return header + yaml.safe_dump(content, sort_keys=False, width=110, allow_unicode=True)


def _option(parameter: inspect.Parameter, kind: types.Type, doc: Docstring) -> dict[str, Any]:
    text = kind.description or doc.argument(parameter.name) or "See the description above."
    option = _entry(kind, text)
    if parameter.default is not parameter.empty:
        return option | ({} if parameter.default is None else {"default": json.loads(json.dumps(parameter.default))})
    return option | {"required": parameter.kind is not parameter.VAR_POSITIONAL}


def _entry(kind: types.Type, *sentences: str) -> dict[str, Any]:
    text = " ".join(filter(None, [*sentences, *kind.notes]))
    if kind.nullable and not re.search(r"\b(null|None)\b", text, re.IGNORECASE):
        text += " May be null."
    elements = {"elements": kind.item.name} if kind.name == "list" and kind.item else {}
    return {"description": text.strip(), "type": kind.name, **elements}


def _result(kind: types.Type, doc: Docstring) -> dict[str, Any]:
    result = _entry(kind, doc.result or kind.description or f"{doc.summary}.")
    if kind.record:
        return result | {"contains": _contains(kind.record, types.places(kind.record))}
    fields = {name: {"description": text} for name, text in doc.result_fields.items()}
    return result | ({"contains": fields} if fields else {})


def _contains(parent: type, places: dict[type, str]) -> dict[str, Any]:
    entries = {}
    for name, kind in types.fields_of(parent).items():
        path = f"{places[parent]}.{name}{types.step_into(kind)}".lstrip(".")
        if not kind.record:
            entries[name] = _entry(kind, kind.description)
        elif places[kind.record] == path:
            entries[name] = _entry(kind, kind.description) | {"contains": _contains(kind.record, places)}
        else:
            entries[name] = _entry(kind, kind.description, f"For its fields, see `{places[kind.record] or '_value'}`.")
    return entries


def view_page(name: str, function: Filter) -> str:
    """A Markdown page with a table for the view, and one for each kind of item in it."""
    title, view = name.removesuffix("_view"), name.partition("_")[0]
    root = types.describe(typing.get_type_hints(function).get("return")).typed_dict
    if not root:
        raise DocsError("a view must be annotated to return a TypedDict")
    types.require_descriptions(root)
    places = types.places(root)
    blocks = [
        f"# The `{title}` view",
        f"<!-- Generated from {_source(function)} by `{COMMAND}`. Edit that file, not this page. -->",
        f"The role sets the variable `{view}` to these facts each time it observes the store, and the conditions in "
        f"its `tasks/main.yml` read them. `ansible-doc -t filter rolecall.ops.{name}` shows the same fields.",
    ]
    for parent, path in places.items():
        blocks += [f"## {parent.__name__}", f"The fields of `{view}.{path}`."] if path else []
        blocks += [_markdown(" ".join((parent.__doc__ or "").split())), "\n".join(_table(parent, root))]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _table(parent: type, root: type) -> Iterator[str]:
    yield from ("| Field | Type | Description |", "|---|---|---|")
    for name, kind in types.fields_of(parent).items():
        shown = str(kind)
        if kind.record and kind.record is not root:
            before, _, after = shown.rpartition("dict")
            shown = f"{before}[{kind.record.__name__}](#{kind.record.__name__.lower()}){after}"
        description = _markdown(" ".join([kind.description, *kind.notes])).replace("|", r"\|")
        yield f"| `{name}` | {shown} | {description} |"


def _markdown(text: str) -> str:
    """Escapes what Markdown would interpret outside `code`."""
    escapes = {"*": r"\*", "<": "&lt;"}
    return re.sub(r"`[^`]*`|[*<]", lambda match: escapes.get(match[0], match[0]), text)


def _source(function: Filter) -> str:
    return function.__module__.replace(".", "/") + ".py"

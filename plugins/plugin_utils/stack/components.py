"""From a Stack's components and a release to the resources that should exist, in the order to bring them there."""

from __future__ import annotations

import graphlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import yaml

from rolecall.util import safe_yaml

from ...module_utils.kube.pods import Object

Entry = Object  # a component as it is applied: name, version, declared, dependsOn, rollback and manifest

_OURS = "rolecall.dev/v1alpha1"
_WORD = re.compile(r"[A-Za-z0-9][\w.+-]{0,62}", re.ASCII)
_PLACEHOLDER = "${version}"
_LARGEST_RELEASE = 2**16


class Refused(Exception):
    pass


def in_order(components: Sequence[Object]) -> list[Object]:
    """Each after those that it depends on, and otherwise as they are listed."""
    by_name = {each["name"]: each for each in components}
    for each in components:
        if unknown := [name for name in each.get("dependsOn", []) if name not in by_name]:
            raise Refused(f"spec.components: {each['name']} depends on {unknown[0]}, which is not one of them.")
    try:
        graphlib.TopologicalSorter({name: each.get("dependsOn", []) for name, each in by_name.items()}).prepare()
    except graphlib.CycleError as error:
        cycle = " -> ".join(reversed(error.args[1]))
        raise Refused(f"spec.components: dependsOn has a cycle: {cycle}. Take one of these out.") from None
    return [by_name[name] for name in dict.fromkeys(n for name in by_name for n in with_dependencies(name, by_name))]


def with_dependencies(name: str, by_name: Object) -> list[str]:
    """Those first. One that is no longer there is passed over."""
    ordered: list[str] = []
    seen: set[str] = set()

    def visit(each: str) -> None:
        if each in by_name and each not in seen:
            seen.add(each)
            for other in by_name[each].get("dependsOn", []):
                visit(other)
            ordered.append(each)

    visit(name)
    return ordered


def parse_release(text: str, field: str) -> object:
    """Every value is text, or 1.30 would become 1.3."""
    try:
        if len(text) > _LARGEST_RELEASE:
            raise Refused(f"{field}: a release may have {_LARGEST_RELEASE // 2**10} KiB.")
        return safe_yaml.load(str(text), yaml.BaseLoader)
    except safe_yaml.TooLarge as error:
        raise Refused(f"{field}: the release is refused: {error.problem}.") from None
    except yaml.YAMLError:
        raise Refused(f"{field}: the release is neither YAML nor JSON.") from None


def checked_release(release: object, components: Sequence[Object], field: str) -> Object:
    """The messages quote no more than a name, since the document may be anything."""
    steps = release.get("steps") if isinstance(release, dict) else None
    if not (isinstance(release, dict) and set(release) == {"name", "steps"} and _is_word(release["name"])):
        raise Refused(
            f"{field}: a release has a `name`, of letters, digits, dots and hyphens, and `steps`, and no more."
        )
    if not (isinstance(steps, list) and steps):
        raise Refused(f"{field}: `steps` is a list, as in [{{component: etcd, version: 3.5.16}}].")
    left = {each["name"] for each in components}
    for number, step in enumerate(steps):
        if not (isinstance(step, dict) and set(step) == {"component", "version"} and all(map(_is_word, step.values()))):
            raise Refused(
                f"{field}: steps[{number}] needs a `component` and a `version` of one word each, and no more."
            )
        if step["component"] not in left:
            raise Refused(f"{field}: steps[{number}]: {step['component']} is no component, or has a step already.")
        left.remove(step["component"])
    return release


def target(
    cr: Object, applied: Sequence[Entry], steps: Sequence[Object], starting_version: Callable[[Entry], str]
) -> list[Entry]:
    """A version from a release stays until a later one, or an edit of that component's own.

    `starting_version` is asked for each component that is not applied yet, and that the release does not name.
    """
    components = {each["name"]: each for each in in_order(cr["spec"]["components"])}
    running, released = {each["name"]: each for each in applied}, {step["component"]: step["version"] for step in steps}
    entries = {}
    for name in dict.fromkeys(_turns(components, running, list(released))):
        declared, old = components[name].get("version", ""), running.get(name)
        version = released.get(name) or (old["version"] if old and old["declared"] == declared else declared)
        if not (old or name in released):
            version = starting_version(_entry(cr, components[name], declared))
        entries[name] = _entry(cr, components[name], version)
        if old and identity(old) != identity(entries[name]):
            raise Refused(f"spec.components: {name} is {identity(old)}, which cannot change. Add another component.")
    names = [identity(each) for each in (running | entries).values()]
    if twice := next((each for each in names if names.count(each) > 1), None):
        raise Refused(f"spec.components: two of them would be {twice}. Give one another name.")
    return list(entries.values())


def identity(entry: Entry) -> str:
    return f"{entry['manifest']['kind']} {entry['manifest']['metadata']['name']}"


def _turns(components: Object, running: Object, released: list[str]) -> Iterator[str]:
    """The release's own order comes first, except that nothing goes before a dependency that is not there yet."""
    for name in [*(each for each in released if each in running), *components]:
        yield from (each for each in with_dependencies(name, components) if each not in running or each == name)


def _entry(cr: Object, component: Object, version: str) -> Entry:
    stack, resource = cr["metadata"]["name"], component.get("resource")
    if resource:
        spec = _at_version(resource["kind"], resource.get("spec", {}), version, component["name"])
    else:
        chart = {"repository": component["chart"]["repository"], "name": component["chart"]["name"], "version": version}
        resource = {"kind": "ChartRelease"}
        spec = {"serviceAccountName": cr["spec"]["serviceAccountName"], "chart": chart}
        spec |= {
            "values": component["chart"].get("values", {}),
            "timeout": component.get("timeout", cr["spec"]["timeout"]),
        }
    labels = {"app.kubernetes.io/name": "stack", "app.kubernetes.io/instance": stack}
    labels |= {"app.kubernetes.io/component": component["name"], "app.kubernetes.io/managed-by": "rolecall"}
    metadata = {"name": resource.get("name", f"{stack}-{component['name']}"), "labels": labels}
    return {
        "name": component["name"],
        "version": version,
        "declared": component.get("version", ""),
        "dependsOn": component.get("dependsOn", []),
        "rollback": component.get("rollback", True),
        "timeout": component.get("timeout", cr["spec"]["timeout"]),
        "manifest": {
            "apiVersion": resource.get("apiVersion", _OURS),
            "kind": resource["kind"],
            "metadata": metadata,
            "spec": spec,
        },
    }


def _at_version(kind: str, spec: Object, version: str, name: str) -> Any:
    text = json.dumps(spec)
    if _PLACEHOLDER in text:
        if not version:
            raise Refused(f"spec.components: {name} uses {_PLACEHOLDER}, so give it a version.")
        return json.loads(text.replace(_PLACEHOLDER, version))
    if version and kind == "App":
        return spec | {"image": re.sub(r"(:[\w.-]+)?(@.*)?$", "", str(spec.get("image", "")), count=1) + f":{version}"}
    return spec | {"version": version} if version else spec


def _is_word(value: object) -> bool:
    return isinstance(value, str) and bool(_WORD.fullmatch(value))

"""From the monitors and rules that a Prometheus selects to the files that its servers read."""

from __future__ import annotations

import base64
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import yaml

from ..module_utils.findings import SOON, Finding, name_list
from ..module_utils.kube.manifests import checksum_of
from ..module_utils.kube.pods import Object, is_running, server
from ..module_utils.plain import plain
from ..module_utils.scrape_configs import FOLDER, LeftOut, Translation, namespaces_of
from ..plugin_utils.object_health import READY, health_of, why_not_running

_ROOM = 900 * 2**10  # a Secret holds 1 MiB
_DISCOVERS = {"ServiceMonitor": ("endpoints", "services", "pods"), "PodMonitor": ("pods",)}
_VERDICTS = "verdicts.json"
_MALFORMED = (AttributeError, KeyError, TypeError)  # the CRDs that we bring let anything through


def selector_text(selector: Object) -> str:
    forms = {
        "In": "{key} in ({values})",
        "NotIn": "{key} notin ({values})",
        "Exists": "{key}",
        "DoesNotExist": "!{key}",
    }
    terms = [f"{key}={value}" for key, value in selector.get("matchLabels", {}).items()]
    for term in selector.get("matchExpressions", []):
        terms.append(forms[term["operator"]].format(key=term["key"], values=",".join(term.get("values", []))))
    return ",".join(terms)


def prometheus_references(selected: Sequence[Object]) -> list[Object]:
    """The Secrets and ConfigMaps that the monitors name."""
    found = {
        (kind, each["metadata"]["namespace"], name)
        for each in plain(selected)
        if each["kind"] in _DISCOVERS
        for kind, name in _references(each.get("spec"), "")
    }
    return [dict(zip(("kind", "namespace", "name"), each, strict=True)) for each in sorted(found)]


def prometheus_rights(selected: Sequence[Object]) -> list[list[str]]:
    """The pairs of namespace and resource that the server must be allowed to watch."""
    return [list(pair) for pair in sorted({pair for each in plain(selected) for pair in _rights(each)})]


def prometheus_parts(
    selected: Sequence[Object], sources: Sequence[Object], denied: Sequence[Sequence[str]], spec: Object, image: str
) -> list[Object]:
    """One for each object: its `file` with its `text` and `credentials`, or a `problem`."""
    data = {
        (each["kind"], each["metadata"]["namespace"], each["metadata"]["name"]): _data(each) for each in plain(sources)
    }
    parts = []
    for each in sorted(
        plain(selected), key=lambda item: (item["metadata"]["creationTimestamp"], item["metadata"]["uid"])
    ):
        name = f"{each['kind']} {each['metadata']['namespace']}/{each['metadata']['name']}"
        is_rule = each["kind"] == "PrometheusRule"
        stem = (
            f"{each['kind']}_{each['metadata']['namespace']}_{each['metadata']['name'][:120]}_{checksum_of(name)[:6]}"
        )
        part: Object = {"name": name, "file": f"{'rules' if is_rule else 'jobs'}_{stem}.yaml", "credentials": {}}
        try:
            if is_rule:
                content = _rules(each)
            else:
                translation = Translation(each, data)
                content, part["credentials"] = {"scrape_configs": translation.jobs()}, translation.files
                _check_jobs(content["scrape_configs"], spec, [pair for pair in _rights(each) if list(pair) in denied])
            part["text"] = _dump(content)
            part["checksum"] = checksum_of([part["text"], image, spec["scrapeInterval"]])
        except LeftOut as error:
            part["problem"] = str(error)
        except _MALFORMED as error:
            part["problem"] = f"its spec is malformed ({error!r})"
        parts.append(part)
    return parts


def prometheus_unchecked(parts: Sequence[Object], stored: Mapping[str, str]) -> dict[str, Object]:
    verdicts = json.loads(stored.get(_VERDICTS, "{}"))
    return {
        part["checksum"]: {"text": part["text"], "is_rule": part["file"].startswith("rules")}
        for part in plain(parts)
        if "checksum" in part and part["checksum"] not in verdicts
    }


def prometheus_files(
    parts: Sequence[Object], stored: Mapping[str, str], checked: Mapping[str, str], cr: Object
) -> Object:
    """A part that could not be checked yet stays as it was.

    What is loaded keeps its room, and then the oldest objects get it. Age alone would not do: a restore from a backup
    gives every object a new one.
    """
    stored = plain(stored)
    parts = sorted(plain(parts), key=lambda part: part["file"] not in stored)
    verdicts = json.loads(stored.get(_VERDICTS, "{}")) | plain(checked)
    files: dict[str, str] = {}
    left_out, waiting, size = [], [], 0
    for part in parts:
        problem = part.get("problem") or verdicts.get(part["checksum"])
        own = {part["file"]: part.get("text", ""), **part["credentials"]}
        if problem is None:
            waiting.append(part["name"])
            own = {name: stored[name] for name in own if name in stored}
        length = sum(len(text.encode(errors="replace")) for text in own.values())
        if problem or size + length > _ROOM:
            left_out.append({"name": part["name"], "why": (problem or "the configuration is full, at 900 KiB")[:400]})
        else:
            files, size = files | own, size + length
    base = _base(plain(cr))
    revision = checksum_of([base, {name: text for name, text in files.items() if not name.startswith("credential")}])
    base["rule_files"].append(
        f"{FOLDER}/revision-{revision}"
    )  # matches nothing, and the server shows what it has loaded
    kept = {part["checksum"]: verdicts[part["checksum"]] for part in parts if part.get("checksum") in verdicts}
    # While no server runs, no checksum matches. The verdicts hold again once the same image is back.
    files |= {"prometheus.yaml": _dump(base), _VERDICTS: json.dumps(verdicts if waiting else kept, sort_keys=True)}
    encoded = {name: base64.b64encode(text.encode(errors="surrogateescape")).decode() for name, text in files.items()}
    return {"data": encoded, "differs": files != stored, "checksum": checksum_of(encoded), "revision": revision} | {
        "left_out": sorted(left_out, key=lambda each: each["name"]),
        "waiting": waiting,
        "loaded": len(parts) - len(left_out) - len(waiting),
    }


def prometheus_unread(name: str) -> Object:
    return {"name": name, "file": "", "credentials": {}, "problem": "the ServiceAccount may not list them"}


def prometheus_running(pods: Sequence[Object]) -> list[Object]:
    """The newest first, which has the version that all will have."""
    running = sorted(filter(is_running, pods), key=lambda pod: pod["metadata"]["creationTimestamp"], reverse=True)
    return [
        {"pod": pod["metadata"]["name"], "ip": pod["status"]["podIP"], "image": server(pod)["imageID"]}
        for pod in running
    ]


def prometheus_health(statefulset: Object, pods: Sequence[Object], behind: Sequence[Object], files: Object) -> Object:
    health, trouble = health_of(plain(statefulset)), why_not_running(plain(pods))
    finding = None
    if health.state != READY:
        finding = Finding("WaitingForPods", "; ".join(filter(None, (health.message, trouble))) + ".")
    elif behind:
        finding = Finding("Reloading", " ".join(f"{each['pod']} {each['why']}." for each in behind), requeue_after=SOON)
    elif files["waiting"]:
        finding = Finding("Checking", f"Not checked yet: {name_list(files['waiting'])}.", requeue_after=SOON)
    left_out = f" Left out: {name_list(each['name'] for each in files['left_out'])}." if files["left_out"] else ""
    loaded = Finding("Loaded", f"{files['loaded']} monitors and rules are loaded.{left_out}")
    return {"ready": not finding, **(finding or loaded)._asdict()}


def _base(cr: Object) -> Object:
    spec, interval = cr["spec"], cr["spec"]["scrapeInterval"]
    alertmanagers = [
        {
            "scheme": each["scheme"],
            "static_configs": [
                {"targets": [f"{each['name']}.{each.get('namespace', cr['metadata']['namespace'])}.svc:{each['port']}"]}
            ],
        }
        for each in spec.get("alerting", {}).get("alertmanagers", [])
    ]
    return {
        "global": {"scrape_interval": interval, "evaluation_interval": spec["evaluationInterval"]}
        | {"external_labels": spec.get("externalLabels", {})},
        "scrape_config_files": [f"{FOLDER}/jobs_*.yaml"],
        "rule_files": [f"{FOLDER}/rules_*.yaml"],
        "alerting": {"alertmanagers": alertmanagers},
    }


def _rules(rule: Object) -> Object:
    if others := [name for name in rule["spec"] if name != "groups"]:
        raise LeftOut(f"spec.{others[0]} is not supported")
    # That field is for Thanos.
    groups = [
        {k: v for k, v in group.items() if k != "partial_response_strategy"}
        for group in rule["spec"].get("groups") or []
    ]
    return {"groups": groups}


def _check_jobs(jobs: list[Object], spec: Object, denied: list[tuple[str, str]]) -> None:
    """What promtool, which sees one file alone, cannot know."""
    if denied:
        namespace, resource = denied[0]
        where = f"the namespace {namespace}" if namespace else "all namespaces"
        raise LeftOut(f"the ServiceAccount {spec['serviceAccountName']} may not list and watch {resource} in {where}")
    for job in jobs:
        job.setdefault("scrape_interval", spec["scrapeInterval"])


def _rights(monitor: Object) -> list[tuple[str, str]]:
    try:
        return [
            (str(name), resource) for resource in _DISCOVERS.get(monitor["kind"], ()) for name in namespaces_of(monitor)
        ]
    except (*_MALFORMED, LeftOut):
        return []


def _references(value: Any, key: str) -> Iterator[tuple[str, str]]:
    if (
        isinstance(value, dict)
        and isinstance(value.get("name"), str)
        and value["name"].replace("-", "").replace(".", "").isalnum()
    ):
        yield from [("ConfigMap" if key == "configMap" else "Secret", value["name"])] if "key" in value else []
    for name, item in (
        value.items() if isinstance(value, dict) else [(key, each) for each in value] if isinstance(value, list) else []
    ):
        yield from _references(item, name)


def _data(source: Object) -> dict[str, str]:
    data = source.get("data") or {}
    is_secret = source["kind"] == "Secret"
    return {
        key: base64.b64decode(text).decode(errors="surrogateescape") if is_secret else text
        for key, text in data.items()
    }


def _dump(content: Object) -> str:
    """Every text in quotes, so that no reader takes one for a number or a truth value."""
    return str(yaml.dump(json.loads(json.dumps(content)), Dumper=_Dumper, allow_unicode=True, width=2**30))


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, '"' if tag.endswith(":str") else style)


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (
            prometheus_files,
            prometheus_health,
            prometheus_parts,
            prometheus_references,
            prometheus_rights,
            prometheus_running,
            prometheus_unchecked,
            prometheus_unread,
            selector_text,
        )
        return {function.__name__: function for function in functions}

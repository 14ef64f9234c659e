"""Builds a Prometheus server's configuration files from the monitors and rules that it selects.

Each selected object becomes a "part": one file, which is checked and loaded or left out on its own.
"""

from __future__ import annotations

import base64
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import yaml

from rolecall.util.api_errors import readable

from ..module_utils.findings import SOON, Finding, name_list
from ..module_utils.kube.manifests import checksum_of
from ..module_utils.kube.pods import Object, is_running, server
from ..module_utils.plain import plain
from ..module_utils.scrape_configs import FOLDER, LeftOut, MonitorTranslator, namespaces_of
from ..plugin_utils.object_health import READY, health_of, why_not_running
from ..plugin_utils.refused_pods import POD_REFUSED, POLL_REFUSALS, lacks_pods
from .api_faults import failure_message, passing_fault
from .saved_json import saved_json
from .workload_refusals import workload_refusal

_MAX_BYTES = 900 * 2**10  # a Secret holds 1 MiB
_DISCOVERED_RESOURCES = {"ServiceMonitor": ("endpoints", "services", "pods"), "PodMonitor": ("pods",)}
_CHECK_RESULTS = "verdicts.json"  # caches promtool's error for each part's checksum, or "" if the part is valid
_MALFORMED = (AttributeError, KeyError, TypeError)  # the fallback CRDs in deploy/crds/if-absent accept any spec


def selector_text(selector: Object) -> str:
    """A label selector in the text form that kubectl and the API take.

    Args:
        selector: A Kubernetes label selector, with `matchLabels` or `matchExpressions`.
    """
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
    """The Secrets and ConfigMaps that the monitors name.

    Args:
        selected: The monitors and PrometheusRules that the resource selects.

    Returns:
        The `kind`, `namespace` and `name` of each.
    """
    found = {
        (kind, each["metadata"]["namespace"], name)
        for each in plain(selected)
        if each["kind"] in _DISCOVERED_RESOURCES
        for kind, name in _references(each.get("spec"), "")
    }
    return [dict(zip(("kind", "namespace", "name"), each, strict=True)) for each in sorted(found)]


def prometheus_required_permissions(selected: Sequence[Object]) -> list[list[str]]:
    """The (namespace, resource) pairs that the server must be allowed to list and watch.

    Args:
        selected: The monitors and PrometheusRules that the resource selects.
    """
    return [list(pair) for pair in sorted({pair for each in plain(selected) for pair in _permissions(each)})]


def prometheus_parts(
    selected: Sequence[Object],
    sources: Sequence[Object],
    denied: Sequence[Sequence[str]],
    spec: Object,
    image: str,
    all_v3: bool = False,
) -> list[Object]:
    """Translates each monitor and PrometheusRule into a part of the Prometheus configuration.

    Args:
        selected: The monitors and PrometheusRules that the resource selects.
        sources: The Secrets and ConfigMaps that `prometheus_references` names.
        denied: The pairs from `prometheus_required_permissions` that the server lacks.
        image: The image whose promtool checks the parts. With another image they are checked again.
        all_v3: Every server is Prometheus 3. Prometheus 2 refuses a file with a newer setting.

    Returns:
        One part for each object. It has a `file` name with `text` and `credentials`, or else a `problem`.
    """
    data = {
        (each["kind"], each["metadata"]["namespace"], each["metadata"]["name"]): _decoded_data(each)
        for each in plain(sources)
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
                translator = MonitorTranslator(each, data, all_v3)
                content, part["credentials"] = {"scrape_configs": translator.jobs()}, translator.files
                _check_jobs(
                    content["scrape_configs"], spec, [pair for pair in _permissions(each) if list(pair) in denied]
                )
            part["text"] = _dump(content)
            part["checksum"] = checksum_of([part["text"], image, spec["scrapeInterval"]])
        except LeftOut as error:
            part["problem"] = str(error)
        except KeyError as error:
            part["problem"] = f"its spec is malformed: the field {error.args[0]} is missing"
        except _MALFORMED:
            part["problem"] = "its spec is malformed: a field has the wrong type"
        parts.append(part)
    return parts


def prometheus_unchecked(parts: Sequence[Object], stored: Mapping[str, str]) -> dict[str, Object]:
    """The parts that promtool has not checked yet, in the form that prometheus_check_info takes.

    Args:
        parts: The result of `prometheus_parts`.
        stored: The decoded data of the configuration Secret.
    """
    results = saved_json(stored.get(_CHECK_RESULTS, ""))
    return {
        part["checksum"]: {"text": part["text"], "is_rule": part["file"].startswith("rules")}
        for part in plain(parts)
        if "checksum" in part and part["checksum"] not in results
    }


def prometheus_files(
    parts: Sequence[Object],
    stored: Mapping[str, str],
    checked: Mapping[str, str],
    cr: Object,
    versions: Object | None = None,
) -> Object:
    """Assembles the configuration Secret's data, and lists the parts that are left out or not checked yet.

    A part that could not be checked yet keeps its old file, unless the servers keep crashing: a new version may refuse
    that file, and only a running server can check it. If the Secret is too small, the parts that are already loaded
    come first, and then the oldest. Age alone is not enough, because a restore resets every object's age.

    Args:
        parts: The result of `prometheus_parts`.
        stored: The decoded data of the configuration Secret.
        checked: The `errors` that prometheus_check_info returned in this run.
        versions: The result of `prometheus_versions`.

    Returns:
        The configuration.
        data: The Secret's data, in base64.
        differs: The Secret must be written.
        revision: A checksum by which a server shows that it has loaded this configuration.
        left_out: The `name` of each part that is left out, and `why`.
        waiting: The names of the parts that are not checked yet.
        loaded: The number of all other parts.
    """
    stored, versions = plain(stored), versions or {"all_v3": False, "crashing": ""}
    parts = sorted(plain(parts), key=lambda part: part["file"] not in stored)
    results = saved_json(stored.get(_CHECK_RESULTS, "")) | plain(checked)
    files: dict[str, str] = {}
    left_out, waiting, size = [], [], 0
    for part in parts:
        problem = part.get("problem") or results.get(part["checksum"])
        part_files = {part["file"]: part.get("text", ""), **part["credentials"]}
        if problem is None:
            waiting.append(part["name"])
            part_files = {name: stored[name] for name in part_files if name in stored and not versions["crashing"]}
        length = sum(len(text.encode(errors="replace")) for text in part_files.values())
        if problem or size + length > _MAX_BYTES:
            left_out.append(
                {"name": part["name"], "why": (problem or "the configuration has reached its limit of 900 KiB")[:400]}
            )
        else:
            files, size = files | part_files, size + length
    main_config = _main_config(plain(cr), versions["all_v3"])
    revision = checksum_of(
        [main_config, {name: text for name, text in files.items() if not name.startswith("credential")}]
    )
    # This path matches no file. It shows up in the server's status API, which tells us the revision that is loaded.
    main_config["rule_files"].append(f"{FOLDER}/revision-{revision}")
    kept = {part["checksum"]: results[part["checksum"]] for part in parts if part.get("checksum") in results}
    # Keep all results while parts wait. Checksums include the image, so none matches while no server runs, and the
    # results are valid again once the same image is back.
    files |= {
        "prometheus.yaml": _dump(main_config),
        _CHECK_RESULTS: json.dumps(results if waiting else kept, sort_keys=True),
    }
    encoded = {name: base64.b64encode(text.encode(errors="surrogateescape")).decode() for name, text in files.items()}
    return {"data": encoded, "differs": files != stored, "checksum": checksum_of(encoded), "revision": revision} | {
        "left_out": sorted(left_out, key=lambda each: each["name"]),
        "waiting": waiting,
        "loaded": len(parts) - len(left_out) - len(waiting),
    }


def prometheus_forbidden_part(name: str, why: str = "the ServiceAccount may not list them") -> Object:
    """A part that stands for objects that cannot be listed, so that status shows them.

    Args:
        name: What status calls those objects.
        why: Why they cannot be listed.
    """
    return {"name": name, "file": "", "credentials": {}, "problem": why}


def prometheus_running(pods: Sequence[Object]) -> list[Object]:
    """The running servers, newest first. During an upgrade, the newest has the version that all will have.

    Returns:
        The `pod`, `ip` and `image` of each.
    """
    running = sorted(filter(is_running, pods), key=lambda pod: pod["metadata"]["creationTimestamp"], reverse=True)
    return [
        {"pod": pod["metadata"]["name"], "ip": pod["status"]["podIP"], "image": server(pod)["imageID"]}
        for pod in running
    ]


def prometheus_health(
    statefulset: Object,
    pods: Sequence[Object],
    outdated: Sequence[Object],
    files: Object,
    events: list[Object] | None = None,
    expanded: Object | None = None,
) -> Object:
    """Returns the Ready condition of a Prometheus, as arguments for rolecall.ops.report.

    Args:
        statefulset: The servers' StatefulSet.
        outdated: The servers that have not loaded the configuration, from prometheus_reload.
        files: The result of `prometheus_files`.
        events: The StatefulSet's Events, if it lacks a pod.
        expanded: The result of the task that expands the PVCs.
    """
    statefulset = plain(statefulset)
    health, pod_problem = health_of(statefulset), why_not_running(plain(pods))
    finding = None
    if refusal := workload_refusal(statefulset, events):
        finding = Finding(POD_REFUSED, f"Kubernetes refuses a server's pod or PVC: {refusal}", True, POLL_REFUSALS)
    elif health.state != READY:
        message = "; ".join(filter(None, (health.message, pod_problem))) + "."
        finding = Finding("WaitingForPods", message, requeue_after=POLL_REFUSALS if lacks_pods(statefulset) else None)
    elif outdated:
        finding = Finding(
            "Reloading", " ".join(f"{each['pod']} {each['why']}." for each in outdated), requeue_after=SOON
        )
    elif files["waiting"]:
        finding = Finding(
            "Checking", f"Waiting for promtool to check {name_list(files['waiting'])}.", requeue_after=SOON
        )
    elif expanded and expanded.get("failed") and not passing_fault(expanded):
        said = readable(failure_message(expanded))
        message = f"The PVCs keep their size. Set spec.storage.size back, or correct this: {said}"
        finding = Finding("VolumesNotGrown", message, stalled=True)
    left_out = f" Left out: {name_list(each['name'] for each in files['left_out'])}." if files["left_out"] else ""
    loaded = Finding("Loaded", f"{files['loaded']} monitors and rules are loaded.{left_out}")
    return {"ready": not finding, **(finding or loaded)._asdict()}


def _main_config(cr: Object, all_v3: bool) -> Object:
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
    # Prometheus 3 replaces $NAME in an external label with an environment variable.
    labels = {
        name: text.replace("$", "$$") if all_v3 else text for name, text in spec.get("externalLabels", {}).items()
    }
    return {
        "global": {"scrape_interval": interval, "evaluation_interval": spec["evaluationInterval"]}
        | {"external_labels": labels},
        "scrape_config_files": [f"{FOLDER}/jobs_*.yaml"],
        "rule_files": [f"{FOLDER}/rules_*.yaml"],
        "alerting": {"alertmanagers": alertmanagers},
    }


def _rules(rule: Object) -> Object:
    if others := [name for name in rule["spec"] if name != "groups"]:
        raise LeftOut(f"spec.{others[0]} is not supported")
    # Only Thanos knows partial_response_strategy.
    groups = [
        {k: v for k, v in group.items() if k != "partial_response_strategy"}
        for group in rule["spec"].get("groups") or []
    ]
    return {"groups": groups}


def _check_jobs(jobs: list[Object], spec: Object, denied: list[tuple[str, str]]) -> None:
    """Checks RBAC and sets the default scrape interval. promtool sees one file alone, so it knows neither."""
    if denied:
        namespace, resource = denied[0]
        where = f"the namespace {namespace}" if namespace else "all namespaces"
        raise LeftOut(f"the ServiceAccount {spec['serviceAccountName']} may not list and watch {resource} in {where}")
    for job in jobs:
        job.setdefault("scrape_interval", spec["scrapeInterval"])


def _permissions(monitor: Object) -> list[tuple[str, str]]:
    try:
        return [
            (str(name), resource)
            for resource in _DISCOVERED_RESOURCES.get(monitor["kind"], ())
            for name in namespaces_of(monitor)
        ]
    except (*_MALFORMED, LeftOut):
        return []


def _references(value: Any, key: str) -> Iterator[tuple[str, str]]:
    """The kind and name of each {name, key} reference in `value`, which is the value of the field `key`."""
    if isinstance(value, list):
        for item in value:
            yield from _references(item, key)
    elif isinstance(value, dict):
        name = value.get("name")
        if "key" in value and isinstance(name, str) and name.replace("-", "").replace(".", "").isalnum():
            yield "ConfigMap" if key == "configMap" else "Secret", name
        for field, item in value.items():
            yield from _references(item, field)


def _decoded_data(source: Object) -> dict[str, str]:
    data = source.get("data") or {}
    is_secret = source["kind"] == "Secret"
    return {
        key: base64.b64decode(text).decode(errors="surrogateescape") if is_secret else text
        for key, text in data.items()
    }


def _dump(content: Object) -> str:
    """YAML with every string quoted, so that no parser reads one as a number or a boolean."""
    return str(yaml.dump(json.loads(json.dumps(content)), Dumper=_Dumper, allow_unicode=True, width=2**30))


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, '"' if tag.endswith(":str") else style)


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (
            prometheus_files,
            prometheus_forbidden_part,
            prometheus_health,
            prometheus_parts,
            prometheus_references,
            prometheus_required_permissions,
            prometheus_running,
            prometheus_unchecked,
            selector_text,
        )
        return {function.__name__: function for function in functions}

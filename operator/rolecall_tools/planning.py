"""`rolecall plan`: runs a role in check mode, with every API write as a dry run, and reports what it would do."""

import contextlib
import dataclasses
import difflib
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import yaml

from rolecall.config.watch import Watch
from rolecall.errors import UsageError
from rolecall.kube import field_paths, heartbeat, inheritance, manifests
from rolecall.kube.annotations import is_paused
from rolecall.kube.client import APPLY_PATCH, MERGE_PATCH, ApiError, Client
from rolecall.kube.objects import Key, Object, annotations
from rolecall.loop import reconciler, runtime
from rolecall.loop.dependents.router import Router
from rolecall.loop.options import Options
from rolecall.proxy.dry_run import Change, DryRun
from rolecall.run.outcome import Failure, Fault, Outcome
from rolecall.run.redaction import Secrets, map_strings
from rolecall.status import conditions, run_log, writer
from rolecall.util.mask import MASK

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_SETTINGS_UNKNOWN = (
    "You may not read the operator's settings, and no run in this namespace shows them. If it has a registry, pull "
    "secrets or a cluster domain of its own, its objects differ from these in that."
)
_WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet")
# A role writes this annotation to the running pods too, and the servers reload the certificates with no restart.
_CERTIFICATES = ("metadata", "annotations", "rolecall.dev/certificates")
# A role applies the settings to the running servers, and only then learns whether one of them needs a restart.
_SETTINGS = ("metadata", "annotations", "rolecall.dev/config-revision")


class Plan(NamedTuple):
    """The plan for one resource."""

    report: Object  # as `-o json` prints it
    new_pod_templates: list[str]  # the existing workloads whose pod template would change
    new_settings: list[str]  # those in which only the servers' settings would


async def dry_run_apply(client: Client, document: Object, namespace: str) -> Change:
    """A dry run of `kubectl apply`. As there, a field that was removed from the file is removed from the object."""
    key = await manifests.locate(client, document, namespace)
    live, params = await client.get(key.path), {"dryRun": "All", "fieldValidation": "Strict"}
    if not live:
        return Change(key, None, await client.request("POST", key.kind.path(key.namespace), document, params=params))
    appliers = [
        each["manager"] for each in field_paths.managers(live["metadata"], ("spec",)) if each["operation"] == "Apply"
    ]
    last_applied = annotations(live["metadata"]).get(_LAST_APPLIED)
    if appliers and not last_applied:
        params, patch, content_type = params | {"fieldManager": appliers[0], "force": "true"}, document, APPLY_PATCH
    else:
        patch, content_type = _merge_patch(document, json.loads(last_applied or "{}")), MERGE_PATCH
        patch["metadata"] |= {"namespace": key.namespace} if key.namespace else {}
    return Change(key, live, await client.request("PATCH", key.path, patch, content_type=content_type, params=params))


async def plan(client: Client, watches: Sequence[Watch], options: Options, edits: Sequence[Change]) -> list[Plan]:
    """Plans each edited resource of a watched kind. Edits of other objects are shown, but the role cannot see them."""
    by_kind = {(watch.group, watch.version, watch.kind): watch for watch in watches}
    watched = [edit for edit in edits if edit.key.kind.full_name in by_kind]
    if not watched:
        known = ", ".join(f"{watch.kind} ({watch.group}/{watch.version})" for watch in watches)
        raise UsageError(f"This kind is not watched. Watched kinds: {known}. Run this in its project's folder.")
    others = [edit for edit in edits if edit not in watched and _differs(edit)]
    plans = []
    router = Router(client, (), lambda *_: None)
    used = await _cluster_settings(client, watched[0].key, watched[0].after or {})
    settings = {name: value for name, value in (used or {}).items() if hasattr(options.cluster, name)}
    options = dataclasses.replace(options, cluster=dataclasses.replace(options.cluster, **settings))
    async with runtime.start_executor(client, watches, options, router, lambda _: True) as executor:
        for edit in watched:
            assert edit.after
            watch, dry_run = by_kind[edit.key.kind.full_name], DryRun(Secrets(edit.after))
            for secret in (each for other in others for each in (other.before, other.after) if _is_secret(each)):
                dry_run.secrets.note(secret or {})
            if refusal := reconciler.validate(watch, edit.after)[0]:
                outcome = Outcome(failure=Failure(Fault.RESOURCE, refusal))
            else:
                outcome = await executor.dry_run(watch, edit.key, edit.after, dry_run)
            plans.append(_plan(watch, edit, others, outcome, dry_run))
            plans[-1].report["unforeseen"] += [_SETTINGS_UNKNOWN] if used is None else []
    return plans


async def _cluster_settings(client: Client, key: Key, resource: Object) -> Object | None:
    """The registry and the domain of the operator that serves the resource, so that the plan is its plan.

    Someone whose permissions end at the namespace cannot find that operator, but can read the resource's last run.
    Returns None if that person cannot tell either.
    """
    everywhere = await heartbeat.find(client)
    operators = everywhere or await heartbeat.find(client, key.namespace) or []
    if serving := next((each for each in operators if each.serves(key, resource["metadata"].get("labels"))), None):
        return dict(serving.cluster)
    with contextlib.suppress(ApiError):
        if (used := await _settings_of_last_run(client, key, resource["metadata"].get("uid"))) is not None:
            return used
    return None if everywhere is None else {}


async def _settings_of_last_run(client: Client, key: Key, uid: str | None) -> Object | None:
    """A resource that has had no run yet gets the settings of another one in its namespace. None if there is none."""
    own = await client.get(run_log.key_for(key, uid).path) if uid else None
    logs = [own] if own else (await client.get(f"{run_log.key_for(key, '').path}?limit=20") or {}).get("items", [])
    runs = [run for each in logs for run in each.get("runs", []) if "cluster" in run]
    return dict(max(runs, key=lambda run: str(run["started"]))["cluster"]) if runs else {} if logs else None


def as_data(plans: Sequence[Plan]) -> Object:
    """What `-o json` prints."""
    reports = [each.report for each in plans]
    return {"changed": any(report["objects"] or report["steps"] for report in reports), "plans": reports}


def _plan(watch: Watch, edit: Change, others: Sequence[Change], outcome: Outcome, dry_run: DryRun) -> Plan:
    verdict = conditions.evaluate(outcome, failed_too_long=False)
    steps: list[Object] = []
    for step in outcome.tasks:
        if step.result == "changed":
            steps.append({"task": step.name, "place": step.place})
        elif step.is_event and step.message and steps:
            steps[-1].setdefault("event", step.message)
    unforeseen = [
        f"'{step.name}' ({step.place}) has no check mode, so it was skipped."
        for step in outcome.tasks
        if step.result == "unforeseen"
    ]
    unforeseen += [f"{what} has no dry run, so it was refused." for what in dry_run.refused]
    unforeseen += [f"The role saw {other.key} as it is now, not as the file has it." for other in others]
    if outcome.failure and outcome.failure.fault is Fault.TASK and (steps or unforeseen) and not outcome.conflicts:
        result = "incomplete"
        why = (
            "that a plan cannot run"
            if dry_run.refused
            else "that failed, perhaps only because the earlier tasks were dry runs"
        )
        unforeseen.append(f"The run stopped at a task {why}.")
    else:
        result = conditions.label(outcome, verdict)
    if result == "waiting":
        unforeseen.append("Later runs depend on the results of these steps, and on what happens in between.")
    changes = [*others, *([edit] if _differs(edit) else []), *dry_run.changes]
    report = {
        "resource": str(edit.key),
        "result": result,
        "reason": verdict.reason,
        "message": verdict.message.partition(" failed: ")[0]
        if result == "incomplete" and dry_run.refused
        else verdict.message,
        "objects": [_describe(change, dry_run.secrets) for change in changes],
        "steps": steps,
        "printed": [
            {"task": task.name, "place": task.place, "output": map_strings(dry_run.secrets.mask, output)}
            for task in outcome.tasks
            for output in task.printed or ()
        ],
        "ahead": list(outcome.report.ahead),
        "unforeseen": list(dict.fromkeys(unforeseen)),
        "notes": _notes(watch, edit.after or {}, outcome),
    }
    new_templates = [str(change.key) for change in changes if _changes_pod_template(change, _CERTIFICATES, _SETTINGS)]
    new_settings = [str(change.key) for change in changes if _changes_pod_template(change, _CERTIFICATES)]
    return Plan(report, list(dict.fromkeys(new_templates)), sorted(set(new_settings) - set(new_templates)))


def _changes_pod_template(change: Change, *online: tuple[str, ...]) -> bool:
    """`online` are the fields that do not count if the role restarts the pods itself."""
    if not (change.key.kind.group == "apps" and change.key.kind.name in _WORKLOADS and change.before and change.after):
        return False
    before, after = (field_paths.get(each, ("spec", "template")) for each in (change.before, change.after))
    if change.key.kind.name != "DaemonSet":  # the others get inherited metadata with no restart
        before, after = (
            each | {"metadata": inheritance.without_inherited(each.get("metadata", {}))} for each in (before, after)
        )
    if field_paths.get(change.after, ("spec", "updateStrategy", "type")) == "OnDelete":
        for path in online:
            before, after = (field_paths.put(each, path, "") for each in (before, after))
    return bool(before != after)


def _notes(watch: Watch, resource: Object, outcome: Outcome) -> list[str]:
    """Warnings that the operator would not do what this plan shows."""
    last_run = conditions.condition(writer.status_of(resource), "RolesCurrent").get("message", "").partition(".")[0]
    notes = {
        "It is paused, so no role will run until it is resumed.": is_paused(resource["metadata"]),
        "The watch's selector does not match it, so no role will run.": not watch.selector.matches(
            resource["metadata"].get("labels")
        ),
        f"The operator {last_run.lower()}, but this plan used no overlay. To use one, add --overlay.": "revision"
        in last_run
        and not outcome.revision,
    }
    return [note for note, applies in notes.items() if applies]


def _describe(change: Change, secrets: Secrets) -> Object:
    before, after = (_for_display(one, other) for one, other in ((change.before, None), (change.after, change.before)))
    diff = difflib.unified_diff(_lines(before, secrets), _lines(after, secrets), "now", "planned", n=2, lineterm="")
    action = "create" if not change.before else "change" if change.after else "delete"
    return {"object": str(change.key), "action": action, "diff": "\n".join(list(diff)[2:]) if change.after else ""}


def _for_display(found: Object | None, earlier: Object | None) -> Object | None:
    """The object as a diff shows it. A Secret's values are always masked, and only marked if they change."""
    shown: Object | None = found and field_paths.without_bookkeeping(found)
    if shown and _is_secret(found):
        old = (earlier or {}).get("data") or {}
        data = shown.get("data") or {}
        shown["data"] = {key: MASK + " (changed)" * (old.get(key, value) != value) for key, value in data.items()}
    if shown and not shown["metadata"].get("annotations", True):
        del shown["metadata"]["annotations"]
    return shown


def _lines(shown: Object | None, secrets: Secrets) -> list[str]:
    masked = map_strings(secrets.mask, shown)
    return yaml.dump(masked, Dumper=_Dumper, allow_unicode=True, width=2**30).splitlines() if shown else []


class _Dumper(yaml.SafeDumper):
    """Writes multi-line strings as blocks, so that a file in a ConfigMap is diffed line by line."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _merge_patch(wanted: Object, last: Object) -> Object:
    """A merge patch that sets `wanted`, and removes the fields that only the `last` applied manifest had."""
    patch: Object = {
        name: dict.fromkeys(old) if name in ("annotations", "labels") and isinstance(old, dict) else None
        for name, old in last.items()
    }
    for name, value in wanted.items():
        old = last.get(name)
        patch[name] = _merge_patch(value, old if isinstance(old, dict) else {}) if isinstance(value, dict) else value
    return patch


def _differs(change: Change) -> bool:
    return not change.before or any(field_paths.differing(change.before, change.after))


def _is_secret(found: Object | None) -> bool:
    return bool(found and found.get("kind") == "Secret")

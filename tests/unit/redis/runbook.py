"""Evaluates the conditions in the role's tasks/main.yml, so that the tests judge the runbook and not a copy of it."""

import re

import jinja2
import yaml

from plugins.filter.redis_health import redis_health
from plugins.filter.redis_view import redis_view
from tests.support.cluster import ROOT

TASKS = ROOT / "roles/redis_cluster/tasks"
STEP_FILES = {
    file.stem: file for tasks in (ROOT / "roles/redis_server/tasks", TASKS) for file in tasks.glob("steps/*.yml")
}
CR = {"metadata": {"name": "c", "namespace": "shop"}, "spec": {"shards": 3}}
NO_RESTORE = {"request": None, "needs_cleanup": False, "growing": False}
_JINJA = jinja2.Environment(undefined=jinja2.StrictUndefined)


def _read_steps(tasks, outer=()):
    for task in tasks:
        own = [task["when"]] if isinstance(task.get("when"), str) else task.get("when", [])
        yield from _read_steps(task.get("block", []), (*outer, *own))
        file = task.get("ansible.builtin.include_tasks") or task.get("ansible.builtin.include_role", {}).get(
            "tasks_from"
        )
        if found := re.fullmatch(r"steps/(\w+)\.yml", file or ""):
            declared = yaml.safe_load(STEP_FILES[found[1]].read_text())[0]["vars"]["store_step"]
            subject = re.match(r"redis(?:_restore)?\.(\w+)", own[0])[1]
            is_due = _JINJA.compile_expression(" and ".join(f"({each})" for each in (*outer, *own)))
            yield found[1], declared | {"subject": subject, "is_due": is_due}


STEPS = dict(_read_steps(yaml.safe_load((TASKS / "main.yml").read_text())))


def due(view):
    """The steps whose conditions hold, in order. Each has the first fact of its condition, with nodes as pod names."""
    facts = {
        name: view[step["subject"]]
        for name, step in STEPS.items()
        if step["is_due"](redis=view, redis_restore=NO_RESTORE)
    }
    return {name: _pod_names(fact) if isinstance(fact, list) else fact for name, fact in facts.items()}


def _pod_names(items):
    return [item.get("pod", item) if isinstance(item, dict) else item for item in items]


def steps(nodes, formed=True, **options):
    return due(redis_view(nodes, formed, **options))


def health(nodes, formed=True, *, skipped=(), cr=CR, inputs=None, **options):
    """The health after a run that took every due step but the `skipped` ones, none of which has had its effect yet."""
    view = redis_view(nodes, formed, **options)
    taken = [
        {"name": name, "reason": STEPS[name].get("reason"), "message": f"Doing {name}."}
        for name in due(view)
        if name not in skipped
    ]
    usual = {"record": {"id": "uid", "formed": formed}, "steps": taken, "restore_job": None, "now": 0, "ahead": None}
    usual["selector"] = {"app.kubernetes.io/instance": "c"}
    return redis_health(nodes, view, CR | cr, usual | {"problems": [], "warnings": [], "failures": []} | (inputs or {}))

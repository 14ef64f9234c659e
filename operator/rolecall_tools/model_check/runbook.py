"""A store's role as the check reads it: the files that it interprets, and those that the model stands in for."""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import Any

from rolecall import bundle
from rolecall.errors import UsageError
from rolecall_tools.model_check import expressions, outside, tasks
from rolecall_tools.model_check.content import Content
from rolecall_tools.model_check.model import Model
from rolecall_tools.model_check.tasks import BUILTIN, OURS, Task

BEGIN_STEP = "roles/store/tasks/begin_step.yml"
_HARMLESS = re.compile(rf"{OURS}(event|report)|{BUILTIN}(debug|pause|wait_for)|.*_info")
# In the model the spec is valid, and no file that is not interpreted fails.
KIT_FACTS: dict[str, Any] = {"store_spec_valid": True, "ansible_check_mode": False, "store_view_used": None}
KIT_FACTS |= {"store_step_result": {}, "store_steps_taken": [], "store_steps_held": [], "store_holds": []}
NEVER_SET = ("store_failures", "store_hook_block", "store_apply_failed")

_jinja = functools.cache(expressions.Jinja)


class Runbook:
    def __init__(self, model: Model[Any]) -> None:
        self.model, self.content = model, model.content
        self.folder = f"roles/{model.role}/tasks/"
        self.main, self.observe = f"{self.folder}main.yml", f"{self.folder}observe.yml"
        self.jinja = _jinja(self.content.only_plugins())
        self.rules = self.content.plugin("plugin_utils.steps")
        self.files = model.files()
        self._parts = {self.main, *(self.folder + name for name in model.parts)}
        self.modules = {OURS + name: effect for name, effect in model.modules().items()}
        self._step_folders = tuple(f"roles/{role}/tasks/steps/" for role in model.roles())
        files = (name for folder in self._step_folders for name in self.content.names(f"{folder}*.yml"))
        self.steps = {name.split("/")[-1].removesuffix(".yml"): name for name in files}
        self.variables: dict[str, Any] = {}
        roles = model.roles()
        self.variable_files = [f"roles/{role}/{part}/main.yml" for part in ("defaults", "vars") for role in roles]
        for file in self.variable_files:
            self.variables |= _variables_file(self.content, file)
        self.tasks = functools.cache(functools.partial(tasks.load, self.content))
        self.literal_target = functools.cache(self._literal_target)
        self.is_left_out = functools.cache(self._is_left_out)
        self.is_inert = functools.cache(self._is_inert)
        self.is_skipped = functools.cache(self._is_skipped)

    def is_interpreted(self, file: str) -> bool:
        """The steps and their order are interpreted, and so is any file that a team has added."""
        return file in self._parts or file.startswith(self._step_folders) or not self.content.is_bundled(file)

    def _is_skipped(self, file: str) -> bool:
        return not (self.is_interpreted(file) or file in (BEGIN_STEP, self.observe, *self.files))

    def _literal_target(self, task: Task) -> str | None:
        """The file that a task includes, unless its name is a template."""
        if task.module not in tasks.INCLUDES or any(expressions.templates_in(task.arguments)):
            return None
        return tasks.included_file(self.content, task, task.arguments)

    def _is_left_out(self, task: Task) -> bool:
        """Whether the task only includes files that are skipped. Its conditions are then not evaluated."""
        if not task.module:
            return all(map(self.is_left_out, (*task.block, *task.rescue, *task.always)))
        return bool((target := self.literal_target(task)) and self.is_skipped(target))

    def _is_inert(self, task: Task) -> bool:
        """Whether it makes no difference to the model if the task runs."""
        if not task.module:
            return all(map(self.is_inert, (*task.block, *task.rescue, *task.always)))
        return self.is_left_out(task) or (is_harmless(task) and not task.keywords.keys() & {"register", "failed_when"})

    def with_parents(
        self, start: Iterable[Task] | None = None, parents: tuple[Task, ...] = ()
    ) -> Iterator[tuple[Task, tuple[Task, ...]]]:
        """Yields every task that a run may reach by literal file names, with the blocks and includes around it."""
        for task in self.tasks(self.main) if start is None else start:
            yield task, parents
            yield from self.with_parents((*task.block, *task.rescue, *task.always), (*parents, task))
            target = self.literal_target(task)
            if target and self.is_interpreted(target) and target not in map(self.literal_target, parents):
                yield from self.with_parents(self.tasks(target), (*parents, task))

    def names_begun(self, step: str) -> dict[Task, Any]:
        """Returns the `store_step.name` of each task in the step's file that includes begin_step.yml."""
        found = tasks.walk(self.tasks(self.steps[step]))
        given = {t: t.keywords.get("vars", {}).get("store_step") for t in found if self.literal_target(t) == BEGIN_STEP}
        return {task: each.get("name") for task, each in given.items() if isinstance(each, dict)}

    @property
    def view_too_early(self) -> str:
        view = self.model.view
        return f"{view} is not set yet. Move this task below the one that includes observe.yml, which sets `{view}`"

    @functools.cached_property
    def set_elsewhere(self) -> set[str]:
        """The names that the files which are not interpreted may set. Their values are unknown."""
        files = (name for name in self.content.names("roles/*/tasks/**/*.yml") if not self.is_interpreted(name))
        ours = (name for name in files if name.split("/")[1] in ("backup", *self.model.roles()))
        return {name for file in ours for name in _names_set_in(self.content, file)} - {self.model.view}

    def resource(self, spec: dict[str, Any], is_named: bool) -> outside.PartlyKnown:
        """The variable `cr`. Its name is known only where it names the model's objects, and never in a condition."""
        metadata = outside.PartlyKnown({"name": "demo"} if is_named else {}, _METADATA, ["deletionTimestamp"])
        known = {"kind": self.model.kind, "metadata": metadata, "spec": outside.PartlyKnown(spec, self.spec_fields)}
        return outside.PartlyKnown(known, ("apiVersion", "status"))

    @functools.cached_property
    def spec_fields(self) -> set[str]:
        crd = tasks.quickly_parsed(bundle.ROOT / f"deploy/crds/{self.model.kind.lower()}.yaml")
        return set(crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"])


_METADATA = (
    "annotations", "creationTimestamp", "finalizers", "generateName", "generation", "labels", "managedFields",
    "name", "namespace", "ownerReferences", "resourceVersion", "uid",
)  # fmt: skip


def is_harmless(task: Task) -> bool:
    """Whether the task's module only reads, waits or reports."""
    return bool(_HARMLESS.fullmatch(task.module))


def _variables_file(content: Content, file: str) -> dict[str, Any]:
    path = content.path(file)
    data = (tasks.quickly_parsed(path) if path else None) or {}
    if not isinstance(data, dict):
        raise UsageError(f"{file}:1: write a mapping of variables, such as `name: value`.")
    return data


def _names_set_in(content: Content, file: str) -> Iterator[str]:
    path = content.path(file)
    pending = [tasks.quickly_parsed(path)] if path else []
    while pending:
        entry = pending.pop()
        if isinstance(entry, list):
            pending += entry
        elif isinstance(entry, dict):
            pending += [entry.get(section) for section in ("block", "rescue", "always")]
            yield from entry.get(f"{BUILTIN}set_fact") or entry.get("set_fact") or ()
            yield from tasks.as_tuple(entry.get("register"))

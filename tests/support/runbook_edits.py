"""Writes edited copies of a store role's files, as a team would, and checks them."""

import re
import textwrap

from rolecall import bundle
from rolecall_tools.model_check import checking
from rolecall_tools.model_check.content import Content
from rolecall_tools.model_check.runbook import Runbook

FREEZE = """
- name: Hold {step} during a change freeze
  rolecall.ops.hold: {{step: {step}, reason: ChangeFreeze, message: A change freeze is in force.}}
  when: query('kubernetes.core.k8s', kind='ConfigMap', namespace='ops', resource_name='freeze') | length > 0
"""


class Edits:
    def __init__(self, folder, role):
        self.folder, self.role = folder, role

    def read(self, file="main.yml"):
        return Content(self.folder).path(f"roles/{self.role}/tasks/{file}").read_text()

    def write(self, text, file="main.yml"):
        path = self.folder / "roles" / self.role / "tasks" / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    def replace(self, old, new, file="main.yml"):
        assert self.read(file).count(old) == 1, f"{bundle.ROOT}/roles/{self.role}/tasks/{file} has changed"
        self.write(self.read(file).replace(old, new), file)

    def task(self, name, file="main.yml"):
        """Returns the text of the task whose name starts so."""
        return re.search(rf"^( *)- name: {re.escape(name)}.*\n(\1 +.*\n)+", self.read(file), re.M)[0]

    def delete(self, name, file="main.yml"):
        self.replace(text := self.task(name, file), "", file)
        return text

    def insert(self, tasks, before, file="main.yml"):
        found = self.task(before, file)
        indent = found[: found.index("-")]
        self.replace(found, textwrap.indent(textwrap.dedent(tasks), indent) + found, file)

    def let_any_step_be_held(self):
        for step in Runbook(self.model()).steps:
            hold = f"- rolecall.ops.hold: {{step: {step}, reason: Held, message: Held.}}\n"
            self.insert(f"{hold}  when: cr.status.{step} is defined\n", before="Carry out the deletion policy")

    def line(self, text, file="main.yml"):
        """Returns `FILE:LINE` of the first line that has the text."""
        before, found, _ = self.read(file).partition(text)
        assert found
        return f"roles/{self.role}/tasks/{file}:{len((before + found).splitlines())}"

    def model(self, **settings):
        model = checking.models()[self.role](Content(self.folder))
        vars(model).update(settings)
        return model

    def check(self, depth, **settings):
        return checking.check(self.model(**settings), depth)

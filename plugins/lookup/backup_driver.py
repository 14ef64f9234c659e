"""Finds a store's backup driver by kind, so that roles/backup names no store."""

from __future__ import annotations

DOCUMENTATION = r"""
name: backup_driver
short_description: Read how one kind of store is backed up and restored
description:
  - A store's backup driver is the folder C(backup/) in its role. This returns the C(driver.yml) there that lists the
    kind, and fails if none does. That file is plain data, with no templates.
  - C(server.yml.j2) in the folder gets the store's resource as C(cluster). It renders the C(engine), C(version) and
    C(image) that the servers run now, or null if there are none. If it also renders C(wait), no backup starts, and
    that text is the reason.
  - C(scratch.yml.j2) gets the variable C(backup_job) as C(job), and a C(security_context) for its containers. It
    renders part of a pod spec, with the C(initContainers) that run the store's own image. That is merged into each Job
    that has C(scratch). The scratch server has C(restartPolicy), and the role gives every container its resources.
author: The rolecall maintainers
options:
  _terms:
    description: The kind of a store, or of its backups or restores.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Show the kind of this store's backups
  ansible.builtin.debug:
    msg: "{{ lookup('rolecall.ops.backup_driver', cr.kind).kinds.backup }}"
"""

RETURN = r"""
_list:
  description: For each kind, the keys of its C(driver.yml), with C(name) and C(folder) added.
  type: list
  elements: dict
  contains:
    name:
      description:
        - The backup kind in lower case, without C(Backup). It is written into each backup's manifest.
        - The Jobs' commands are in the package C(rolecall_jobs.NAME), and they log in with Secret C(STORE-NAME-system).
      type: str
    folder: {description: The path of the driver's folder., type: str}
    kinds:
      description:
        - The C(store) kind, its C(backup) kind, and its C(restore) kind if it has one.
        - With a C(volume) kind, a drain waits until a node-local backup PVC has been moved.
      type: dict
    label: {description: The label app.kubernetes.io/name of the store's objects., type: str}
    other_stores:
      description: More kinds of store with the same kind of backup, each with its label. Optional.
      type: dict
    labels: {description: "The label of every store kind, by kind. It is not in the file.", type: dict}
    service_suffix: {description: What follows the store's name in the Service that Jobs connect to., type: str}
    init_containers: {description: The name of every init container that any of its Jobs has., type: list}
    jobs:
      description:
        - Each Job, by its purpose. C(NAME-backup) and C(NAME-proven-backup) are required. The others are for restores,
          and the store's role starts them.
      type: dict
      contains:
        prepare: {description: "A command for an init container named prepare, which runs first.", type: str}
        scratch: {description: Whether the Job has the containers of C(scratch.yml.j2)., type: bool}
        command: {description: "The command of the main container, as C(NAME-VERB). Required.", type: str}
        connects: {description: "Whether the Job logs in to the store, and so mounts its Secret.", type: bool}
        copies_values: {description: "Whether C(command) holds whole values in memory, and so needs more.", type: bool}
"""

from pathlib import Path
from typing import Any

import yaml
from ansible.errors import AnsibleError
from ansible.plugins.lookup import LookupBase

ROLES = Path(__file__).parents[2] / "roles"
_KEYS = {"kinds": dict, "label": str, "service_suffix": str, "init_containers": list, "jobs": dict}


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **_: Any) -> list[dict[str, Any]]:
        return [find(str(kind), ROLES) for kind in terms]


def find(kind: str, roles: Path) -> dict[str, Any]:
    drivers = {path: _read(path) for path in sorted(roles.glob("*/backup/driver.yml"))}
    found = [path for path, driver in drivers.items() if kind in _kinds(driver)]
    if not found:
        known = ", ".join(each for driver in drivers.values() for each in _kinds(driver))
        raise AnsibleError(
            f"No backup driver lists the kind {kind}. Add backup/driver.yml to its store's role: see "
            f"`ansible-doc -t lookup rolecall.ops.backup_driver`. The kinds that have a driver are {known}."
        )
    if len(found) > 1:
        raise AnsibleError(f"Both {_shown(found[0])} and {_shown(found[1])} list the kind {kind}. Remove it from one.")
    (path,) = found
    driver = drivers[path] | {"name": drivers[path]["kinds"]["backup"].removesuffix("Backup").lower()}
    if wrong := [
        f"{key} (a {type_.__name__})" for key, type_ in _KEYS.items() if not isinstance(driver.get(key), type_)
    ]:
        raise AnsibleError(f"{_shown(path)}: set {', '.join(wrong)}.")
    for purpose in (f"{driver['name']}-backup", f"{driver['name']}-proven-backup", *driver["jobs"]):
        if not (isinstance(job := driver["jobs"].get(purpose), dict) and "command" in job):
            raise AnsibleError(f"{_shown(path)}: set jobs.{purpose}.command.")
    labels = {driver["kinds"]["store"]: driver["label"]} | driver.get("other_stores", {})
    own = {"kinds": driver["kinds"] | {"store": kind}, "label": labels[kind]} if kind in labels else {}
    return driver | own | {"labels": labels, "folder": str(path.parent)}


def _kinds(driver: dict[str, Any]) -> list[str]:
    return [*driver["kinds"].values(), *driver.get("other_stores", ())]


def _read(path: Path) -> dict[str, Any]:
    try:
        driver = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise AnsibleError(f"{_shown(path)} is not valid YAML: {error}") from None
    kinds = driver.get("kinds") if isinstance(driver, dict) else None
    if not (isinstance(kinds, dict) and all(isinstance(kinds.get(key), str) for key in ("store", "backup", *kinds))):
        raise AnsibleError(f"{_shown(path)}: set kinds.store and kinds.backup, each to the name of a kind.")
    return dict(driver)


def _shown(path: Path) -> str:
    return "/".join(path.parts[-4:])

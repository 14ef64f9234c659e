"""A user's project with one kind, Probe, whose role each test writes."""

import json
import textwrap
from pathlib import Path

import yaml

CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "probes.test.rolecall.dev"},
    "spec": {
        "group": "test.rolecall.dev",
        "scope": "Namespaced",
        "names": {"kind": "Probe", "plural": "probes"},
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "subresources": {"status": {}},
                "schema": {
                    "openAPIV3Schema": {
                        "type": "object",
                        "x-kubernetes-preserve-unknown-fields": True,
                        "properties": {
                            "status": {
                                "type": "object",
                                "default": {"observedGeneration": -1},
                                "x-kubernetes-preserve-unknown-fields": True,
                                "properties": {"count": {"type": "integer"}},
                            }
                        },
                    }
                },
            }
        ],
    },
}


def probe(name="one", **spec):
    return {"apiVersion": "test.rolecall.dev/v1", "kind": "Probe", "metadata": {"name": name}, "spec": spec}


def config_map(name, **data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}


def applying(definition, name="Apply it"):
    """Returns one line of YAML: a task that applies `definition` with server-side apply."""
    options = "apply: true, server_side_apply: {field_manager: rolecall, force_conflicts: true}"
    return f"- {{name: {name}, kubernetes.core.k8s: {{namespace: '{{{{ ns }}}}', definition: {json.dumps(definition)}, {options}}}}}\n"


class Project:
    def __init__(self, folder: Path):
        self.folder = folder
        self.write("deploy/crds/probe.yaml", yaml.safe_dump(CRD))
        self.write("roles/probe/defaults/main.yml", 'ns: "{{ ansible_operator_meta.namespace }}"')
        self.watch()

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def tasks(self, text):
        self.write("roles/probe/tasks/main.yml", text)

    def watch(self, **keys):
        watch = {"group": "test.rolecall.dev", "version": "v1", "kind": "Probe", "role": "probe", "profile": "native"}
        self.write("watches.yaml", yaml.safe_dump([watch | keys]))

"""Generated projects work without any edit."""

import base64
import textwrap

import pytest
import yaml

from tests.support.cluster import condition

pytestmark = pytest.mark.slow

OPTIONS = """
argument_specs:
  main:
    short_description: "A notice: for the front page"
    options:
      notice_text: {type: str, required: true, description: What it says.}
      notice_level: {type: str, choices: [info, warning], default: info}
      notice_s3_days: {type: int, default: 1}
      notice_labels: {type: dict}
      notice_token: {type: str, no_log: true, required: true}
      notice_links:
        type: list
        elements: dict
        options: {link_url: {type: str, required: true}, opens_new: {type: bool, default: false}}
      ansible_connection: {type: str}
"""
TASKS = """
- kubernetes.core.k8s:
    definition:
      apiVersion: v1
      kind: Secret
      metadata: {name: "{{ ansible_operator_meta.name }}", namespace: "{{ ansible_operator_meta.namespace }}"}
      data:
        seen: >-
          {{ [notice_text, notice_level, notice_s3_days, notice_labels, notice_links | default([]), notice_token,
              ansible_facts.system] | to_json | b64encode }}
"""


def test_a_generated_and_a_wrapped_role_pass_molecule_and_their_drills(namespace, tmp_path):
    role, project = tmp_path / "notice", tmp_path / "My Project"
    files = {
        "meta/argument_specs.yml": OPTIONS,
        "tasks/main.yml": TASKS,
        "defaults/main.yml": "notice_s3_days: 7\nnotice_labels: {}",
    }
    for name, text in files.items():
        (role / name).parent.mkdir(parents=True)
        (role / name).write_text(textwrap.dedent(text))
    project.mkdir()
    cluster, here = namespace.cluster, {"cwd": project}
    cluster.rolecall("init", "--domain", "example.org", **here)
    cluster.rolecall("create", "api", "--group", "web", "--version", "v1", "--kind", "HTTPProxy", **here)
    cluster.inside(
        "ansible-lint", "--offline", "--profile=production", "--skip-list=yaml[line-length]", "roles", **here
    )
    made = cluster.rolecall(
        "create", "api", "--group=web", "--version=v1", "--kind=Notice", "--from-role", role, **here
    )
    assert "ansible_connection is left out" in made.stdout
    cluster.inside("molecule", "test", "--all", **here)
    for kind in ("httpproxy", "notice"):
        assert "kill-all: passed" in cluster.rolecall("drill", f"drills/{kind}.yaml", "--jobs=2", **here).stdout
    assert cluster.kubectl("kustomize", project / "deploy").stdout.count("kind: CustomResourceDefinition") == 3

    spec = {
        "noticeText": "{{ 6 * 7 }}",
        "noticeLabels": {"keptAsTyped": "yes"},
        "noticeLinks": [{"linkUrl": "/more"}],
        "noticeTokenSecretRef": {"name": "login", "key": "token"},
    }
    notice = {"apiVersion": "web.example.org/v1", "kind": "Notice", "metadata": {"name": "one"}, "spec": spec}
    assert "spec.noticeLevel" in namespace.apply(notice | {"spec": spec | {"noticeLevel": "loud"}}, check=False).stderr
    (project / "one.yaml").write_text(yaml.safe_dump(notice))
    assert "there is no Secret login" in namespace.rolecall("converge", "-f", "one.yaml", check=False, **here).stdout
    namespace.kubectl("create", "secret", "generic", "login", "--from-literal=token=open-sesame")
    namespace.rolecall("converge", "-f", "one.yaml", **here)
    assert condition(namespace.get("notice/one"), "Ready")["status"] == "True"
    links = [{"link_url": "/more", "opens_new": False}]
    seen = yaml.safe_load(base64.b64decode(namespace.get("secret/one")["data"]["seen"]))
    assert seen == ["{{ 6 * 7 }}", "info", 7, {"keptAsTyped": "yes"}, links, "open-sesame", "Linux"]

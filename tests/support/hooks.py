"""Hooks that leave an Event with what they were given, and that a test can make fail."""

import json

from tests.support.project import config_map
from tests.support.waiting import eventually

_HOOK = """
- name: Read the refusals
  set_fact:
    refused: "{{ lookup('kubernetes.core.k8s', kind='ConfigMap', namespace=cr.metadata.namespace, resource_name='refusals').data | list }}"
- name: Ask another host
  copy: {content: word, dest: /tmp/word}
  vars: {ansible_remote_tmp: /proc/none}  # Ansible takes that for a host that it cannot reach
  when: "'abort_NAME' in refused"
- name: Ask for consent
  assert: {that: "'NAME' not in refused", fail_msg: the team says no}
- rolecall.ops.event:
    reason: HookRan
    message: "NAME {{ rolecall_hook | to_json }}"
"""
STEPS = ("failover", "replace_member", "remove_member", "restore")
NAMES = (*(f"{moment}_{step}" for step in STEPS for moment in ("before", "after")), "after_stalled")


def write(folder, kind, names=NAMES):
    (folder / "hooks" / kind).mkdir(parents=True)
    for name in names:
        (folder / "hooks" / kind / f"{name}.yml").write_text(_HOOK.replace("NAME", name))
    return folder


def refuse(namespace, *names):
    namespace.apply(config_map("refusals", **dict.fromkeys(["none", *names], "")))


def calls(namespace, resource, name):
    """The value of rolecall_hook, without `step`, for each time that the hook has passed."""
    events = sorted(namespace.events(resource), key=lambda event: int(event["metadata"]["resourceVersion"]))
    return [
        {key: value for key, value in json.loads(event["message"].removeprefix(name)).items() if key != "step"}
        for event in events
        if event["reason"] == "HookRan" and event["message"].startswith(f"{name} ")
        for _ in range(event["count"])
    ]


def await_calls(store, name, count=1):
    eventually(lambda: len(calls(store.namespace, store.resource, name)) >= count, 300, interval=1)
    return calls(store.namespace, store.resource, name)

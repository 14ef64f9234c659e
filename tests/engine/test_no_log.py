"""When a task with `no_log` fails on a secret value, the run's output does not contain that value."""

import pytest

SECRET = "hunter2"
FAILING = (
    'fail: {msg: "{{ password }}"}',
    'command: "{{ password }}"',
    'set_fact: {a: "{{ {}[password] }}"}',
    "set_fact: {a: \"{{ lookup('file', item) }}\"}, loop: ['{{ password }}']",
    'debug: {}, when: "{}[password]"',
    'debug: {}, loop: "{{ {}[password] }}"',
    'fail: {msg: "{{ password }}"}, ignore_errors: true',
    'fail: {msg: "{{ password }}"}, retries: 1, delay: 0, until: false',
    'include_tasks: "{{ {}[password] }}"',
)


@pytest.mark.parametrize("warm", [True, False])
def test_an_error_is_not_printed(start_engine, tmp_path, core, warm):
    tasks = "".join(f"\n  - {{block: [{{{task}, no_log: true}}], rescue: [meta: noop]}}" for task in FAILING)
    (tmp_path / "play.yml").write_text(
        f"- hosts: localhost\n  gather_facts: false\n  vars: {{password: {SECRET}}}\n  tasks:{tasks}"
    )
    run = start_engine(tmp_path, warm, core).run(tmp_path / "play.yml")
    assert len([event for event in run.events if event["event"] == "runner_on_failed"]) == len(FAILING)
    assert "hidden due to" in run.output and SECRET not in run.output

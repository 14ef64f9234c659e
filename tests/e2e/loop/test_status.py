"""Task results become status and Events."""

from tests.support.cluster import condition
from tests.support.project import probe
from tests.support.waiting import eventually


def kstatus(resource):
    """The order in which Flux and Helm read a resource."""
    if resource["status"]["observedGeneration"] != resource["metadata"]["generation"]:
        return "InProgress"
    if condition(resource, "Reconciling").get("status") == "True":
        return "InProgress"
    if condition(resource, "Stalled").get("status") == "True":
        return "Failed"
    return "Current" if condition(resource, "Ready")["status"] == "True" else "InProgress"


def test_reports_become_status(namespace, operate):
    namespace.apply(probe(ready=False, stalled=False, note="hello"))
    assert kstatus(namespace.get("probe/one")) == "InProgress"
    operate("""
        - rolecall.ops.event: {reason: Looked, message: "at {{ cr.metadata.name }}"}
        - rolecall.ops.report:
            status: {note: "{{ note | default(none) }}", count: 1}
            conditions: [{type: Available, status: true, reason: Serving}]
        - rolecall.ops.report: {ready: "{{ ready }}", stalled: "{{ stalled }}", reason: Because, message: It says so}
    """)
    resource = namespace.wait_for("probe/one", status="False", reason="Because")
    assert kstatus(resource) == "InProgress"
    assert (resource["status"]["note"], resource["status"]["count"]) == ("hello", 1)
    assert condition(resource, "Available")["status"] == "True"

    namespace.apply(probe(ready=False, stalled=True))
    resource = namespace.wait_for("probe/one", "Stalled")
    assert kstatus(resource) == "Failed" and "note" not in resource["status"]

    namespace.apply(probe(ready=True, stalled=False))
    assert kstatus(namespace.wait_for("probe/one")) == "Current"
    events = {(event["type"], event["reason"]): event for event in namespace.events("probe/one")}
    assert events["Normal", "Looked"]["count"] == 3 and ("Warning", "Because") in events


def test_a_failure_names_its_task_and_is_retried_until_the_role_is_fixed(namespace, operate, project):
    operator = operate("""
        - name: Pass
          ansible.builtin.debug: {msg: fine}
        - name: Check the disks
          ansible.builtin.fail: {msg: "disk {{ item }} is full"}
          loop: [a, b]
    """)
    namespace.apply(probe())
    resource = namespace.wait_for("probe/one", status="False", reason="TaskFailed")
    message = "Task 'Check the disks' (roles/probe/tasks/main.yml:3) failed: disk a is full; disk b is full"
    assert condition(resource, "Ready")["message"] == message
    assert kstatus(resource) == "InProgress"
    eventually(lambda: [e for e in namespace.events("probe/one") if e["message"] == message and e["count"] > 1])
    assert namespace.get("probe/one")["metadata"]["resourceVersion"] == resource["metadata"]["resourceVersion"]

    project.tasks("- ansible.builtin.debug: {msg: fixed}")
    namespace.wait_for("probe/one")
    assert set(operator.started("one")[1:]) == {"a retry"}


def test_each_way_to_fail_reaches_status(namespace, operate, project):
    cases = {
        "rescued": "- {block: [{fail: {msg: boom}}], rescue: [{debug: {msg: saved}}]}",
        "ignored": "- {fail: {msg: boom}, ignore_errors: true}",
        "hidden": "- {name: Use the password, fail: {msg: hunter2}, no_log: true}",
        "undefined": "- {name: Print, debug: {msg: '{{ nope }}'}}",
        "command": "- {name: Run, shell: 'echo it broke >&2; exit 3'}",
        "included": "- debug: {msg: a}\n- name: [unclosed\n",
        "unread": "- {name: Say, rolecall.ops.report: {ready: false}, no_log: true}",
        "misfit": "- rolecall.ops.report: {status: {count: many}}",
        "sentence": "- rolecall.ops.report: {reason: not one word}",
    }
    for name, tasks in cases.items():
        project.write(f"roles/probe/tasks/{name}.yml", tasks)
    operator = operate("- include_tasks: '{{ cr.metadata.name }}.yml'")
    namespace.apply(*map(probe, cases))

    def message(name):
        return condition(namespace.wait_for(f"probe/{name}", status="False"), "Ready")["message"]

    namespace.wait_for("probe/rescued")
    namespace.wait_for("probe/ignored")
    hidden = "Task 'Use the password' (roles/probe/tasks/hidden.yml:1) failed: its output is hidden by no_log"
    assert message("hidden") == hidden and "hunter2" not in operator.log
    assert "'nope' is undefined" in message("undefined")
    assert "it broke" in message("command")
    assert "YAML parsing failed" in message("included") and "included.yml:" in message("included")
    assert "cannot be read under no_log" in message("unread")
    assert "does not fit the CRD" in message("misfit") and "count" in message("misfit")
    assert "one CamelCase word" in message("sentence")


def test_a_syntax_error_stalls_with_its_place(namespace, operate, project):
    operate("""
        - ansible.builtin.debug: {msg: fine}
        - no_such_module: {}
    """)
    namespace.apply(probe())
    message = condition(namespace.wait_for("probe/one", "Stalled", reason="PlaybookError"), "Ready")["message"]
    assert "no_such_module" in message and "roles/probe/tasks/main.yml:2" in message

    project.tasks("- ansible.builtin.debug: {msg: fine}")
    namespace.wait_for("probe/one")


def test_periodic_checks_of_a_settled_resource_write_nothing(namespace, operate):
    operator = operate("- rolecall.ops.report: {status: {nested: {kept: 1, dropped: null}}}", reconcilePeriod="500ms")
    namespace.apply(probe())
    namespace.wait_for("probe/one")
    eventually(lambda: operator.finished("one"))

    def status_writes():
        lines = namespace.kubectl("get", "--raw", "/metrics").stdout.splitlines()
        wanted = ("apiserver_request_total", 'resource="probes"', 'subresource="status"')
        return sum(float(line.split()[-1]) for line in lines if all(part in line for part in wanted))

    before, events = status_writes(), namespace.events("probe/one")
    runs = len(operator.finished("one"))
    eventually(lambda: len(operator.finished("one")) >= runs + 2)
    assert set(operator.started("one")[1:]) == {"the end of its period"}
    assert before > 0 and status_writes() == before and namespace.events("probe/one") == events


def test_the_sdk_profile_adds_its_three_conditions(namespace, operate, tmp_path):
    gate = tmp_path / "gate"
    tasks = f"""
        - ansible.builtin.wait_for: {{path: {gate}}}
        - ansible.builtin.fail: {{msg: asked to}}
          when: broken  # text, not a boolean, as ansible-core 2.18 allowed
    """
    operate(tasks, profile="sdk")
    namespace.apply(probe(broken=""))
    eventually(lambda: condition(namespace.get("probe/one"), "Running").get("reason") == "Running")
    gate.touch()
    resource = namespace.wait_for("probe/one")
    assert [condition(resource, name)["status"] for name in ("Running", "Successful", "Failure")] == [
        "True",
        "True",
        "False",
    ]
    assert condition(resource, "Running")["ansibleResult"]["skipped"] == 1

    namespace.apply(probe(broken="yes"))
    assert "asked to" in condition(namespace.wait_for("probe/one", status="False"), "Failure")["message"]

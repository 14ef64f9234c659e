"""`rolecall plan` says what would change, and changes nothing."""

import json

from tests.support.project import applying, config_map, probe


def resource_versions(namespace):
    found = namespace.list("probes,configmaps,secrets,pods,runlogs")
    return {(each["kind"], each["metadata"]["name"]): each["metadata"]["resourceVersion"] for each in found}


def test_a_new_spec_and_an_edited_role_are_shown_as_diffs(namespace, project):
    secret = {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "pin"},
        "stringData": {"pin": "{{ '%04d' % (size * 1111) }}"},
    }
    role = applying(config_map("settings", size="{{ size | string }}", extra="{{ extra | default(omit) }}")) + applying(
        secret
    )
    project.tasks(role)
    file = project.write("one.yaml", json.dumps(probe(size=1, extra="yes")))
    options = {"cwd": project.folder}
    assert [each["action"] for each in namespace.ask("plan", "-f", file, **options)["plans"][0]["objects"]] == [
        "create"
    ] * 3
    brief, full = (namespace.rolecall("plan", "-f", file, *flags, **options).stdout for flags in ([], ["--diff"]))
    assert brief.splitlines()[:2] == [
        f"Plan for Probe {namespace.name}/one",
        "Objects: 3 to create, 0 to change, 0 to delete.",
    ]
    assert f"create ConfigMap {namespace.name}/settings" in brief and "Add --diff" in brief
    assert "+kind: ConfigMap" not in brief and "+kind: ConfigMap" in full
    assert "+  pin: '********'" in full and not any(value in full for value in ("1111", "MTExMQ"))
    assert not namespace.list("probes")
    namespace.rolecall("converge", "-f", file, **options)
    before = resource_versions(namespace)
    assert "Nothing would change" in namespace.rolecall("plan", "-f", file, **options).stdout

    file.write_text(json.dumps(probe(size=2)))
    shown = namespace.rolecall("plan", "-f", file, **options).stdout
    lines = {" ".join(line.split()) for line in shown.splitlines()}
    assert {"- size: '1'", "+ size: '2'", "- extra: 'yes'", "+ pin: '******** (changed)'"} <= lines
    assert "Objects: 0 to create, 3 to change, 0 to delete." in lines and "--diff" not in shown
    assert not any(value in shown for value in ("1111", "2222", "MTExMQ", "MjIyMg"))

    project.tasks(role + "- kubernetes.core.k8s: {state: absent, kind: Secret, name: pin, namespace: '{{ ns }}'}")
    (plan,) = namespace.ask("plan", "probe/one", **options)["plans"]
    assert [(each["action"], each["object"]) for each in plan["objects"]] == [
        ("delete", f"Secret {namespace.name}/pin")
    ]

    project.tasks("- debug: {msg: '{{ no_such_thing }}'}")
    result = namespace.rolecall("plan", "probe/one", check=False, **options)
    assert result.returncode == 1 and "roles/probe/tasks/main.yml:1" in result.stdout
    assert resource_versions(namespace) == before


def test_tasks_that_ignore_check_mode_still_change_nothing(namespace, project):
    namespace.apply(probe(), config_map("kept", a="1"))
    namespace.kubectl("wait", "--for=create", "serviceaccount/default")
    namespace.kubectl("run", "web", "--image=nginx:1.30.0")
    namespace.kubectl("wait", "--for=condition=Ready", "pod/web", "--timeout=120s")
    project.tasks("""
        - name: Touch a file
          command: touch {{ lookup('env', 'PWD') }}/touched
        - check_mode: false
          block:
            - command: kubectl -n {{ ns }} create configmap new
            - command: kubectl -n {{ ns }} patch configmap kept -p '{"data":{"a":"2"}}'
            - command: kubectl -n {{ ns }} delete configmap kept --wait=false
            - kubernetes.core.k8s: {state: absent, kind: Pod, name: web, namespace: "{{ ns }}", delete_options: {gracePeriodSeconds: 0}}
            - rolecall.ops.evict_pod: {namespace: "{{ ns }}", name: web, uid: "{{ lookup('kubernetes.core.k8s', kind='Pod', namespace=ns, resource_name='web').metadata.uid }}"}
            - rolecall.ops.event: {reason: Said, message: Something}
            - kubernetes.core.k8s_exec: {namespace: "{{ ns }}", pod: web, command: touch /tmp/touched}
    """)
    before = resource_versions(namespace)
    file = project.write("one.yaml", json.dumps(probe() | {"metadata": {"name": "one", "lables": {"a": "b"}}}))
    assert namespace.rolecall("plan", "-f", file, check=False).stderr == 'Error: unknown field "metadata.lables"\n'
    result = namespace.rolecall("plan", "probe/one", "-o", "json", cwd=project.folder, check=False)
    (plan,) = json.loads(result.stdout)["plans"]
    assert (result.returncode, plan["result"]) == (3, "incomplete"), plan
    assert [each["action"] for each in plan["objects"]] == ["create", "change", "delete", "delete"]
    assert "'Touch a file'" in plan["unforeseen"][0] and "exec on pods/web" in plan["unforeseen"][1]
    assert resource_versions(namespace) == before and not namespace.events("probe/one")
    assert namespace.kubectl("exec", "web", "--", "ls", "/tmp").stdout == ""


def test_debug_tasks_are_shown_without_the_values_of_secrets(namespace, project):
    namespace.kubectl("create", "secret", "generic", "login", "--from-literal=password=correct-horse")
    read = "query('kubernetes.core.k8s', kind='Secret', namespace=cr.metadata.namespace, resource_name='login')"
    project.tasks(
        "- debug: {var: cr.spec}\n"
        f"- debug:\n    msg: It is {{{{ {read}[0].data.password | b64decode }}}}\n"
        "- {debug: {msg: private}, no_log: true}\n"
    )
    file = project.write("one.yaml", json.dumps(probe(size=7)))
    shown = namespace.rolecall("plan", "-f", file, cwd=project.folder).stdout
    assert "    cr.spec:\n      size: 7" in shown and "It is ********" in shown
    assert "correct-horse" not in shown and "private" not in shown

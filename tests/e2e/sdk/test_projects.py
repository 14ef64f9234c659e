"""Behaviour that public Operator SDK projects rely on, each case reduced to a few tasks. All share one operator."""

import socket

import pytest

from tests.support.certificates import secret
from tests.support.cluster import condition
from tests.support.project import Project, config_map, probe
from tests.support.waiting import eventually

THIS_PROBE = "api_version: test.rolecall.dev/v1, kind: Probe, name: '{{ me }}', namespace: '{{ ns }}'"
DEFAULTS = """
    ns: "{{ ansible_operator_meta.namespace }}"
    me: "{{ ansible_operator_meta.name }}"
    whole: "{{ _test_rolecall_dev_probe }}"
"""
# The tasks for each resource, by its name.
TASKS = {
    "disown": """
        - k8s: {definition: {apiVersion: v1, kind: Secret, metadata: {name: lent, namespace: "{{ ns }}", ownerReferences: null}}}
        - k8s: {force: true, definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: lent, namespace: "{{ ns }}"}}}
    """,
    "generation": f"""
        - when: whole.status.observedGeneration | default(0) | int != whole.metadata.generation
          block:
            - assert: {{that: "query('k8s', kind='ConfigMap', namespace=ns, resource_name='go-on') | length > 0"}}
            - k8s_status: {{{THIS_PROBE}, status: {{done: true, observedGeneration: "{{{{ whole.metadata.generation }}}}"}}}}
    """,
    "password": f"""
        - set_fact: {{word: "{{{{ lookup('k8s', kind='Secret', namespace=ns, resource_name='admin').data.word | b64decode }}}}"}}
        - k8s_status: {{{THIS_PROBE}, status: {{adminPassword: "{{{{ word }}}}", other: "{{{{ word }}}}"}}}}
    """,
    "read-back": f"""
        - set_fact: {{word: "{{{{ lookup('k8s', kind='Secret', namespace=ns, resource_name='admin').data.word | b64decode }}}}"}}
        - k8s_status: {{{THIS_PROBE}, status: {{token: "{{{{ whole['status']['token'] | default(word) }}}}"}}}}
    """,
    "by-alias": f"""
        - set_fact: {{word: "{{{{ lookup('k8s', kind='Secret', namespace=ns, resource_name='admin').data.word | b64decode }}}}"}}
        - set_fact: {{known: "{{{{ whole.status | default({{}}) }}}}"}}
        - k8s: {{definition: {{apiVersion: v1, kind: Secret, metadata: {{name: login, namespace: "{{{{ ns }}}}"}}, data: {{word: "{{{{ known.login | default(word) | b64encode }}}}"}}}}}}
        - k8s_status: {{{THIS_PROBE}, status: {{login: "{{{{ word }}}}"}}}}
    """,
    "in-pod": f"""
        - set_fact: {{word: "{{{{ lookup('k8s', kind='Secret', namespace=ns, resource_name='admin').data.word | b64decode }}}}"}}
        - set_fact: {{known: "{{{{ whole.status | default({{}}) }}}}"}}
        - kubernetes.core.k8s_exec: {{namespace: "{{{{ ns }}}}", pod: server, command: "touch /{{{{ known.login | default('first') }}}}.login"}}
        - k8s_status: {{{THIS_PROBE}, status: {{login: "{{{{ word }}}}"}}}}
    """,
    "web-proxy": f"""
        - environment: {{HTTPS_PROXY: "{{{{ web_proxy }}}}"}}
          block:
            - k8s_info: {{{THIS_PROBE}}}
            - k8s_status: {{{THIS_PROBE}, status: {{done: true}}}}
            - command: kubectl get probes -n {{{{ ns }}}}
    """,
    "reported": """
        - set_fact: {word: "{{ lookup('k8s', kind='Secret', namespace=ns, resource_name='admin').data.word | b64decode }}"}
        - rolecall.ops.report: {status: {adminPassword: "{{ word }}", other: "{{ word }}"}}
    """,
    "ready": f"""
        - k8s_status:
            {{{THIS_PROBE}, replace: true, status: {{conditions: ["{{{{ _test_rolecall_dev_probe_spec.said }}}}"], members: [{{name: a, address: null}}]}}}}
    """,
}


def write_project(folder):
    project = Project(folder)
    project.write("roles/probe/meta/main.yml", "collections: [operator_sdk.util, kubernetes.core]")
    project.write("roles/probe/defaults/main.yml", DEFAULTS)
    project.tasks("- include_tasks: '{{ me }}.yml'")
    for name, tasks in TASKS.items():
        project.write(f"roles/probe/tasks/{name}.yml", tasks)
    project.watch(profile="sdk", unmaskedStatus=["adminPassword"])
    return project


@pytest.fixture(scope="module")
def operator(probe_crd, start_module_operator, tmp_path_factory):
    project = write_project(tmp_path_factory.mktemp("project"))
    return start_module_operator(project=project.folder, environment={"ANSIBLE_GATHERING": "explicit"})


@pytest.fixture
def here(operator, module_namespace):
    return module_namespace


def wait_for_success(namespace, name):
    def check():
        found = namespace.get(f"probe/{name}")
        assert "True" in (condition(found, each).get("status") for each in ("Successful", "Failure"))
        return found

    found = eventually(check)
    assert condition(found, "Failure")["status"] == "False", condition(found, "Failure")["message"]
    return found


def test_a_role_may_remove_another_controllers_owner_reference(here):
    here.apply(config_map("lender"))
    uid = here.get("configmap/lender")["metadata"]["uid"]
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "lender", "uid": uid, "controller": True}
    for each in (secret("lent", key="value"), config_map("lent", key="value")):
        each["metadata"]["ownerReferences"] = [owner]
        here.apply(each)
    here.apply(probe("disown"))
    wait_for_success(here, "disown")
    assert not any("ownerReferences" in here.get(name)["metadata"] for name in ("secret/lent", "configmap/lent"))


def test_a_failed_run_does_not_set_observed_generation_for_a_role_that_reads_it(here):
    here.apply(probe("generation"))
    eventually(lambda: condition(here.get("probe/generation"), "Failure").get("status") == "True")
    here.apply(config_map("go-on"))
    eventually(lambda: condition(here.get("probe/generation"), "Successful").get("status") == "True")
    status = here.get("probe/generation")["status"]
    assert (status.get("done"), int(status["observedGeneration"])) == (True, 1)


def test_a_roles_status_stays_as_it_wrote_it_and_conditions_come_in_the_same_order(here):
    said = {"type": "Ready", "status": "False", "reason": "Progressing", "message": "One member is starting"}
    here.apply(probe("ready", said=said))
    found = wait_for_success(here, "ready")
    assert said.items() <= condition(found, "Ready").items()
    assert found["status"]["members"] == [{"name": "a", "address": None}]
    types = [each["type"] for each in found["status"]["conditions"]]
    assert (types[:3], types[-1]) == (["Ready", "Running", "Successful"], "Failure")


def test_a_password_in_status_is_masked_unless_in_unmasked_status(here, operator):
    here.apply(secret("admin", word="read-back-later"), probe("password"))
    status = wait_for_success(here, "password")["status"]
    assert (status["adminPassword"], status["other"]) == ("read-back-later", "********")
    assert "`unmaskedStatus: [other]`" in operator.log and "read-back-later" not in operator.log


def test_a_run_fails_rather_than_mask_a_status_field_that_the_role_reads(here):
    here.apply(secret("admin", word="read-back-later"), probe("read-back"))
    eventually(lambda: condition(here.get("probe/read-back"), "Failure").get("status") == "True")
    found = here.get("probe/read-back")
    assert "add `unmaskedStatus: [token]` to the watch" in condition(found, "Failure")["message"]
    assert "token" not in found["status"] and "read-back-later" not in str(found)
    here.kubectl("delete", "probe/read-back")


def test_a_mask_that_a_role_reads_back_under_another_name_is_written_nowhere(here):
    here.apply(secret("admin", word="read-back-later"), probe("by-alias"))
    assert wait_for_success(here, "by-alias")["status"]["login"] == "********"
    here.apply(probe("by-alias", again=True))
    eventually(lambda: condition(here.get("probe/by-alias"), "Failure").get("status") == "True")
    assert "add `unmaskedStatus: [login]`" in condition(here.get("probe/by-alias"), "Failure")["message"]
    assert here.get("secret/login")["data"] == here.get("secret/admin")["data"]
    here.kubectl("delete", "probe/by-alias")


def test_a_mask_that_a_role_reads_back_reaches_no_command_in_a_pod(here):
    here.kubectl("wait", "--for=create", "serviceaccount/default")
    here.kubectl("run", "server", "--image=busybox:1.37.0", "--", "sleep", "900")
    here.kubectl("wait", "--for=condition=Ready", "pod/server", "--timeout=120s")
    here.apply(secret("admin", word="read-back-later"), probe("in-pod"))
    assert wait_for_success(here, "in-pod")["status"]["login"] == "********"
    here.apply(probe("in-pod", again=True))
    eventually(lambda: condition(here.get("probe/in-pod"), "Failure").get("status") == "True")
    assert "add `unmaskedStatus: [login]`" in condition(here.get("probe/in-pod"), "Failure")["message"]
    assert here.kubectl("exec", "server", "--", "sh", "-c", "echo /*.login").stdout.split() == ["/first.login"]
    here.kubectl("delete", "probe/in-pod")


def test_unmasked_status_also_applies_to_the_report_action(here):
    here.apply(secret("admin", word="read-back-later"), probe("reported"))
    status = wait_for_success(here, "reported")["status"]
    assert (status["adminPassword"], status["other"]) == ("read-back-later", "********")


def test_api_calls_bypass_a_tasks_https_proxy(here):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        here.apply(probe("web-proxy", webProxy=f"http://127.0.0.1:{refusing.getsockname()[1]}"))
        assert wait_for_success(here, "web-proxy")["status"]["done"]

"""Tests Operator SDK's contract against our `ansible-operator` command, with a scaffolded Deployment's flags."""

import json
import sys
from pathlib import Path

import pytest
import yaml

from rolecall.config import ansible_core
from tests.support import metrics
from tests.support.certificates import secret
from tests.support.cluster import condition
from tests.support.project import CRD, Project, config_map, probe
from tests.support.waiting import eventually

PROGRAM = (sys.executable, "-m", "rolecall.cli.ansible_operator")
ANNOTATION_PREFIX = "ansible.sdk.operatorframework.io/"
THIS_PROBE = (
    "api_version: test.rolecall.dev/v1, kind: Probe, name: '{{ ansible_operator_meta.name }}', namespace: '{{ ns }}'"
)
STRICT = {
    "type": "object",
    "properties": {
        "type": {"type": "string", "enum": ["Running", "Successful", "Failure"]},
        "status": {"type": "string"},
    },
}
STRICT_CRD = json.loads(json.dumps(CRD).replace("probe", "strict").replace("Probe", "Strict"))
STRICT_CRD["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"] = {
    "type": "object",
    "properties": {"conditions": {"type": "array", "items": STRICT}},
}


class Sdk:
    """One operator for all tests. Each resource runs the tasks file that has its name."""

    def __init__(self, namespace, project, start):
        self.namespace, self.project, self.address = namespace, project, metrics.free_address()
        flags = ["--leader-elect", "--leader-election-id=conformance", f"--leader-election-namespace={namespace.name}"]
        flags += ["--metrics-secure", "--metrics-require-rbac", "--enable-http2=false", "--zap-log-level=info"]
        flags += [f"--metrics-addr={self.address}", "--reconcile-period=0s", "--max-concurrent-reconciles", "1"]
        flags += ["--ansible-args='-e from_flag=given'", "--watches-file=./watches.yaml"]
        environment = {
            "ANSIBLE_GATHERING": "explicit",
            "RELATED_IMAGE_A": "related",
            "ANSIBLE_VERBOSITY_PROBE_TEST_ROLECALL_DEV": "1",
        }
        self.operator = start(*flags, project=project.folder, program=PROGRAM, environment=environment)

    def start(self, name, tasks, annotations=None, **spec):
        self.project.write(f"elsewhere/probe/tasks/{name}.yml", tasks)
        resource = probe(name, **spec)
        resource["metadata"]["annotations"] = annotations or {}
        self.namespace.apply(resource)
        return f"probe/{name}"

    def wait_for_outcome(self, resource, outcome="Successful"):
        def check():
            found = self.namespace.get(resource)
            assert condition(found, outcome).get("status") == "True", found.get("status")
            return found

        return eventually(check)

    def run(self, *arguments, **options):
        return self.wait_for_outcome(self.start(*arguments, **options))

    def lines(self, name):
        return [entry for entry in map(json.loads, self.operator.log.splitlines()) if entry.get("name") == name]

    def artifacts(self, name):
        return (
            self.operator.temporary
            / f"ansible-operator/runner/test.rolecall.dev/v1/Probe/{self.namespace.name}/{name}/artifacts"
        )


@pytest.fixture(scope="module")
def sdk(module_namespace, start_module_operator, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("sdk"))
    project.write("deploy/crds/strict.yaml", yaml.safe_dump(STRICT_CRD))
    module_namespace.cluster.rolecall("install", cwd=project.folder)
    project.write("elsewhere/probe/meta/main.yml", "collections: [operator_sdk.util, kubernetes.core]")
    project.write("elsewhere/probe/defaults/main.yml", 'ns: "{{ ansible_operator_meta.namespace }}"')
    project.write("elsewhere/probe/tasks/main.yml", "- include_tasks: '{{ ansible_operator_meta.name }}.yml'")
    project.write("ansible.cfg", "[defaults]\njinja2_native = true")
    project.write("elsewhere/sibling/tasks/main.yml", "- set_fact: {sibling: found}")
    project.write(
        "mirror.yml",
        """
        - hosts: localhost
          tasks:
            - kubernetes.core.k8s:
                definition: {apiVersion: v1, kind: ConfigMap, metadata: "{{ ansible_operator_meta }}", data: {size: "{{ __secret.data | length | string }}"}}
            - debug: {msg: "It holds {{ __secret.data.a | b64decode }}"}
        """,
    )
    ours = {"group": "test.rolecall.dev", "version": "v1", "role": "elsewhere/probe"}
    secrets = {"version": "v1", "group": "", "kind": "Secret", "playbook": "mirror.yml", "manageStatus": False}
    watches = [
        ours | {"kind": "Probe", "finalizer": {"name": "test.rolecall.dev/end", "vars": {"ending": True}}},
        ours | {"kind": "Strict"},
        secrets | {"selector": {"matchLabels": {"mirror": "yes"}}},
    ]
    project.write("watches.yaml", yaml.safe_dump(watches))
    sdk = Sdk(module_namespace, project, start_module_operator)
    yield sdk
    for each in module_namespace.list("probes"):
        module_namespace.patch(f"probe/{each['metadata']['name']}", {"metadata": {"finalizers": None}})
    assert "left to stock" not in sdk.operator.log


def test_a_role_gets_the_flags_the_environment_its_siblings_and_its_own_cr(sdk):
    tasks = f"""
        - include_role: {{name: sibling}}
        - set_fact: {{ours: "{{{{ cr.kind }}}}"}}
        - set_fact: {{cr: its own}}
        - k8s_status:
            {THIS_PROBE.replace(", ", chr(10) + " " * 12)}
            status:
              seen: "{{{{ [sibling, from_flag, ours, cr, lookup('env', 'RELATED_IMAGE_A'), ansible_verbosity, 'distribution' in ansible_facts] }}}}"
              queried: "{{{{ my_items | community.general.json_query('[].inner_key') }}}}"
              during: "{{{{ _test_rolecall_dev_probe.status.conditions[0].reason }}}}"
    """
    status = sdk.run("variables", tasks, myItems=[{"innerKey": 1}])["status"]
    assert status["seen"] == ["found", "given", "Probe", "its own", "related", 1, False]
    assert (status["queried"], status["during"]) == ([1], "Running")


def test_k8s_status_merges_and_a_roles_own_ready_condition_is_left_alone(sdk):
    ready = "conditions: [{type: Ready, status: false, reason: Warming}]"
    tasks = f"""
        - operator_sdk.util.k8s_status: {{{THIS_PROBE}, {ready}, status: {{nested: {{a: 1}}, list: [1, 2]}}}}
        - k8s_status: {{{THIS_PROBE}, {ready}, status: {{list: [1]}}}}
          register: again
        - k8s_status: {{{THIS_PROBE}, replace_lists: true, status: {{nested: {{b: 2}}, list: [1], again: "{{{{ again.changed }}}}"}}}}
    """
    resource = sdk.run("status", tasks)
    assert [resource["status"][name] for name in ("nested", "list", "again")] == [{"a": 1, "b": 2}, [1], False]
    assert condition(resource, "Ready") == {"type": "Ready", "status": "False", "reason": "Warming"}


def test_a_roles_status_write_succeeds_despite_a_concurrent_write_by_the_operator(sdk, tmp_path):
    """One run reads another resource, whose own run then ends. The kinds have a worker each."""
    strict = {"apiVersion": "test.rolecall.dev/v1", "kind": "Strict", "metadata": {"name": "writer"}}
    other = sdk.start("written", f"- wait_for: {{path: {tmp_path}/read, sleep: 0}}")
    tasks = f"""
        - set_fact: {{old: "{{{{ lookup('k8s', api_version='test.rolecall.dev/v1', kind='Probe', namespace=ns, resource_name='written') }}}}"}}
        - file: {{path: {tmp_path}/read, state: touch}}
        - command: kubectl -n {{{{ ns }}}} wait --for=condition=Successful {other}
        - command: {{argv: [kubectl, -n, "{{{{ ns }}}}", patch, {other}, --subresource=status, --type=merge, -p, "{{{{ patch | to_json }}}}"]}}
          vars:
            patch: {{metadata: {{resourceVersion: "{{{{ old.metadata.resourceVersion }}}}"}}, status: {{conditions: "{{{{ old.status.conditions + [{{'type': 'Seen', 'status': 'True'}}] }}}}"}}}}
    """
    sdk.project.write("elsewhere/probe/tasks/writer.yml", tasks.replace("'k8s'", "'kubernetes.core.k8s'"))
    eventually(lambda: condition(sdk.namespace.get(other), "Running"))
    sdk.namespace.apply(strict)
    conditions = sdk.wait_for_outcome("strict/writer")["status"]["conditions"]
    assert {each["type"] for each in conditions} == {"Running", "Successful", "Failure"}  # all that its CRD allows
    assert not any("Failed" in line["msg"] for line in sdk.lines("writer"))
    assert [condition(sdk.namespace.get(other), name)["status"] for name in ("Seen", "Successful")] == ["True"] * 2


def test_a_role_runs_in_its_runner_folder_which_is_deleted_with_the_resource(sdk):
    sdk.project.write("elsewhere/probe/templates/out.j2", json.dumps(config_map("out", workers="{{ size + 1 }}")))
    tasks = """
        - k8s: {namespace: "{{ ns }}", template: out.j2}
        - copy: {dest: kept, content: "{{ inventory_file }}"}
    """
    sdk.run("folder", tasks, size=3)
    folder = Path("/tmp/ansible-operator/runner/test.rolecall.dev/v1/Probe", sdk.namespace.name, "folder")
    assert sdk.namespace.get("configmap/out")["data"] == {"workers": "4"}
    assert (folder / "project/kept").read_text() == str(folder / "inventory/hosts")
    sdk.namespace.kubectl("delete", "probe/folder")
    eventually(lambda: not folder.exists())


def test_the_projects_ansible_cfg_is_not_read(sdk):
    tasks = f"- k8s_status: {{{THIS_PROBE}, status: {{sum: '{{{{ 1 + 1 }}}}'}}}}"
    assert sdk.run("config", tasks)["status"]["sum"] == "2"
    assert "ansible.cfg is not read" in sdk.operator.log


def test_one_operator_serves_both_cores(namespace, project, start_operator):
    project.tasks("""
        - kubernetes.core.k8s:
            namespace: "{{ ns }}"
            definition: {kind: ConfigMap, metadata: {name: "{{ cr.kind | lower }}"}, data: {core: "{{ ansible_version.full }}"}}
    """)
    probes = {"group": "test.rolecall.dev", "version": "v1", "kind": "Probe", "role": "probe"}
    accounts = {"version": "v1", "kind": "ServiceAccount", "role": "probe", "manageStatus": False}
    project.write("watches.yaml", yaml.safe_dump([probes, accounts | {"ansibleCore": "current"}]))
    operator = start_operator(project=project.folder)
    namespace.apply(probe())
    for name, core in (("probe", ansible_core.sdk()), ("serviceaccount", ansible_core.current())):
        assert eventually(lambda name=name: namespace.get(f"configmap/{name}"))["data"] == {"core": core.version}
    assert "left to stock" not in operator.log


def test_k8s_event_counts_repeats(sdk):
    subject = "{apiVersion: test.rolecall.dev/v1, kind: Probe, name: event, namespace: '{{ ns }}'}"
    tasks = f"""
        - k8s_event: {{name: mine, namespace: "{{{{ ns }}}}", reason: Seen, message: Hello, type: Normal, involvedObject: {subject}}}
          loop: [1, 2]
    """
    sdk.run("event", tasks)
    assert [each["count"] >= 2 for each in sdk.namespace.events("probe/event") if each["reason"] == "Seen"] == [True]


def test_requeue_after_ends_the_run_and_keeps_a_finalizer(sdk):
    tasks = """
        - requeue_after: {time: 1h}
          when: false
        - operator_sdk.util.requeue_after: {time: 1s}
          when: not query('kubernetes.core.k8s', kind='ConfigMap', namespace=ns, resource_name='end' if ending is defined else 'go')
        - k8s: {definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: after, namespace: "{{ ns }}"}}}
    """
    resource = sdk.start("requeue", tasks)

    def requeues():
        return sum("Requeued" in line["msg"] for line in sdk.lines("requeue"))

    eventually(lambda: requeues() >= 2)
    assert condition(sdk.namespace.get(resource), "Running")["reason"] == "Running"
    assert not sdk.namespace.get("configmap/after")
    sdk.namespace.apply(config_map("go"))
    sdk.wait_for_outcome(resource)
    before = requeues()
    sdk.namespace.kubectl("delete", resource, "--wait=false")
    eventually(lambda: requeues() >= before + 2)
    sdk.namespace.apply(config_map("end"))
    eventually(lambda: not sdk.namespace.get(resource) and not sdk.artifacts("requeue").exists())


def test_metrics_need_a_token_and_have_the_names_that_dashboards_read(sdk):
    tasks = """
        - osdk_metric: {name: things, description: Things, counter: {add: 2}}
        - osdk_metric: {name: level, description: A level, gauge: {set: "{{ item }}"}}
          loop: [5, 0]
        - osdk_metric: {name: sizes, description: Sizes, histogram: {observe: 3}}
        - osdk_metric: {name: things, description: Things, gauge: {}}
          register: refused
          failed_when: refused.status_code != 400
    """
    sdk.run("metrics", tasks)
    namespace, url = sdk.namespace, f"https://{sdk.address}/metrics"
    token = {"Authorization": "Bearer " + namespace.kubectl("create", "token", "default").stdout}
    assert (metrics.fetch(url)[0], metrics.fetch(url, **token)[0]) == (401, 403)
    account = f"--serviceaccount={namespace.name}:default"
    namespace.kubectl("create", "clusterrolebinding", namespace.name, "--clusterrole=system:monitoring", account)
    text = eventually(lambda: (answer := metrics.fetch(url, **token))[0] == 200 and answer[1])
    assert [metrics.value(text, name) for name in ("things", "level", "sizes_sum")] == [2, 0, 3]
    assert metrics.value(
        text, "ansible_operator_reconcile_result", GVK="test.rolecall.dev/v1, Kind=Probe", result="succeeded"
    )
    assert metrics.value(text, "controller_runtime_reconcile_total", controller="probe-v1-controller", result="success")
    assert metrics.value(text, "controller_runtime_max_concurrent_reconciles", controller="secret-v1-controller") == 1
    assert metrics.value(text, "leader_election_master_status", name="conformance") == 1
    assert metrics.value(text, "rolecall_resource_ready", resource_name="metrics") == 1
    assert metrics.value(text, "rolecall_task_duration_seconds_count", task="elsewhere/probe/tasks/metrics.yml:1") == 1


def test_a_metric_reaches_its_own_operator_while_another_has_the_port(sdk, namespace, operate):
    address, tasks = (
        metrics.free_address(),
        "- operator_sdk.util.osdk_metric: {name: own, description: Own, gauge: {set: 7}}",
    )
    operate(tasks, f"--metrics-bind-address={address}", profile="sdk")
    namespace.apply(probe())
    namespace.wait_for("probe/one")
    assert metrics.value(metrics.fetch(f"http://{address}/metrics")[1], "own") == 7


def test_the_annotations_set_the_period_the_verbosity_and_the_kept_output(sdk):
    annotations = {
        f"{ANNOTATION_PREFIX}reconcile-period": "300ms",
        f"{ANNOTATION_PREFIX}verbosity": "3",
        f"{ANNOTATION_PREFIX}max-runner-artifacts": "2",
    }
    resource = sdk.start("noted", "- debug: {msg: only when verbose, verbosity: 3}", annotations)
    eventually(lambda: len({line["run"] for line in sdk.lines("noted") if "only when verbose" in line["msg"]}) > 3)
    sdk.namespace.kubectl("annotate", "--overwrite", resource, f"{ANNOTATION_PREFIX}reconcile-period=soon")
    assert (
        "Unable to parse reconcile period" in condition(sdk.wait_for_outcome(resource, "Failure"), "Failure")["message"]
    )
    assert len(list(sdk.artifacts("noted").iterdir())) == 3
    assert "only when verbose" in (sdk.artifacts("noted") / "latest/stdout").read_text()
    sdk.namespace.kubectl("delete", resource, "--timeout=60s")


def test_a_core_kind_is_watched_and_a_secrets_values_are_not_shown(sdk):
    sdk.namespace.apply(secret("mirrored", a="not-for-the-log"))
    sdk.namespace.kubectl("label", "secret/mirrored", "mirror=yes")
    assert (
        eventually(lambda: sdk.namespace.get("configmap/mirrored"))["metadata"]["ownerReferences"][0]["kind"]
        == "Secret"
    )
    sdk.namespace.patch("secret/mirrored", {"stringData": {"b": "more"}})
    eventually(lambda: sdk.namespace.get("configmap/mirrored")["data"] == {"size": "2"})
    assert "It holds ********" in sdk.operator.log and "not-for-the-log" not in sdk.operator.log


def test_owner_reference_injection_can_be_turned_off(namespace, operate):
    tasks = "- kubernetes.core.k8s: {definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: free, namespace: '{{ ns }}'}}}"
    operate(tasks, "--inject-owner-ref=false", profile="sdk")
    namespace.apply(probe())
    namespace.wait_for("probe/one")
    assert "ownerReferences" not in namespace.get("configmap/free")["metadata"]


def test_a_projects_own_copy_of_the_collection_comes_first(namespace, operate, project):
    module = "from ansible.module_utils.basic import AnsibleModule\nAnsibleModule({}).exit_json(whose='theirs')"
    project.write("installed/ansible_collections/operator_sdk/util/plugins/modules/k8s_event.py", module)
    tasks = """
        - {operator_sdk.util.k8s_event: {}, register: called}
        - rolecall.ops.report: {status: {whose: "{{ called.whose }}"}}
    """
    operate(tasks, f"--ansible-collections-path={project.folder}/installed", profile="sdk")
    namespace.apply(probe())
    assert namespace.wait_for("probe/one")["status"]["whose"] == "theirs"

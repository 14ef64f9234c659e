"""Owners and dependents, which the API proxy learns from what a run does."""

import json

import pytest

from tests.support.project import CRD, config_map, probe
from tests.support.waiting import eventually

WRITES = """
    - kubernetes.core.k8s:
        namespace: "{{ ns }}"
        definition: {kind: ConfigMap, metadata: {name: posted}, data: {a: "1"}}
    - kubernetes.core.k8s:
        namespace: "{{ ns }}"
        apply: true
        server_side_apply: {field_manager: test}
        definition:
          - {kind: ConfigMap, metadata: {name: applied}, data: {a: "1"}}
          - {kind: ConfigMap, metadata: {name: kept, annotations: {rolecall.dev/retain: "true"}}}
          - {kind: ConfigMap, metadata: {name: theirs}, data: {added: "1"}}
    - ansible.builtin.shell: kubectl -n {{ ns }} get configmap by-kubectl || kubectl -n {{ ns }} apply -f -
      args:
        stdin: '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "by-kubectl"}}'
    - ansible.builtin.shell: kubectl -n {{ ns }} get configmap as-protobuf || kubectl -n {{ ns }} create configmap as-protobuf
"""


def owned(namespace):
    return {
        entry["metadata"]["name"] for entry in namespace.list("configmaps") if entry["metadata"].get("ownerReferences")
    }


@pytest.mark.parametrize(
    ("profile", "children"), [("native", {"posted", "applied", "by-kubectl"}), ("sdk", {"posted", "by-kubectl"})]
)
def test_what_a_run_creates_is_owned_repaired_and_collected(namespace, operate, profile, children):
    children |= {"as-protobuf"}
    namespace.apply(config_map("theirs"))
    operator = operate(WRITES, profile=profile)
    namespace.apply(probe())
    namespace.wait_for("probe/one")
    assert owned(namespace) == children

    namespace.patch("configmap/posted", {"data": {"a": "edited"}})
    eventually(lambda: namespace.get("configmap/posted")["data"]["a"] == "1")
    eventually(lambda: len(operator.finished("one")) >= 2 and operator.is_idle("one"))
    assert operator.started("one")[:2] == ["its arrival", "ConfigMap posted changed"]
    assert owned(namespace) == children

    namespace.kubectl("delete", "probe/one")
    eventually(lambda: not owned(namespace))
    assert namespace.get("configmap/kept") and namespace.get("configmap/theirs")


def test_what_a_run_read_queues_it_and_nothing_else_does(namespace, operate):
    operator = operate("""
        - kubernetes.core.k8s_info: {kind: ConfigMap, namespace: "{{ ns }}", name: named}
          register: named
        - kubernetes.core.k8s_info: {kind: ConfigMap, namespace: "{{ ns }}", label_selectors: [team=blue]}
          register: listed
        - rolecall.ops.report:
            status: {found: "{{ (named.resources + listed.resources) | map(attribute='metadata.name') }}"}
    """)

    def settles_on(names):
        eventually(lambda: namespace.get("probe/one")["status"].get("found") == names)

    namespace.apply(probe())
    settles_on([])
    namespace.apply(config_map("unrelated"), config_map("labelled"))
    namespace.apply(config_map("named"))
    settles_on(["named"])
    namespace.kubectl("label", "configmap/labelled", "team=blue")
    settles_on(["named", "labelled"])
    namespace.kubectl("label", "configmap/labelled", "team-")
    settles_on(["named"])
    assert operator.started("one") == ["its arrival", "ConfigMap named created", *["ConfigMap labelled changed"] * 2]


def test_a_change_just_after_the_read_is_not_lost_and_own_writes_cause_no_run(namespace, operate, tmp_path):
    gate, entered = tmp_path / "gate", tmp_path / "entered"
    namespace.apply(config_map("input", value="old"))
    operator = operate(f"""
        - ansible.builtin.set_fact:
            value: "{{{{ query('kubernetes.core.k8s', kind='ConfigMap', namespace=ns, resource_name='input')[0].data.value }}}}"
        - ansible.builtin.shell: touch {entered}; until [ -e {gate} ]; do sleep .1; done
        - kubernetes.core.k8s:
            namespace: "{{{{ ns }}}}"
            definition: {{kind: ConfigMap, metadata: {{name: output}}, data: {{value: "{{{{ value }}}} {{{{ now() }}}}"}}}}
    """)
    namespace.apply(probe())
    eventually(entered.exists)
    namespace.apply(config_map("input", value="new"))
    gate.touch()
    eventually(lambda: (namespace.get("configmap/output") or {}).get("data", {}).get("value", "").startswith("new"))
    operator.run_once_more("probe/one")
    assert operator.started("one") == [
        "its arrival",
        "ConfigMap input changed",
        "the annotation rolecall.dev/reconcile",
    ]


def test_a_child_that_cannot_have_a_reference_is_annotated(namespace, operate):
    name = f"{namespace.name}-role"
    operate(f"- kubernetes.core.k8s: {{api_version: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: {name}}}")
    namespace.apply(probe())
    namespace.wait_for("probe/one")
    metadata = namespace.get(f"clusterrole/{name}")["metadata"]
    assert metadata["annotations"]["operator-sdk/primary-resource"] == f"{namespace.name}/one"
    assert "ownerReferences" not in metadata

    namespace.kubectl("delete", "clusterrole", name)
    eventually(lambda: namespace.get(f"clusterrole/{name}"))
    namespace.kubectl("delete", "probe/one")
    namespace.kubectl("delete", "clusterrole", name)


def test_exec_passes_through_and_the_token_ends_with_the_run(namespace, operate, tmp_path):
    namespace.kubectl("run", "target", "--image=nginx:1.30.0")
    namespace.kubectl("wait", "--for=condition=Ready", "pod/target", "--timeout=120s")
    operate(f"""
        - kubernetes.core.k8s_exec: {{namespace: "{{{{ ns }}}}", pod: target, command: echo module}}
          register: module
        - ansible.builtin.shell: |
            cp $KUBECONFIG {tmp_path}/kubeconfig
            echo websocket | kubectl -n {{{{ ns }}}} exec -i target -- cat
            KUBECTL_REMOTE_COMMAND_WEBSOCKETS=false kubectl -n {{{{ ns }}}} exec target -- echo spdy
          register: shell
        - rolecall.ops.report: {{status: {{said: "{{{{ module.stdout_lines + shell.stdout_lines }}}}"}}}}
    """)
    namespace.apply(probe())
    assert namespace.wait_for("probe/one")["status"]["said"] == ["module", "websocket", "spdy"]
    late = namespace.kubectl("--kubeconfig", tmp_path / "kubeconfig", "get", "--raw", "/api/v1/pods", check=False)
    assert "belongs to no run" in late.stderr


def test_a_body_without_a_content_type_is_still_taken_for_json(namespace, operate):
    operate("""
    - ansible.builtin.command:
        argv:
          - "{{ ansible_playbook_python }}"
          - -c
          - |
            from kubernetes import client, config
            config.load_kube_config()
            client.CoreV1Api().create_namespaced_config_map("{{ ns }}", {"metadata": {"generateName": "typed-"}})
    """)
    namespace.apply(probe())
    namespace.wait_for("probe/one")
    assert any(name.startswith("typed-") for name in owned(namespace))


@pytest.mark.parametrize("profile", ["native", "sdk"])
def test_each_run_sees_whether_a_kind_is_installed(cluster, namespace, operate, profile):
    group = f"{namespace.name}.example.com"
    operate(
        f"""
        - kubernetes.core.k8s_info: {{api_version: {group}/v1, kind: Probe, namespace: "{{{{ ns }}}}"}}
          register: found
        - kubernetes.core.k8s:
            namespace: "{{{{ ns }}}}"
            definition: {{kind: ConfigMap, metadata: {{name: "found-{{{{ found.api_found | lower }}}}-{{{{ cr.spec.n }}}}"}}}}
        """,
        profile=profile,
    )
    namespace.apply(probe(n=1))
    namespace.kubectl("wait", "--for=create", "configmap/found-false-1", "--timeout=120s")
    cluster.kubectl(
        "create",
        "--filename=-",
        input=json.dumps(CRD | {"metadata": {"name": f"probes.{group}"}, "spec": CRD["spec"] | {"group": group}}),
    )
    try:
        eventually(lambda: group in cluster.kubectl("api-versions").stdout)
        namespace.apply(probe(n=2))
        eventually(lambda: namespace.get("configmap/found-true-2"))
        assert not namespace.get("configmap/found-false-2")
    finally:
        cluster.kubectl("delete", "crd", f"probes.{group}")
    eventually(lambda: group not in cluster.kubectl("api-versions").stdout)
    namespace.apply(probe(n=3))
    eventually(lambda: namespace.get("configmap/found-false-3"))
    assert not namespace.get("configmap/found-true-3")

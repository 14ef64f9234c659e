"""What a role receives, and that text stays text."""

import json

import pytest

from tests.support.project import config_map, probe

pytestmark = pytest.mark.parametrize("core", ["current", "2.18"])
JINJA = "{{ 6 * 7 }}"


def test_a_role_gets_the_sdk_variables_with_their_types(namespace, operate, core):
    values = ["1", 1, 1.5, "yes", True, "null", "", "2026-01-01", "12:30", "1e3", "😀\u2028\x85", {"<<": "x", "=": "y"}]
    spec = {"myValues": values, "nested": {"innerKey": 1}, "fromWatch": "loses"}
    tasks = """
        - rolecall.ops.report:
            status:
              seen: ["{{ my_values }}", "{{ nested }}", "{{ ansible_operator_meta }}", "{{ from_watch }}"]
              specs: ["{{ cr.spec }}", "{{ _test_rolecall_dev_probe.spec }}", "{{ _test_rolecall_dev_probe_spec }}"]
    """
    operate(tasks, ansibleCore=core, vars={"from_watch": "{{ cr.kind }}"})
    namespace.kubectl("create", "-f", "-", input=json.dumps(probe(**spec)))
    status = namespace.wait_for("probe/one")["status"]
    assert status["seen"] == [values, {"inner_key": 1}, {"name": "one", "namespace": namespace.name}, "Probe"]
    assert status["specs"] == [spec] * 3


def test_jinja_in_a_resource_or_a_fetched_object_stays_text(namespace, operate, project, core):
    namespace.apply(config_map("fetched", text=JINJA))
    project.write(
        "roles/probe/templates/map.j2", "kind: ConfigMap\nmetadata: {name: out}\ndata: {a: {{ text | to_json }}}"
    )
    tasks = """
        - kubernetes.core.k8s_info: {kind: ConfigMap, namespace: "{{ ns }}", name: fetched}
          register: info
        - ansible.builtin.set_fact: {copy: "{{ text }}", parsed: "{{ lookup('template', 'map.j2') | from_yaml }}"}
        - kubernetes.core.k8s: {namespace: "{{ ns }}", template: map.j2}
          register: written
        - rolecall.ops.report:
            status:
              texts:
                - "{{ copy }}"
                - "{{ cr.spec.text }}"
                - "{{ wrapped['__ansible_vault'] }}"
                - "{{ parsed.data.a }}"
                - "{{ written.result.data.a }}"
                - "{{ info.resources[0].data.text }}"
                - "{{ query('kubernetes.core.k8s', kind='ConfigMap', namespace=ns, resource_name='fetched')[0].data.text }}"
    """
    operate(tasks, profile="sdk", ansibleCore=core)
    namespace.apply(probe(text=JINJA, wrapped={"__ansible_vault": JINJA}))
    assert namespace.wait_for("probe/one")["status"]["texts"] == [JINJA] * 7


def test_mark_unsafe_false_evaluates_it(namespace, operate, core):
    operate("- rolecall.ops.report: {status: {text: '{{ text }}'}}", markUnsafe=False, ansibleCore=core)
    namespace.apply(probe(text=JINJA))
    assert namespace.wait_for("probe/one")["status"]["text"] == ("42" if core == "2.18" else 42)


def test_a_spec_key_never_steers_ansible(namespace, operate, core):
    tasks = """
        - ansible.builtin.ping:
        - rolecall.ops.report:
            status: {seen: ["{{ ansible_connection }}", "{{ ansible_become is defined }}", "{{ cr.spec.ansibleBecome }}"]}
    """
    operate(tasks, ansibleCore=core)
    namespace.apply(probe(ansibleConnection="nonsense", ansibleBecome=True, ansible_python_interpreter="/bin/false"))
    assert namespace.wait_for("probe/one")["status"]["seen"] == ["local", False, True]

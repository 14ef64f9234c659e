"""What the loop keeps a role, or a resource, from doing. docs/operate/security.md has the model."""

import json

import pytest

from tests.support.certificates import secret
from tests.support.cluster import condition
from tests.support.project import probe

pytestmark = pytest.mark.parametrize("core", ["current", "2.18"])
READ, MADE = 'pass"word-é', "made-by-the-role"


def test_values_of_secrets_are_masked_wherever_a_role_shows_them(namespace, operate, core):
    namespace.apply(secret("login", password=READ, user=namespace.name))
    tasks = f"""
        - debug: {{msg: "before its Secret exists: {MADE}"}}
        - set_fact: {{found: "{{{{ lookup('kubernetes.core.k8s', kind='Secret', namespace=ns, resource_name='login').data }}}}"}}
        - set_fact: {{both: "{{{{ found.password | b64decode }}}} {{{{ found.password }}}} {MADE} in {{{{ ns }}}}"}}
        - command: kubectl -n {{{{ ns }}}} apply -f -
          args: {{stdin: '{json.dumps(secret("made", key=MADE))}'}}
        - rolecall.ops.event: {{reason: Told, message: "{{{{ both }}}}"}}
        - rolecall.ops.report: {{status: {{told: ["{{{{ both }}}}"]}}, conditions: [{{type: Told, status: true, reason: Told, message: "{{{{ both }}}}"}}]}}
        - operator_sdk.util.k8s_status: {{api_version: "{{{{ cr.apiVersion }}}}", kind: Probe, name: one, namespace: "{{{{ ns }}}}", status: {{direct: "{{{{ both }}}}"}}}}
        - operator_sdk.util.k8s_event: {{name: direct, namespace: "{{{{ ns }}}}", reason: Told, message: "{{{{ both }}}}"}}
        - name: Fail with {{{{ both }}}}
          fail: {{msg: "{{{{ both }}}} {{{{ [both] | to_json }}}}"}}
    """
    operator = operate(tasks, "--ansible-log-events=everything", "--ansible-verbosity=3", ansibleCore=core)
    namespace.apply(probe())
    status = namespace.wait_for("probe/one", status="False", reason="TaskFailed")["status"]
    operator.stop()
    masked = f"******** ******** ******** in {namespace.name}"
    assert (status["told"], status["direct"], namespace.get("event/direct")["message"]) == ([masked], masked, masked)
    shown = operator.log + json.dumps([status, namespace.list("events")])
    assert "before its Secret exists: ********" in shown
    assert not any(text in shown for text in ("word-", MADE, namespace.get("secret/login")["data"]["password"]))


def test_a_confined_run_reaches_nothing_outside_its_namespace(namespace, operate, core):
    tasks = """
        - command: kubectl {{ item }}
          loop:
            - -n {{ ns }} get secrets
            - get nodes
            - -n kube-system get secrets
            - get secrets --all-namespaces
            - get --raw /api/v1/namespaces/{{ ns }}/secrets/%2e%2e/%2e%2e/kube-system/secrets
            - get --raw /api/v1/nodes/node-1/proxy/pods
            - create clusterrole more --verb=get --resource=secrets --dry-run=server
            - label namespace {{ ns }} pod-security.kubernetes.io/enforce=privileged
          register: tried
          failed_when: false
        - rolecall.ops.report: {status: {refused: "{{ tried.results | map(attribute='stderr') | map('regex_search', 'confined') | map('string') }}"}}
    """
    operate(tasks, confined=True, ansibleCore=core)
    namespace.apply(probe())
    assert [each == "confined" for each in namespace.wait_for("probe/one")["status"]["refused"]] == [False] * 2 + [
        True
    ] * 6


def test_a_resource_beyond_the_limits_is_refused_and_hides_no_other(namespace, operate, core):
    def create(name, spec):
        text = json.dumps(probe(name)).replace('"spec": {}', f'"spec": {spec}')
        namespace.kubectl(
            "create", "--raw", f"/apis/test.rolecall.dev/v1/namespaces/{namespace.name}/probes", "-f", "-", input=text
        )

    def refusal(name):
        namespace.kubectl("wait", "--for=condition=Stalled", f"probe/{name}", "--timeout=60s")
        return namespace.kubectl("get", f"probe/{name}", "-o", "jsonpath={.status.conditions[0].message}").stdout

    abyss = '{"a":' + "[" * 5000 + "]" * 5000 + "}"
    create("listed", abyss)
    operator = operate("- rolecall.ops.report: {status: {text: \"{{ 'x' * count }}\"}}", ansibleCore=core)
    create("watched", abyss)
    create("parsed", '{"a":' + "[" * 600 + "]" * 600 + "}")
    namespace.kubectl("annotate", "probe/parsed", "kopf.zalando.org/last-handled-configuration=x")
    create("large", json.dumps({"text": "x" * 600_000}))
    namespace.apply(probe("talkative", count=300_000), probe("fine", count=1))
    assert all("spec.a.0.0.0 is nested more than 64" in refusal(name) for name in ("listed", "watched", "parsed"))
    assert "the limit is 512" in refusal("large") and "the limit is 256" in refusal("talkative")
    assert condition(namespace.wait_for("probe/fine"), "Ready") and "broke off" not in operator.log

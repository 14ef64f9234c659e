"""After each fault, an edit and a change to a child must both still be noticed. No periodic run helps."""

import itertools
import json
import random

import psutil
import pytest
import yaml

from tests.support import metrics
from tests.support.cluster import Namespace
from tests.support.faulty_api import FaultyApi
from tests.support.project import CRD, probe
from tests.support.store import resource
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

TASKS = """
    - kubernetes.core.k8s:
        definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: child, namespace: "{{ ns }}"}, data: {n: "{{ number | string }}"}}
"""
numbers = itertools.count()


def assert_at_work(namespace):
    number = next(numbers)
    namespace.apply(probe(number=number))
    namespace.wait_for("probe/one")
    namespace.kubectl("delete", "configmap/child")
    assert eventually(lambda: namespace.get("configmap/child"))["data"] == {"n": str(number)}


@pytest.fixture
def api(cluster, tmp_path):
    with FaultyApi(cluster, tmp_path).serving() as api:
        yield api


def test_the_loop_recovers_from_each_api_error(api, namespace, operate):
    health = metrics.free_address()
    flags = (f"--kubeconfig={api.kubeconfig}", "--reconcile-period=0s", f"--health-probe-bind-address={health}")
    operator, chance = operate(TASKS, *flags), random.Random(1)
    assert_at_work(namespace)

    api.expire_watches()
    assert_at_work(namespace)
    api.rotate("second")
    assert_at_work(namespace)
    api.fault = lambda request: 429 if chance.random() < 0.3 else None
    assert_at_work(namespace)
    conflicts = iter([409] * 7)
    api.fault = lambda request: next(conflicts, None) if request.method == "PUT" else None
    assert_at_work(namespace)

    server_errors = itertools.cycle((500, 502, 503, 504))
    api.fault = lambda request: next(server_errors)
    api.expire_watches()
    namespace.apply(probe(number=-1))
    eventually(lambda: operator.log.count("The watches broke off") >= 2 and {500, 502, 503, 504} <= set(api.given))
    assert "'apiVersion'" not in operator.log
    assert [metrics.fetch(f"http://{health}/{path}")[0] for path in ("healthz", "readyz")] == [200, 503]
    api.fault = lambda request: None
    namespace.wait_for("probe/one")
    assert_at_work(namespace)
    assert {401, 409, 410, 429, 503} <= set(api.given) and metrics.fetch(f"http://{health}/readyz")[0] == 200


def renamed(manifest, kind):
    return json.loads(json.dumps(manifest).replace("probes", f"{kind.lower()}s").replace("Probe", kind))


def test_the_other_kinds_are_still_watched_after_the_watch_of_one_has_failed(namespace, project, start_operator):
    kinds = [f"Other{number}" for number in range(8)]
    namespace.kubectl("apply", "-f", "-", input=yaml.safe_dump_all(renamed(CRD, kind) for kind in kinds))
    namespace.kubectl(
        "wait", "--for=condition=Established", *(f"crd/{kind.lower()}s.test.rolecall.dev" for kind in kinds)
    )
    project.tasks("- ansible.builtin.debug:")
    watch = {"group": "test.rolecall.dev", "version": "v1", "role": "probe", "profile": "native"}
    project.write("watches.yaml", yaml.safe_dump([watch | {"kind": kind} for kind in kinds]))
    operator = start_operator("--reconcile-period=0s", project=project.folder)

    def assert_each_runs(number):
        for kind in kinds:
            namespace.apply(renamed(probe(number=number), kind))
            namespace.wait_for(f"{kind.lower()}/one")

    assert_each_runs(1)
    namespace.kubectl("delete", "crd", f"{kinds.pop().lower()}s.test.rolecall.dev")
    eventually(lambda: "does not know Other7" in operator.log)
    assert_each_runs(2)
    namespace.kubectl("delete", "crd", *(f"{kind.lower()}s.test.rolecall.dev" for kind in kinds))


def test_a_crd_may_arrive_late_and_go_and_come_again(namespace, operate):
    crd, late = renamed(CRD, "Late"), renamed(probe(number=1), "Late")
    operator = operate(TASKS, "--reconcile-period=0s", kind="Late")
    eventually(lambda: "does not know Late yet" in operator.log)
    for _ in range(2):
        namespace.kubectl("apply", "-f", "-", input=yaml.safe_dump(crd))
        eventually(lambda: not namespace.apply(late, check=False).returncode)
        namespace.wait_for("late/one")
        namespace.kubectl("delete", "crd", crd["metadata"]["name"])


def test_a_namespace_may_be_deleted_under_it_and_made_again(cluster, namespace, operate):
    doomed = Namespace(cluster, f"{namespace.name}-doomed")
    finalizer = {"name": "test.rolecall.dev/end", "vars": {"ending": True}}
    options = {"environment": {"WATCH_NAMESPACE": f"{namespace.name},{doomed.name}"}}
    operate(TASKS + "      when: ending is not defined", "--reconcile-period=0s", finalizer=finalizer, options=options)
    for _ in range(2):
        cluster.kubectl("create", "namespace", doomed.name)
        assert_at_work(doomed)
        cluster.kubectl("delete", "namespace", doomed.name, "--timeout=120s")
    assert_at_work(namespace)
    namespace.kubectl("delete", "probe/one")


def test_the_loop_recovers_from_a_restart_of_the_api_server(cluster, namespace, operate):
    """Run this with no other test on the sandbox."""
    operator = operate(
        TASKS, "--reconcile-period=0s", "--leader-elect", f"--leader-election-namespace={namespace.name}"
    )
    assert_at_work(namespace)
    supervisor = psutil.Process(json.loads((cluster.folder / "sandbox.json").read_text())["pid"])
    (server,) = (child for child in supervisor.children(recursive=True) if child.name() == "kube-apiserver")
    server.kill()
    eventually(
        lambda: not server.is_running() and not cluster.kubectl("get", "--raw", "/readyz", check=False).returncode
    )
    assert_at_work(namespace)
    assert operator.process.poll() is None


def test_a_namespace_that_is_forbidden_stops_no_other(api, namespace, operate):
    api.fault = lambda request: 403 if "/namespaces/forbidden/" in request.path else None
    options = {"environment": {"WATCH_NAMESPACE": f"forbidden,{namespace.name}"}}
    operator = operate(TASKS, f"--kubeconfig={api.kubeconfig}", "--reconcile-period=0s", options=options)
    assert_at_work(namespace)
    assert "Probe is not operated in forbidden" in operator.log and "broke off" not in operator.log


@pytest.mark.parametrize(("code", "only_watches"), [(403, False), (403, True), (500, False)])
def test_a_kind_that_is_refused_in_one_namespace_stops_only_there(
    api, namespace, project, start_operator, code, only_watches
):
    other = Namespace(namespace.cluster, f"{namespace.name}-other")
    namespace.cluster.kubectl("create", "namespace", other.name)
    refused = f"/namespaces/{namespace.name}/apps"
    api.fault = lambda request: (
        code if refused in request.path and ("watch" in request.query or not only_watches) else None
    )
    project.tasks(TASKS)
    project.write("roles/quiet/tasks/main.yml", "- debug:")
    watches = yaml.safe_load((project.folder / "watches.yaml").read_text())
    watches.append(watches[0] | {"group": "rolecall.dev", "version": "v1alpha1", "kind": "App", "role": "quiet"})
    project.write("watches.yaml", yaml.safe_dump(watches))
    environment = {"WATCH_NAMESPACE": f"{namespace.name},{other.name}"}
    flags = (f"--kubeconfig={api.kubeconfig}", "--reconcile-period=0s")
    operator = start_operator(*flags, project=project.folder, environment=environment)
    for each in (namespace, other):
        each.apply(resource("App", "web", {"image": "nginx"}))
    assert_at_work(namespace)
    other.wait_for("app/web")
    assert f"App is not operated in {namespace.name}" in operator.log and "broke off" not in operator.log
    assert not operator.started("web")
    if code == 500:  # a refusal is looked at again only after 30 s
        api.fault = lambda request: None
        namespace.wait_for("app/web")
    namespace.cluster.kubectl("delete", "namespace", other.name, "--wait=false")


def test_the_kubeconfig_may_be_empty_for_a_moment(api, namespace, operate):
    operator = operate(TASKS, f"--kubeconfig={api.kubeconfig}", "--reconcile-period=0s")
    assert_at_work(namespace)
    whole = api.kubeconfig.read_text()
    api.kubeconfig.write_text("")
    api.rotate("second")  # so that each watch gets a 401, and reloads
    api.expire_watches()
    eventually(lambda: operator.log.count("Cannot reload the credentials") > 3)
    api.kubeconfig.write_text(whole)
    assert_at_work(namespace)

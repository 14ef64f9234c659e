"""The tools that real Operator SDK projects call besides kubernetes.core.k8s: helm, kubectl and exec."""

import os

import pytest

from rolecall_sandbox.packages.conda import Conda
from tests.support.etcd_cluster import program
from tests.support.project import probe
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


def test_helm_kubectl_and_exec_stay_on_the_warm_engine_and_create_owned_objects(namespace, operate, project):
    project.write("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}")
    project.write("chart/templates/map.yaml", "kind: ConfigMap\napiVersion: v1\nmetadata:\n  name: {{ .Release.Name }}")
    tasks = """
        - command: helm upgrade --install by-command ./chart -n {{ ns }}
          when: not query('kubernetes.core.k8s', kind='ConfigMap', namespace=ns, resource_name='by-command')
        - kubernetes.core.helm: {name: by-module, chart_ref: ./chart, release_namespace: "{{ ns }}"}
        - command: kubectl -n {{ ns }} exec target -- echo kubectl
          register: by_kubectl
        - kubernetes.core.k8s_exec: {namespace: "{{ ns }}", pod: target, command: echo module}
          register: by_module
        - operator_sdk.util.k8s_status:
            api_version: test.rolecall.dev/v1
            kind: Probe
            name: one
            namespace: "{{ ns }}"
            status: {said: "{{ by_kubectl.stdout }} {{ by_module.stdout | trim }}"}
    """.replace("./chart", f"{project.folder}/chart")
    namespace.kubectl("wait", "--for=create", "serviceaccount/default")
    namespace.kubectl("run", "target", "--image=busybox:1.37.0", "--", "sleep", "900")
    namespace.kubectl("wait", "--for=condition=Ready", "pod/target", "--timeout=120s")
    helm = program(Conda(("kubernetes-helm<4",)), "helm").parent
    environment = {"PATH": f"{helm}{os.pathsep}{namespace.cluster.environment['PATH']}", "HOME": str(project.folder)}
    operator = operate(tasks, profile="sdk", options={"environment": environment})
    namespace.apply(probe())
    assert namespace.wait_for("probe/one")["status"]["said"] == "kubectl module"
    assert "left to stock" not in operator.log
    namespace.kubectl("delete", "probe/one")
    eventually(lambda: not namespace.get("configmap/by-command") and not namespace.get("configmap/by-module"))

"""What leaves a running Prometheus alone: a newer operator, a refused PVC size and a missing CRD."""

import sys

import pytest
import yaml

from tests.support.cluster import ROOT, condition
from tests.support.released import released_files
from tests.support.store import resource
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


def test_no_pod_of_a_prometheus_or_an_app_is_restarted(namespace, start_operator, tmp_path):
    def pods_and_templates():
        templates = [each["spec"]["template"] for each in namespace.list("deployments,statefulsets")]
        return {pod["metadata"]["uid"] for pod in namespace.list("pods")}, templates

    tree = released_files(tmp_path)
    program = ("env", f"PYTHONPATH={tree / 'operator'}", sys.executable, "-m", "rolecall")
    released = start_operator(project=tree, program=program, inside=True)
    namespace.apply(*yaml.safe_load_all((tree / "deploy/samples/prometheus.yaml").read_text()))
    namespace.apply(resource("App", "web", {"image": "nginx:1.30.0", "port": 80}))
    assert namespace.wait_for("app/web") and namespace.wait_for("prometheus/metrics")
    before = pods_and_templates()
    assert before[1][1]["spec"]["containers"][0]["image"] == "prom/prometheus:v2.53.3"
    released.stop()

    try:
        namespace.kubectl("delete", "crd/podmonitors.monitoring.coreos.com")
        operator = start_operator("--registry=mirror.example", "--image-pull-secret=pull", inside=True)
        for name in ("app/web", "prometheus/metrics"):
            operator.run_once_more(name)
            status = namespace.wait_for(name)["status"]
        assert "CRD is not installed" in status["leftOut"][0]["why"]
    finally:
        namespace.cluster.rolecall("install", cwd=ROOT)
    operator.run_once_more("prometheus/metrics")
    assert "leftOut" not in namespace.wait_for("prometheus/metrics")["status"] and pods_and_templates() == before

    namespace.kubectl("create", "quota", "disk", "--hard=requests.storage=11Gi")
    eventually(lambda: namespace.get("quota/disk")["status"]["used"])
    namespace.patch("prometheus/metrics", {"spec": {"storage": {"size": "20Gi"}}})
    refused = namespace.wait_for("prometheus/metrics", "Stalled", reason="VolumesNotGrown")
    assert "exceeded quota: disk" in condition(refused, "Ready")["message"]
    namespace.kubectl("delete", "quota/disk")
    assert namespace.wait_for("prometheus/metrics") and pods_and_templates() == before

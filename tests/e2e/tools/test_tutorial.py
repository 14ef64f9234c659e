import pytest
import yaml

from tests.support import tutorial

pytestmark = pytest.mark.slow


def test_the_tutorial_works_and_its_operator_needs_only_the_rules_that_rbac_prints(namespace, start_operator, tmp_path):
    project = tutorial.follow(tmp_path, namespace.cluster.environment)
    (role,) = yaml.safe_load_all(namespace.cluster.rolecall("rbac", cwd=project).stdout)
    verbs = {resource: rule["verbs"] for rule in role["rules"] for resource in rule["resources"]}
    assert role["kind"] == "Role" and verbs["secrets"] == ["get", "list", "watch", "create"] and "pods" not in verbs
    kubeconfig = namespace.kubeconfig_of("operator", tmp_path)
    namespace.apply(role)
    namespace.kubectl(
        "create", "rolebinding", "operator", "--role=caches", f"--serviceaccount={namespace.name}:operator"
    )
    operator = start_operator(f"--kubeconfig={kubeconfig}", project=project)
    namespace.kubectl("apply", "-f", project / "deploy/samples")
    namespace.wait_for("sessioncache/sessioncache-sample")
    assert namespace.ask("logs", "sessioncache/sessioncache-sample")["runs"] and "WARNING" not in operator.log

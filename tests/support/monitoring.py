"""Installs stand-ins for the Prometheus Operator's CRDs, and checks alert rules with promtool."""

import yaml


def install_crds(namespace):
    crds = [
        {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{kind.lower()}s.monitoring.coreos.com"},
            "spec": {
                "group": "monitoring.coreos.com",
                "scope": "Namespaced",
                "names": {"kind": kind, "plural": f"{kind.lower()}s"},
                "versions": [
                    {
                        "name": "v1",
                        "served": True,
                        "storage": True,
                        "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
                    }
                ],
            },
        }
        for kind in ("PodMonitor", "PrometheusRule")
    ]
    namespace.apply(*crds)


def check_rules(cluster, rules):
    pod = ("run", "promtool", "--rm", "-i", "--restart=Never", "--image=prom/prometheus:v2.53.3", "--command")
    return cluster.kubectl(*pod, "--", "promtool", "check", "rules", input=yaml.safe_dump(rules)).stdout


def fires(cluster, rules, alert, series, labels, at):
    """Whether Prometheus has the alert firing `at` that time. `series` are in promtool's notation, a minute apart."""
    selector = ",".join(f'{name}="{value}"' for name, value in labels.items())
    inputs = [{"series": f"{name}{{{selector}}}", "values": values} for name, values in series.items()]
    question = {"expr": f'count(ALERTS{{alertname="{alert}",alertstate="firing"}}) or vector(0)', "eval_time": at}
    test = {"interval": "1m", "input_series": inputs, "promql_expr_test": [question | {"exp_samples": [{"value": 1}]}]}
    files = {"rules": rules, "test": {"rule_files": ["rules"], "tests": [test]}}
    script = "".join(f"cat > {name} <<'END'\n{yaml.safe_dump(content)}END\n" for name, content in files.items())
    pod = ("run", f"promtool-{at}", "--rm", "-i", "--restart=Never", "--image=prom/prometheus:v2.53.3", "--command")
    result = cluster.kubectl(*pod, "--", "sh", input=f"{script}promtool test rules test 2>&1\n", check=False)
    assert "SUCCESS" in result.stdout or "got: {} 0" in result.stdout, result.stdout
    return "SUCCESS" in result.stdout

"""The Prometheus Operator's kinds, and Prometheus' own check of alert rules."""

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

"""The sandbox enforces the ingress rules of NetworkPolicies."""

from tests.sandbox.driver import pod, service
from tests.support.waiting import eventually

PORTS = (80, 81, 82, 83)
CLIENT_NAMESPACES = {"near": "default", "far": "default", "guest": "guests"}


def policy(*ingress, name="guard", **spec):
    spec = {"podSelector": {"matchLabels": {"app": "guarded"}}, "ingress": ingress, **spec}
    return {"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": {"name": name}, "spec": spec}


def start_pods(sandbox):
    serve = f"echo up > /tmp/index.html; for port in {' '.join(map(str, PORTS))}; do httpd -p $port -h /tmp; done"
    probe = {"httpGet": {"port": 83}, "periodSeconds": 1, "failureThreshold": 1}
    guarded = pod(
        "guarded",
        node="node-1",
        command=["sh", "-c", f"{serve}; sleep 3600"],
        ports=[{"name": "admin", "containerPort": 83}],
        readinessProbe=probe,
    )
    guest = pod("guest", node="node-2")
    guest["metadata"]["namespace"] = "guests"
    sandbox.kubectl("create", "namespace", "guests")
    eventually(lambda: sandbox.get("serviceaccounts", "-n", "guests")["items"])
    ports = [{"name": f"port-{port}", "port": port} for port in PORTS]
    sandbox.apply(
        guarded, service("guarded", ports=ports), pod("near", node="node-1"), pod("far", node="node-2"), guest
    )
    sandbox.wait_ready("guarded", "near", "far")
    sandbox.kubectl("wait", "-n", "guests", "--for=condition=Ready", "--timeout=120s", "pod/guest")


def expect(sandbox, **wanted):
    """Waits until each client reaches exactly these ports through the Service."""
    script = "".join(f"(wget -qT1 -O/dev/null guarded.default:{port} && echo {port}) & " for port in PORTS) + "wait"

    def check():
        for client, ports in wanted.items():
            output = sandbox.kubectl("exec", "-n", CLIENT_NAMESPACES[client], client, "--", "sh", "-c", script).stdout
            assert sorted(map(int, output.split())) == list(ports), client
        return True

    eventually(check)


def test_ingress_follows_the_policies_and_the_labels(sandbox):
    start_pods(sandbox)
    expect(sandbox, near=PORTS, far=PORTS, guest=PORTS)

    allowed_pods = {"matchExpressions": [{"key": "app", "operator": "In", "values": ["far", "guest"]}]}
    sandbox.apply(
        policy(
            {"from": [{"podSelector": allowed_pods}], "ports": [{"port": 80, "endPort": 81}]},
            {"from": [{"namespaceSelector": {"matchLabels": {"invited": "yes"}}}], "ports": [{"port": "admin"}]},
        ),
        policy(
            {
                "from": [{"ipBlock": {"cidr": "10.244.0.0/16", "except": ["10.244.2.0/24"]}}],
                "ports": [{"port": 82}, {"port": 80, "protocol": "UDP"}],
            },
            name="block",
        ),
    )
    expect(sandbox, near=[82], far=[80, 81], guest=[])
    sandbox.kubectl("label", "namespace", "guests", "invited=yes")
    sandbox.kubectl("label", "pod", "far", "app=stranger", "--overwrite")
    expect(sandbox, far=[], guest=[83])

    # With everything denied, the kubelet's probe and the replies to the pod's own calls still arrive.
    sandbox.kubectl("delete", "networkpolicy", "block")
    sandbox.apply(policy())
    expect(sandbox, near=[], guest=[])
    assert sandbox.in_pod("guarded", "wget -qT5 -O- web") == "web"
    assert sandbox.get("pod", "guarded")["status"]["containerStatuses"][0]["ready"]

    sandbox.apply(policy(policyTypes=["Egress"]))
    expect(sandbox, near=PORTS, far=PORTS, guest=PORTS)
    sandbox.kubectl("delete", "networkpolicy/guard", "service/guarded", "pod/guarded", "pod/near", "pod/far")
    sandbox.kubectl("delete", "namespace", "guests", "--wait=false")

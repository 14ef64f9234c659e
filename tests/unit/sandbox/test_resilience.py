import pytest

from rolecall_sandbox.cluster import background, policy_rules


def test_a_thread_of_the_sandbox_starts_again(monkeypatch, capsys):
    monkeypatch.setattr(background, "RESTART_DELAY", 0)
    divisors = [1, 0]
    background.start(lambda: 1 / divisors.pop()).join(10)
    assert not divisors and "ZeroDivisionError" in capsys.readouterr().err


@pytest.mark.parametrize(
    "odd", [{"podIP": "10.0.0.9", "phase": "Pending"}, {"podIP": "10.0.0.9"}, {"podIP": "fd00::9"}]
)
def test_a_pod_with_an_address_and_no_node_spoils_no_rule(odd):
    def pod(spec, status):
        return {"metadata": {"namespace": "n"}, "spec": {"containers": []} | spec, "status": status}

    spec = {"policyTypes": ["Ingress"], "ingress": [{"from": [{"podSelector": {}}]}]}
    pods = [pod({}, odd), pod({"nodeName": "a"}, {"podIP": "10.0.0.1", "phase": "Running"})]
    rules = policy_rules.for_node("a", [{"metadata": {"namespace": "n"}, "spec": spec}], pods, [])
    assert rules[-1] == "-d 10.0.0.1 -j DROP" and "fd00" not in str(rules)

"""Long-lived tasks and threads go on after an error that nobody foresaw."""

import asyncio
import json

import pytest

from rolecall.kube.credentials import Credentials
from rolecall.kube.objects import Kind
from rolecall.loop.dependents.metadata_watches import MetadataWatches
from rolecall.util import aio
from rolecall_sandbox.cluster import background, policy_rules

PODS = Kind("", "v1", "Pod", "pods", True)


class BreaksOnce:
    def __init__(self):
        self.watches = 0

    async def current_version(self, path):
        return "1"

    async def watch_metadata(self, path, since):
        self.watches += 1
        if self.watches == 1:
            raise KeyError("planted")
        yield "MODIFIED", {"name": "a", "resourceVersion": "2"}


def test_a_watch_of_dependents_that_dies_is_logged_and_starts_again_with_a_gap(caplog, monkeypatch):
    monkeypatch.setattr(aio, "_FIRST_PAUSE", 0)

    async def watch():
        heard = asyncio.Queue()
        streams = MetadataWatches(BreaksOnce(), False, lambda change: heard.put_nowait(change.type), heard.put_nowait)
        await streams.ensure(PODS, "n")
        async with asyncio.timeout(10):
            news = [await heard.get(), await heard.get()]
        await streams.aclose()
        return news

    assert asyncio.run(watch()) == [PODS, "MODIFIED"]
    assert "The watch on pods in n failed" in caplog.text and "planted" in caplog.text


def kubeconfig(token):
    return json.dumps(
        {
            "current-context": "a",
            "clusters": [{"name": "a", "cluster": {"server": "http://127.0.0.1:1"}}],
            "users": [{"name": "a", "user": {"token": token}}],
            "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        }
    )


@pytest.mark.parametrize("broken", ["", kubeconfig("second")[:-90], "[1]", "\0", None])
def test_credentials_stay_while_their_file_is_being_replaced(broken, tmp_path, caplog):
    (file := tmp_path / "kubeconfig").write_text(kubeconfig("first"))
    credentials = Credentials(str(file))
    file.unlink() if broken is None else file.write_text(broken)
    credentials.refresh()
    assert credentials.access.authorization == "Bearer first" and "Cannot reload" in caplog.text
    file.write_text(kubeconfig("second"))
    credentials.refresh()
    assert credentials.access.authorization == "Bearer second"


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

"""No run takes the operator past the shipped 1 GiB. Each role here is bounded too, at a little more than that."""

import json
import sys

import pytest

from tests.support.cluster import condition
from tests.support.large import alias_bomb, peak_memory
from tests.support.project import config_map, probe
from tests.support.store import resource

pytestmark = pytest.mark.slow

LIMIT = {"environment": {"ROLECALL_MEMORY_LIMIT": "1Gi"}}
GROWS = "import time; held = [time.sleep(0.01) or b'x' * 2**22 for _ in range({})]; time.sleep({})"
TASKS = f"""
    - name: Grow
      command: {sys.executable} -c "{GROWS.format(300, 5)}"
      when: does == 'grow'
    - name: Grow in many processes
      shell: for i in 1 2 3 4 5 6; do {sys.executable} -c "{GROWS.format(50, 5)}" & done; wait
      when: does == 'fork'
    - name: Allocate at once
      set_fact: {{all: "{{{{ 'x' * 1200 * 2**20 }}}}"}}
      when: does == 'leap'
    - name: Print
      debug: {{msg: "{{{{ 'x' * 20 * 2**20 }}}}"}}
      loop: "{{{{ range(3) | list }}}}"
      when: does == 'print'
    - name: List
      kubernetes.core.k8s_info: {{kind: ConfigMap, namespace: "{{{{ ns }}}}"}}
      when: does == 'list'
    - name: Send aliases
      command: kubectl create --raw /api/v1/namespaces/{{{{ ns }}}}/configmaps -f {{{{ role_path }}}}/files/bomb.yaml
      when: does == 'expand'
"""


def ended(namespace, name, **wanted):
    return condition(namespace.wait_for(f"probe/{name}", **wanted), "Ready")["message"]


@pytest.mark.parametrize("engine", ["warm", "stock"])
def test_runs_that_grow_are_killed_and_the_others_go_on(namespace, operate, engine):
    operator = operate(TASKS, "--max-concurrent-reconciles=4", f"--engine={engine}", options=LIMIT)
    with peak_memory(operator.process) as peak:
        namespace.apply(
            probe("a", does="grow"), probe("b", does="grow"), probe("c", does="fork"), probe(does="nothing")
        )
        ended(namespace, "one")
        for name in "abc":
            message = ended(namespace, name, condition_type="Stalled", reason="OutOfMemory")
            assert "in task 'Grow" in message and "the operator has 1024 MiB" in message
    assert peak[0] < 1024 and operator.process.poll() is None and set(operator.finished("one")) == {"ready"}


def test_what_a_run_allocates_prints_lists_or_sends_is_held_in_bounds(namespace, project, operate):
    project.write("roles/probe/files/bomb.yaml", "metadata: {name: bomb}\n" + alias_bomb())
    large = "\n".join(json.dumps(config_map(f"large-{number}", text="x" * 10**6)) for number in range(48))
    namespace.kubectl("create", "-f", "-", input=large)
    operator = operate(TASKS, "--max-concurrent-reconciles=4", options=LIMIT)
    with peak_memory(operator.process) as peak:
        namespace.apply(*(probe(does, does=does) for does in ("leap", "print", "list", "expand")))
        ended(namespace, "print")
        assert "Allocate at once" in ended(namespace, "leap", status="False")
        assert "too large for the operator's memory" in ended(namespace, "list", status="False")
        assert "its aliases expand" in ended(namespace, "expand", status="False")
    assert peak[0] < 1024 and operator.process.poll() is None


def test_a_hundred_shards_of_a_large_pod_are_refused_at_once(namespace, start_operator):
    env = [{"name": f"SETTING_{number}", "value": "x" * 55} for number in range(4500)]
    spec = {"shards": 100, "podTemplate": {"spec": {"containers": [{"name": "server", "env": env}]}}}
    operator = start_operator(**LIMIT)
    with peak_memory(operator.process) as peak:
        namespace.kubectl("create", "-f", "-", input=json.dumps(resource("RedisCluster", "big", spec)))
        found = namespace.wait_for("rediscluster/big", "Stalled", reason="InvalidSpec")
    assert "spec.podTemplate has" in condition(found, "Ready")["message"]
    assert peak[0] < 512 and not namespace.list("statefulsets")


@pytest.mark.parametrize("command", ["plan", "converge"])
def test_a_command_refuses_aliases_quickly(namespace, tmp_path, command):
    head = "apiVersion: rolecall.dev/v1alpha1\nkind: App\nmetadata: {name: a}\nspec:\n"
    (file := tmp_path / "bomb.yaml").write_text(head + alias_bomb("  "))
    result = namespace.rolecall(command, "-f", file, check=False, timeout=30)
    assert result.returncode == 1 and "its aliases expand" in result.stderr

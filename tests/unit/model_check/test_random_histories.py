"""Long random histories, run through the bundled YAML. They go deeper and wider than the search of `role check`."""

import os
import random

import pytest

from rolecall_tools.model_check import interpreter, wording
from rolecall_tools.model_check.content import Content
from rolecall_tools.model_check.runbook import Runbook
from rolecall_tools.model_check.stores.etcd.model import EtcdModel
from rolecall_tools.model_check.stores.redis.model import RedisModel
from rolecall_tools.model_check.stores.redis_replication.model import RedisReplicationModel

HISTORIES = int(os.environ.get("TEST_HISTORIES", "20"))
EVENTS = 60


class LargeEtcd(EtcdModel):
    sizes = (1, 3, 5, 7, 9)
    drains = ((3, 2), (5, 3))
    has_faults_in_drains = True

    def verify(self, before, after):
        """What the runbook promises beyond the quorum."""
        for member in before.voters:
            now = next((each for each in after.members if each.name == member.name), None)
            if member.runs and not (now and now.runs):
                assert all(voter.runs and not voter.unreachable for voter in before.voters)
                assert not member.leader or len(before.voters) == 1
                assert not (member.pvc == "deleted" and now.listed)


class FaultyRedis(RedisModel):
    faulty_shards = slice(None)
    has_faults_in_drains = True

    def verify(self, before, after):
        """A rollout stops one pod at a time."""
        stopped = [
            node for node in before.nodes if node.runs and (now := after.named(node.name)) and now.met and not now.runs
        ]
        assert len([node for node in stopped if node.pod != before.template and not node.pvc_deleted]) <= 1


class FaultyReplication(RedisReplicationModel):
    has_faults_in_every_pod = True

    def verify(self, before, after):
        """A planned restart stops one pod at a time."""
        stopped = [
            each for each in before.servers if each.is_ready and (now := after.named(each.name)) and not now.runs
        ]
        assert len([each for each in stopped if each.ordinal < before.instances and not each.pvc_deleted]) <= 1


def history(runbook, seed):
    model, chance, notes = runbook.model, random.Random(seed), interpreter.Notes()
    start, state = chance.choice([each for each in model.starts() if model.may_change(each[1])])
    events = []

    def story():
        return f"seed {seed}:\n{wording.series(start, events)}"

    def run(may_be_killed):
        whole, *with_failure = interpreter.outcomes(runbook, state, notes)
        outcome = chance.choice([whole, *with_failure]) if may_be_killed and with_failure else whole
        killed_after = chance.randint(1, len(outcome.actions)) if may_be_killed and outcome.actions else None
        events.append(wording.run(outcome, killed_after))
        assert not outcome.harm, f"{story()}\n{outcome.harm}"
        model.verify(state, outcome.state)
        return outcome.actions[killed_after - 1].effect.state if killed_after else outcome.state, outcome

    for kind in chance.choices(("edits", "faults", "recoveries", "run", "kill"), (2, 2, 8, 12, 2), k=EVENTS):
        if kind in ("run", "kill"):
            state, _ = run(kind == "kill")
        elif possible := list(getattr(model, kind)(state)):
            text, after = chance.choice(possible)
            # Most histories would soon need a person, and then test little.
            if not model.needs_person(after) or chance.random() < 0.2:
                events.append(text)
                state = after
    for _ in range(100):
        while recovery := next(model.recoveries(state), None):
            events.append(recovery[0])
            state = recovery[1]
        state, outcome = run(False)
        if not (outcome.actions or outcome.taken):
            assert model.needs_person(state) or not model.unmet(state), f"{story()}\n{model.unmet(state)}"
            return not model.unmet(state)
    assert model.needs_person(state), f"{story()}\nThe runs do not end."
    return False


@pytest.mark.parametrize("model", [LargeEtcd, FaultyRedis, FaultyReplication])
def test_no_step_does_harm_and_the_spec_is_reached_once_faults_stop(model):
    runbook = Runbook(model(Content()))
    converged = [history(runbook, seed) for seed in range(HISTORIES)]
    assert sum(converged) > HISTORIES / 2

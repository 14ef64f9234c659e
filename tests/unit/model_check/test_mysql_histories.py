"""Long random histories of a MySQLCluster, in which faults and recoveries also come between the tasks of a run."""

import os
import random
from dataclasses import replace

import pytest

from rolecall_tools.model_check import interpreter, wording
from rolecall_tools.model_check.content import Content
from rolecall_tools.model_check.runbook import Runbook
from rolecall_tools.model_check.stores.mysql.cluster import NONE, Cluster
from rolecall_tools.model_check.stores.mysql.model import MysqlModel
from rolecall_tools.model_check.stores.mysql.traffic import healthy_cluster
from tests.support.runbook_edits import Edits

HISTORIES = int(os.environ.get("TEST_HISTORIES", "20"))
EVENTS = 50
STARTS = {
    "The cluster has 3 instances.": healthy_cluster(3),
    "The cluster has 5 instances.": healthy_cluster(5),
    "The cluster has 1 instance.": healthy_cluster(1),
    "The cluster has 3 instances, and no client writes.": replace(healthy_cluster(3), is_busy=False),
    "The cluster is new.": Cluster(3),
    "The cluster is new, and no client writes.": Cluster(3, is_busy=False),
}


class Restless(MysqlModel):
    is_thorough = True
    chance = None  # while it is set, something may happen before and after each task

    def as_task(self, action):
        plain = super().as_task(action)

        def disturbed(state, given):
            before, state = self._meanwhile(state)
            effect = plain(state, given)
            after, state = self._meanwhile(effect.state)
            text = " ".join(filter(None, (before, effect.text, after)))
            return replace(effect, state=state, text=text, harm=effect.harm or state.harm)

        return disturbed

    def _meanwhile(self, state):
        if not self.chance or self.chance.random() > 0.15:
            return "", state
        # No check can see what a person does to a replica after it.
        faults = [each for each in self.faults_within_run(state) if "the replica demo" not in each[0]]
        possible = faults if self.chance.random() < 0.4 else list(self.recoveries_within_run(state))
        text, state = pick(self.chance, possible) or ("", state)
        return text and f"[{text}]", state


def pick(chance, possible):
    """Most histories would soon have lost too much, and then test little."""
    for text, state in chance.sample(possible, len(possible)):
        lost = sum(not each.keeps_data for each in state.servers if each.has_statefulset)
        empty = sum(each.held == NONE for each in state.servers if each.keeps_data)
        if lost + empty <= state.instances // 2 or chance.random() < 0.2:
            return text, state
    return None


def history(runbook, seed, length=EVENTS):
    """Returns whether the cluster has reached its spec in the end."""
    model, chance, notes = runbook.model, random.Random(seed), interpreter.Notes()
    (start,) = chance.choices(list(STARTS), (4, 4, 1, 1, 1, 1))
    state, events = STARTS[start], []

    def story():
        return f"seed {seed}:\n{wording.series(start, events)}"

    def run(kind):
        model.chance = chance if kind == "disturbed run" else None
        outcomes = interpreter.outcomes(runbook, state, notes)
        outcome = outcomes[0] if kind == "run" else chance.choice(outcomes)
        killed_after = chance.randint(1, len(outcome.actions)) if kind == "killed run" and outcome.actions else None
        events.append(wording.run(outcome, killed_after))
        assert not outcome.harm, f"{story()}\n{outcome.harm}"
        return outcome.actions[killed_after - 1].effect.state if killed_after else outcome.state, outcome

    kinds = {"edits": 2, "faults": 4, "recoveries": 10, "run": 7, "killed run": 3, "disturbed run": 4}
    for kind in chance.choices(list(kinds), list(kinds.values()), k=length):
        if kind.endswith("run"):
            state, _ = run(kind)
        elif event := pick(chance, list(getattr(model, kind)(state))):
            events.append(event[0])
            state = event[1]
    for _ in range(60):
        while recovery := next(model.recoveries(state), None):
            events.append(recovery[0])
            state = recovery[1]
        state, outcome = run("run")
        if not (outcome.actions or outcome.taken):
            assert model.needs_person(state) or not model.unmet(state), f"{story()}\n{model.unmet(state)}"
            return not model.unmet(state)
    assert model.needs_person(state), f"{story()}\nThe runs do not end. {model.unmet(state)}"
    return False


def test_no_commit_is_lost_and_the_spec_is_reached_once_faults_stop():
    runbook = Runbook(Restless(Content()))
    converged = [history(runbook, seed) for seed in range(HISTORIES)]
    assert sum(converged) > HISTORIES / 2


@pytest.mark.slow
def test_any_steps_may_be_held_at_any_time(tmp_path):
    Edits(tmp_path, "mysql_cluster").let_any_step_be_held()
    runbook = Runbook(Restless(Content(tmp_path)))
    converged = [history(runbook, seed) for seed in range(HISTORIES)]
    assert sum(converged) > len(converged) / 2


def test_a_primary_whose_pvc_is_deleted_gets_replicas_although_all_others_have_diverged():
    runbook = Runbook(Restless(Content()))
    assert history(runbook, 9076, length=8)

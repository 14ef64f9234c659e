"""The check passes the bundled runbook of a MySQLCluster, and finds each mistake that is planted in it or its plugins."""

import pytest

from rolecall_tools.model_check import checking, interpreter, wording
from rolecall_tools.model_check.content import Content
from rolecall_tools.model_check.runbook import Runbook
from rolecall_tools.model_check.stores.mysql.traffic import after_traffic, healthy_cluster
from tests.support.runbook_edits import FREEZE, Edits

election, group, guards = (Content().plugin(f"module_utils.mysql.{name}") for name in ("election", "group", "guards"))

RUN = "A run."
CRASH_IN_COMMIT = "A commit has reached no replica. demo-mysql-0-0 crashes."
LAST_COMMIT_ON_ONE = "only the relay log of demo-mysql-2-0. The node of demo-mysql-0-0 is lost"
ERRANT_WRITE = "Someone writes on the replica"
NO_PRIMARY = "The Service selects no primary that takes writes."


@pytest.fixture
def edits(tmp_path):
    return Edits(tmp_path, "mysql_cluster")


def check(edits, *events, size=3):
    state = after(edits, events, size)
    return edits.check(0, starts=lambda: iter([(" ".join(events), state)]))


def after(edits, events, size):
    """Each event is RUN, or the first edit, fault or recovery that has these words. No run may do harm."""
    model, state = edits.model(is_thorough=True), healthy_cluster(size)
    runbook = Runbook(model)
    for words in events:
        if words == RUN:
            outcome = interpreter.outcomes(runbook, state, interpreter.Notes())[0]
            assert not outcome.harm, wording.run(outcome, None)
            state = outcome.state
        else:
            possible = (*model.edits(state), *model.faults(state), *model.recoveries(state))
            state = next(new for text, new in possible if words in text)
    return state


def found(edits, *events, size=3):
    """Returns the last sentence of the finding."""
    return check(edits, *events, size=size).finding.conclusion.rpartition("for ever. ")[2]


@pytest.mark.parametrize(
    "events",
    [
        [CRASH_IN_COMMIT],
        [LAST_COMMIT_ON_ONE],
        [ERRANT_WRITE],
        ["lose the node of demo-mysql-0-0 for good, but its server runs on"],
        ["changes the pod template"],
    ],
    ids=" ".join,
)  # test_full_search.py has every edit and fault
def test_the_bundled_runbook_passes_with_nothing_left_open(edits, events):
    verdict = check(edits, *events)
    assert not verdict.finding, checking.text(verdict)
    assert (verdict.conditions, verdict.not_covered, verdict.edited) == ([], [], [])


def pod(number):
    return f"demo-mysql-{number}-0"


def test_a_voter_is_kept_while_a_commit_that_it_has_acknowledged_waits_for_a_second(edits):
    waits = [f"{pod(2)} freezes", f"{pod(3)} freezes", f"{pod(4)} freezes", f"{pod(1)} crashes", RUN]
    ends = [f"{pod(2)} runs again", f"{pod(0)} crashes", f"{pod(2)} freezes"]
    state = after(edits, [*waits, *ends, f"{pod(3)} runs again", f"{pod(4)} runs again", RUN], 5)
    assert state.acknowledged <= state.primary.held


def test_a_silent_replica_stays_a_voter_because_its_source_may_be_the_primary_again(edits):
    moves = [f"failover to {pod(1)}", RUN, RUN, f"failover to {pod(0)}", RUN]
    away = [f"{pod(2)} is cut off from all but", RUN, *moves, "The network is whole"]
    state = after(edits, [*away, f"only the relay log of {pod(2)}. {pod(0)} crashes", f"{pod(2)} freezes", RUN], 3)
    assert state.acknowledged <= state.primary.held


def test_what_a_silent_voter_got_from_a_former_primary_does_not_hold_up_the_return_from_an_outage(edits):
    failover = [f"{pod(0)} and {pod(1)} are cut off from all but", RUN, RUN]
    outage = ["Every server crashes", "The network is whole", *(f"{pod(number)} starts" for number in range(1, 5))]
    assert after(edits, [*failover, *outage, RUN], 5).primary.writable


def test_a_replica_that_hears_a_former_primary_does_not_hold_up_a_failover(edits):
    first = [f"cannot reach {pod(4)}", f"{pod(0)} crashes", RUN, f"{pod(0)} starts", RUN]
    state = after(edits, [*first, f"{pod(1)} crashes", "The network is whole", RUN], 5)
    assert state.term.pod != pod(1) and state.primary.writable


def test_a_replica_that_someone_has_made_writable_gets_no_clients_before_its_commits_wait(edits):
    events = [f"makes the replica {pod(2)} writable", f"only the relay log of {pod(2)}. {pod(0)} crashes", RUN, RUN]
    state = after(edits, events, 3)
    assert state.primary.name == pod(2) and state.primary.has_clients


def test_a_freeze_passes(edits):
    edits.insert(FREEZE.format(step="[remove_instances, restart_pod]"), before="Fence a lost primary")
    verdict = check(edits, "spec.instances to 1")
    assert not verdict.finding and len(verdict.conditions) == 1


@pytest.mark.parametrize(
    ("task", "event", "conclusion"),
    [
        ("Fence a lost primary", LAST_COMMIT_ON_ONE, NO_PRIMARY),
        ("Let the primary take writes", "Every server crashes", NO_PRIMARY),
        ("Make every other server", "stops the replication", "demo-mysql-1-0 is down."),
        ("Make each commit wait", "spec.instances to 1", "The cluster has 3 instances."),
        ("Replace the diverged", ERRANT_WRITE, "demo-mysql-1-0 is down."),
        ("Delete the volumes of retired", "spec.instances to 1", "is retired, but still has its pod or PVC."),
        ("Hand over to the replica", "a failover", "demo-mysql-2-0 has not taken over as requested."),
    ],
)
def test_a_step_that_is_left_out_is_missed(edits, task, event, conclusion):
    edits.delete(task)
    assert found(edits, event).endswith(conclusion)


def test_a_step_that_acts_on_a_settled_cluster(edits):
    edits.replace("when: mysql.acks_are_wrong", "when: mysql.can_commit")
    assert found(edits) == "The store matches its spec, but the runbook does not stop acting."


def test_a_diverged_server_in_the_service_for_reads(edits):
    edits.replace('"{{ item.label }}"', "\"{{ item.label | replace('diverged', 'replica') }}\"", "steps/label_pods.yml")
    assert found(edits, ERRANT_WRITE) == "demo-mysql-1-0 serves reads, although it has an errant transaction."


def test_the_volumes_of_a_cluster_that_is_down_must_not_be_deleted(edits):
    tasks = """
    - kubernetes.core.k8s: {state: absent, kind: PersistentVolumeClaim, name: "data-{{ item }}"}
      loop: "{{ mysql.pods }}"
      when: mysql.down
    """
    edits.insert(tasks, before="Fence a lost primary")
    assert found(edits, "Every server crashes") == "The last copy of an acknowledged commit is given up."


def test_an_election_that_ignores_the_relay_log(edits, monkeypatch):
    monkeypatch.setattr(group, "received", lambda _node: group.Gtids())
    assert found(edits, LAST_COMMIT_ON_ONE) == "demo-mysql-1-0 takes writes, although it lacks an acknowledged commit."


def test_an_election_that_does_not_wait_for_a_silent_voter(edits, monkeypatch):
    def choose(servers):
        return election.Choice(max(servers.seen_voters, key=lambda node: group.held(node).count(), default=None), "")

    monkeypatch.setattr(election, "_successor", choose)
    assert "acknowledged commit" in found(edits, LAST_COMMIT_ON_ONE, "cannot reach demo-mysql-2-0")


def test_a_failover_without_fencing(edits, monkeypatch):
    monkeypatch.setattr(election, "open_receivers", lambda _group: [])
    monkeypatch.setattr(election, "is_lost", lambda servers, *_: not servers.primary)
    monkeypatch.setattr(election, "followers_of", lambda *_: [])
    monkeypatch.setattr(guards, "refuse_opening", lambda *_: None)
    assert "takes writes, although it lacks" in found(edits, "cannot reach demo-mysql-0-0")


def test_the_model_notices_two_servers_that_commit():
    state = healthy_cluster(3)
    state = after_traffic(state.changed(state.servers[2:], writable=True, has_clients=True, receiving=False))
    assert state.harm == "demo-mysql-2-0 acknowledges a commit, although it lacks one that was acknowledged before."


def test_a_promotion_of_a_server_with_an_errant_transaction(edits, monkeypatch):
    monkeypatch.setattr(group.Group, "_own_writes", lambda _self, _node: group.Gtids())
    assert "errant transaction" in found(edits, ERRANT_WRITE, "demo-mysql-0-0 crashes")


def test_a_restart_of_the_primary_is_refused_whatever_the_runbook_says(edits, monkeypatch):
    edits.replace("when: mysql.restartable_pods | length > 0", "when: mysql.outdated_pods | length > 0")
    primary = "{{ __mysql_members | selectattr('pod', 'eq', mysql.primary.pod) | first | combine({'outage': true}) }}"
    edits.replace('"{{ mysql.restartable_pods[0] }}"', f'"{primary}"', "steps/restart_pod.yml")
    assert found(edits, "changes the pod template") == "demo-mysql-0-0 has an old pod template."
    monkeypatch.setattr(guards, "refuse_restart", lambda _group, _node: None)
    assert found(edits, "changes the pod template").startswith("The primary demo-mysql-0-0 is stopped")

import pytest

from plugins.module_utils.etcd.asker import Asker
from plugins.module_utils.turns import TURNS, in_turns


class FakeMember:
    def __init__(self, number):
        self.number, self.leader, self.errors, self.size, self.auth, self.listed = number, "1", [], 0, False, []
        self.requests = 0

    def call(self, _):
        self.requests += 1
        header = {"member_id": self.number, "cluster_id": "9"}
        status = {"header": header, "version": "3.5.30", "errors": self.errors, "dbSize": self.size}
        return status | ({"leader": self.leader} if self.leader else {})

    def members(self):
        self.requests += 1
        return self.listed

    def read_demands_login(self):
        self.requests += 1
        return self.auth


def answers(members):
    asker = Asker({str(each.number): each for each in members}, 2**30, 50)
    while True:
        yield from asker.answers_under_one_leader()


@pytest.mark.parametrize("quiet_calls", range(TURNS))
@pytest.mark.parametrize(
    ("member", "change", "calls"),
    [
        (0, {"leader": "2"}, 1),
        (0, {"leader": None}, 1),
        (0, {"errors": ["memberID:2 alarm:NOSPACE"]}, 1),
        (0, {"auth": True}, TURNS),
        (0, {"listed": [{"id": "4"}]}, TURNS),
        (1, {"size": 2**29}, TURNS),
        (2, {"leader": None}, TURNS),
    ],
    ids=str,
)
def test_each_change_is_seen_in_time(quiet_calls, member, change, calls):
    members = [FakeMember(number) for number in (1, 2, 3)]
    results = answers(members)
    first = next(results)
    assert all(next(results) == first for _ in range(quiet_calls))
    vars(members[member]).update(change)
    assert [next(results) for _ in range(calls)][-1] != first


def test_a_quiet_cluster_gets_under_half_of_the_questions():
    members = [FakeMember(number) for number in (1, 2, 3)]
    results = answers(members)
    for _ in range(1 + TURNS):
        next(results)
    assert sum(each.requests for each in members) == 5 + TURNS + 4


@pytest.mark.parametrize("count", range(8))
def test_the_turns_cover_every_question(count):
    turns = in_turns(range(count))
    shares = [next(turns) for _ in range(TURNS)]
    assert {question for share in shares for question in share} == set(range(count))
    assert all(shares) or not count

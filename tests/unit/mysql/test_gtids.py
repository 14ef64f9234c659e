"""GTID arithmetic agrees with Python's own sets."""

import random

from plugins.module_utils.mysql.gtids import Gtids

A, B = "3e11fa47-71ca-11e1-9e33-c80aa9429562", "9f0c2f5e-0000-11e1-9e33-c80aa9429562"


def written(transactions):
    return Gtids.parse(",\n".join(f"{origin}:{number}" for origin, number in transactions))


def test_the_arithmetic_is_that_of_sets():
    chance, every = random.Random(1), [(origin, n) for origin in (A, B, f"{A}:tag") for n in range(1, 9)]
    for _ in range(500):
        one, other = (set(chance.sample(every, chance.randrange(len(every)))) for _ in range(2))
        assert written(one) | written(other) == written(one | other)
        assert written(one) - written(other) == written(one - other)
        assert (written(one) <= written(other)) == (one <= other)
        assert written(one & other) <= written(one) and written(one).count() == len(one)
        assert Gtids.parse(str(written(one))) == written(one)


def test_it_reads_what_a_server_prints():
    found = Gtids.parse(f"{A.upper()}:1-5:7:etl:1-2:fix:4,\n{B}:1")
    assert str(found) == f"{A}:1-5:7,{A}:etl:1-2,{A}:fix:4,{B}:1"
    assert found.of(A).count() == 9 and not Gtids.parse("")

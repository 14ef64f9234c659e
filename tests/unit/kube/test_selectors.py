import pytest

from rolecall.kube import selectors


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", True),
        ("a=1,b==2", True),
        ("a=2", False),
        ("a!=1", False),
        ("c!=1", True),
        ("a in (0, 1),b notin (1,3)", True),
        ("a in (2,3)", False),
        ("a,!c", True),
        ("!a", False),
        ("main", False),
        ("a>0", True),
    ],
)
def test_label_queries(query, expected):
    assert selectors.matches(selectors.parse(query), {"a": "1", "b": "2"}) is expected

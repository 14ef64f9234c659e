import pytest

from rolecall.config.profile import NATIVE
from rolecall.kube.objects import Key, Kind
from rolecall.proxy.ownership import RETAIN, Owner

OWNER = Owner(Key(Kind("example.com", "v1", "Widget", "widgets", True), "ns", "one"), "new", profile=NATIVE)


def child_of(name, uid):
    reference = {"apiVersion": "example.com/v1", "kind": "Widget", "name": name, "uid": uid}
    return {"namespace": "ns", "ownerReferences": [reference]}


@pytest.mark.parametrize(
    ("existing", "owned"),
    [
        (None, True),
        (child_of("one", "new"), True),
        (child_of("one", "deleted-a-moment-ago"), True),
        (child_of("two", "other"), False),
        ({"namespace": "ns"}, False),
        (child_of("one", "new") | {"annotations": {RETAIN: "true"}}, False),
    ],
)
def test_who_owns_a_written_object(existing, owned):
    assert OWNER.should_own({}, existing) is owned
    assert not OWNER.should_own({"annotations": {RETAIN: ""}}, existing)

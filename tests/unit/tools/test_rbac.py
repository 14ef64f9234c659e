from hypothesis import given
from hypothesis import strategies as st

from rolecall_tools import rbac

CALLS = st.builds(
    rbac.RecordedCall,
    st.sampled_from(["", "apps"]),
    st.sampled_from(["a", "b", "a/status"]),
    st.sampled_from(["get", "list", "patch"]),
    st.booleans(),
)


@given(st.sets(CALLS))
def test_the_roles_grant_each_call_once_and_nothing_else(calls):
    granted = [
        ((group, resource, verb), role["kind"])
        for role in rbac.manifests(calls, "name", None, all_namespaces=False)
        for rule in role["rules"]
        for group in rule["apiGroups"]
        for resource in rule["resources"]
        for verb in rule["verbs"]
    ]
    assert sorted(each for each, _ in granted) == sorted({call[:3] for call in calls})
    assert {each for each, kind in granted if kind == "ClusterRole"} == {
        call[:3] for call in calls if not call.own_namespace
    }

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rolecall.kube import field_paths

KEYS = st.sampled_from(["a", "b", "example.com/c"])
VALUES = st.recursive(
    st.integers(0, 2) | st.lists(st.integers(0, 1), min_size=1, max_size=2),
    lambda inner: (
        st.dictionaries(KEYS, inner, min_size=1)
        | st.dictionaries(st.sampled_from("xy"), inner, min_size=1).map(
            lambda each: [{"name": n, "v": v} for n, v in each.items()]
        )
    ),
    max_leaves=8,
)
OBJECTS = st.fixed_dictionaries({"spec": VALUES})


@given(OBJECTS, OBJECTS)
def test_each_difference_has_a_name_that_leads_back_to_it(before, after):
    for path in field_paths.differing(before, after):
        assert field_paths.parse_ignored_field(f"Kind/name:{field_paths.text(path)}").path == path
        assert field_paths.get(before, path) != field_paths.get(after, path)


@given(OBJECTS, OBJECTS)
def test_putting_a_field_back_removes_that_difference_and_makes_no_other(before, after):
    differences = set(field_paths.differing(before, after))
    for path in differences:
        mended = field_paths.put(after, path, field_paths.get(before, path))
        assert field_paths.get(mended, path) == field_paths.get(before, path)
        assert all(field_paths.get(mended, other) == field_paths.get(after, other) for other in differences - {path})


def test_status_and_bookkeeping_are_no_difference():
    assert not list(
        field_paths.differing({"metadata": {"generation": 1}}, {"metadata": {"generation": 2}, "status": {"a": 1}})
    )


@pytest.mark.parametrize(
    "entry", ["spec.replicas", "Deployment", "Deployment:", "Deployment:spec..x", "Deployment:a[b"]
)
def test_a_bad_entry_is_refused_with_an_example(entry):
    with pytest.raises(ValueError, match="such as Deployment:spec"):
        field_paths.parse_ignored_field(entry)

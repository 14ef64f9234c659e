import pytest

from plugins.filter.workloads import TEMPLATE_CHECKSUM, claims_smaller_than, override_pod

SERVER = {"name": "server", "env": [{"name": "A", "value": "1"}], "command": ["a", "b"], "livenessProbe": {}}
WORKLOAD = {"spec": {"template": {"metadata": {"labels": {"shard": "0"}}, "spec": {"containers": [SERVER]}}}}


def template(*overrides):
    return override_pod(WORKLOAD, *overrides)["spec"]["template"]


def test_an_override_merges_by_name_replaces_other_lists_and_removes_with_null():
    server = {"name": "server", "env": [{"name": "B"}], "command": ["c"], "livenessProbe": None}
    assert template({"spec": {"containers": [{"name": "sidecar"}, server]}})["spec"]["containers"] == [
        {"name": "server", "env": [{"name": "A", "value": "1"}, {"name": "B"}], "command": ["c"]},
        {"name": "sidecar"},
    ]


def test_an_override_cannot_take_a_pod_out_of_its_selector():
    labels = template({"metadata": {"labels": {"shard": "9", "team": "shop"}}})["metadata"]["labels"]
    assert labels == {"shard": "0", "team": "shop"}


def test_a_container_without_a_name_is_refused():
    with pytest.raises(ValueError, match="give every item of containers a name"):
        template({"spec": {"containers": [{"image": "x"}]}})


def test_the_checksum_follows_the_template():
    plain, same, other = (
        template(override)["metadata"]["annotations"][TEMPLATE_CHECKSUM]
        for override in ({}, {"spec": {}}, {"spec": {"hostname": "x"}})
    )
    assert plain == same != other


def test_sizes_are_compared_as_quantities():
    claims = [
        {"metadata": {"name": size}, "spec": {"volumeName": "v", "resources": {"requests": {"storage": size}}}}
        for size in ("1536Mi", "1.5G", "2G", "1610612735", "2e9", "1Ti")
    ]
    assert claims_smaller_than(claims, "1.5Gi") == ["1.5G", "1610612735"]

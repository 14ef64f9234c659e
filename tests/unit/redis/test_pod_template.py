import pytest

from plugins.filter.pod_template import TEMPLATE_CHECKSUM, is_template_of, override_pod, override_template
from plugins.filter.redis_memory import redis_with_default_maxmemory
from plugins.filter.workloads import pvcs_smaller_than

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
    assert pvcs_smaller_than(claims, "1.5Gi") == ["1.5G", "1610612735"]


def test_ports_are_told_apart_by_their_protocol():
    tcp, udp = {"containerPort": 53, "name": "tcp"}, {"containerPort": 53, "protocol": "UDP", "name": "udp"}
    first = {"spec": {"containers": [{"name": "dns", "ports": [tcp, udp]}]}}
    second = {
        "spec": {"containers": [{"name": "dns", "ports": [{"containerPort": 53, "protocol": "TCP", "name": "x"}]}]}
    }
    assert template(first)["spec"]["containers"][1]["ports"] == [tcp, udp]
    assert template(first, second)["spec"]["containers"][1]["ports"] == [tcp | {"protocol": "TCP", "name": "x"}, udp]


@pytest.mark.parametrize(("field", "key"), [("imagePullSecrets", "name"), ("hostAliases", "ip")])
def test_other_lists_that_kubernetes_merges(field, key):
    one, two = ({"spec": {field: [{key: value}]}} for value in "ab")
    assert template(one, two)["spec"][field] == [{key: "a"}, {key: "b"}]


def test_directives_delete_and_replace():
    def env(*items):
        return template({"spec": {"containers": [{"name": "server", "env": list(items)}]}})["spec"]["containers"][0][
            "env"
        ]

    assert env({"name": "A", "$patch": "delete"}) == []
    assert env({"$patch": "replace"}, {"name": "B"}) == [{"name": "B"}]


def test_spread_constraints_merge_by_topology_and_restart_nothing_by_themselves():
    def constraint(key, when):
        return {"topologyKey": key, "whenUnsatisfiable": when}

    def spread(ours, theirs):
        base = {"metadata": {}, "spec": {"topologySpreadConstraints": ours}}
        merged = override_template(base, {"spec": {"topologySpreadConstraints": theirs}})
        return merged["spec"]["topologySpreadConstraints"], merged["metadata"]["annotations"][TEMPLATE_CHECKSUM]

    hard, soft, rack = (
        constraint("host", "DoNotSchedule"),
        constraint("host", "ScheduleAnyway"),
        constraint("rack", "X"),
    )
    assert spread([hard], [rack]) == ([hard, rack], spread([], [rack])[1])
    assert spread([hard], [soft])[0] == [soft]
    assert spread([hard], [soft, hard])[0] == [hard, soft]
    assert spread([hard], [])[0] == []


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ({"containers": [{"name": "server", "resources": {"limits": {"memory": "512Mi"}}}]}, [str(2**28)]),
        ({"resources": {"limits": {"memory": "1G"}}}, ["500000000"]),
        ({}, []),
    ],
)
def test_maxmemory_follows_the_merged_limit_and_keeps_the_checksum(override, expected):
    merged = override_pod(WORKLOAD, {"spec": override})
    found = redis_with_default_maxmemory(merged, 0.5)["spec"]["template"]
    assert [each["value"] for each in found["spec"]["containers"][0]["env"][1:]] == expected
    assert is_template_of(found, [merged])

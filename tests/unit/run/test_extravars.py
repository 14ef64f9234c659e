import json

import pytest

from plugins.plugin_utils import schedule
from rolecall.config import durations
from rolecall.config.watch import Watch
from rolecall.kube import selectors
from rolecall.proxy import calls
from rolecall.run import extravars
from rolecall.sdk import snake_case
from tests.support.cluster import ROOT

# Recorded from Operator SDK v1.42.3.
VECTORS = json.loads((ROOT / "tests/data/snake-case-vectors.json").read_text())


def test_snake_case_matches_operator_sdk():
    assert {key: snake_case.convert(key) for key in VECTORS} == VECTORS


def test_keys_are_renamed_at_every_depth_and_values_never():
    assert snake_case.rename_keys({"aKey": [{"bKey": "cValue"}], "": 1}) == {"a_key": [{"b_key": "cValue"}], "": 1}


@pytest.mark.parametrize("rename", [True, False])
@pytest.mark.parametrize(
    "key", ["ansible_host", "ansible_become_exe", "_ansible_no_log", "inventory_hostname", "hostvars"]
)
def test_keys_that_steer_ansible_are_left_out(key, rename):
    watch = Watch(version="v1", kind="Secret", role="r", snakeCaseParameters=rename)
    found = extravars.from_resource(watch, {"metadata": {"name": "n"}, "spec": {key: "x", "size": 1}})
    assert set(found) == {"size", "ansible_operator_meta", "__secret", "__secret_spec", "_rolecall_resource"}
    assert found["ansible_operator_meta"] == {"name": "n", "namespace": ""}


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90s", 90), ("1h30m", 5400), ("1.5h", 5400), ("250ms", 0.25), ("10ms", 0.01), ("1ns", 1e-6), ("0s", 0), ("0", 0)],
)
def test_durations(text, seconds):
    assert durations.parse(text) == schedule.seconds(text) == seconds


@pytest.mark.parametrize("text", ["3000000h", "99999999h"])
def test_a_duration_that_stands_for_never_is_the_longest_there_is(text):
    assert durations.parse(text) == schedule.seconds(text) == 2**63 / 1e9


@pytest.mark.parametrize(
    "text", [30, "30", "", "5 m", "1d", "-1s", "+1s", "10mm", "1.2.3s", "s", "1s\n", "9" * 400 + "h", None]
)
def test_what_is_no_duration(text):
    with pytest.raises(ValueError, match="such as 30s"):
        durations.parse(text)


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


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/api/v1/namespaces", ("", "v1", "", "namespaces", "", "")),
        ("/api/v1/namespaces/n", ("", "v1", "", "namespaces", "n", "")),
        ("/api/v1/namespaces/n/status", ("", "v1", "", "namespaces", "n", "status")),
        ("/api/v1/namespaces/n/pods/p/proxy/a/b", ("", "v1", "n", "pods", "p", "proxy")),
        ("/apis/apps/v1/namespaces/n/deployments/", ("apps", "v1", "n", "deployments", "", "")),
    ],
)
def test_api_paths(path, expected):
    assert calls.target(path) == calls.Target(*expected)
    assert not calls.is_discovery(path)

import json

import pytest

from rolecall.config.watch import Watch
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

import json

import pytest

from plugins.filter.api_faults import passing_fault


def quoted(code, message="no"):
    return f"Failed to apply object: {json.dumps({'message': message, 'code': code}).encode()}"


@pytest.mark.parametrize("code", [409, 429, 500, 502, 503, 504])
def test_a_bad_moment_is_found_in_a_task_and_in_its_items(code):
    assert passing_fault({"msg": quoted(code)}) == quoted(code)
    assert passing_fault({"msg": "One or more items failed", "results": [{}, {"msg": quoted(code)}]}) == quoted(code)


def test_helm_has_only_the_message():
    assert passing_fault({"msg": "Failure", "stderr": "Error: create: failed to create: Too many requests"})


@pytest.mark.parametrize(
    "message", [quoted(403), quoted(422), quoted(500, "failed to create typed patch object: .evn"), "give a name", None]
)
def test_a_refusal_is_none(message):
    assert not passing_fault({"msg": message})

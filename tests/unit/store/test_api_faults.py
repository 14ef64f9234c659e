import json

import pytest

from plugins.filter.api_faults import failure_message, passing_fault


def quoted(code, message="no"):
    return f"Failed to apply object: {json.dumps({'message': message, 'code': code}).encode()}"


@pytest.mark.parametrize("code", [409, 429, 500, 502, 503, 504])
def test_a_temporary_error_is_found_in_a_task_and_in_its_items(code):
    assert passing_fault({"msg": quoted(code)}) == quoted(code)
    assert passing_fault({"msg": "One or more items failed", "results": [{}, {"msg": quoted(code)}]}) == quoted(code)


def test_a_temporary_helm_error_is_recognised_by_its_message():
    assert passing_fault({"msg": "Failure", "stderr": "Error: create: failed to create: Too many requests"})


@pytest.mark.parametrize(
    "message", [quoted(403), quoted(422), quoted(500, "failed to create typed patch object: .evn"), "give a name", None]
)
def test_a_permanent_error_is_not_temporary(message):
    assert not passing_fault({"msg": message})


def test_a_failed_loop_is_explained_by_its_failed_item():
    items = [{"msg": "fine"}, {"failed": True, "msg": "refused"}]
    assert failure_message({"msg": "One or more items failed", "results": items}) == "refused"
    assert (failure_message({"msg": "plain"}), failure_message({})) == ("plain", "it gave no message")

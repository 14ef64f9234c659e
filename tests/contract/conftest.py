"""The store contract: every test here runs once for each kind in kinds.py."""

import uuid

import pytest

from tests.contract.kinds import KINDS


@pytest.fixture(scope="module", params=KINDS, ids=lambda kind: kind.ID)
def kind(request):
    return request.param


@pytest.fixture
def store(kind, restricted):
    """A store with a new name, which the test must `declare` or `start`. It is deleted afterwards."""
    store = kind(restricted, f"{kind.ID[0]}{uuid.uuid4().hex[:5]}")
    yield store
    restricted.kubectl("delete", store.resource, "--ignore-not-found", "--wait=false")

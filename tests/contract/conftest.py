"""The store contract: every test here runs once for each kind in kinds.py.

The tests of one pytest process share an operator and a namespace. Several processes may share a sandbox, so a test here
changes nothing outside its namespace.
"""

import os
import uuid
from pathlib import Path

import pytest

from tests.contract.kinds import KINDS
from tests.support.store_fixtures import Operators

COSTLY_FIXTURES = {"redundant", "failing_roles"}
LONGEST_FILES = {"test_restores.py", "test_records.py"}


@pytest.hookimpl(tryfirst=True)  # before xdist reads the groups
def pytest_collection_modifyitems(config, items):
    """Keeps the tests of a kind that share a costly fixture on one worker. The others go to whichever is free.

    The longest tests start first, so that the workers end together.
    """
    if os.environ.get("TEST_ONE_KIND"):
        keep_one_kind(config, items)
    own = [position for position, item in enumerate(items) if item.path.parent == Path(__file__).parent]
    ordered = sorted((items[position] for position in own), key=lambda item: item.path.name not in LONGEST_FILES)
    for position, item in zip(own, ordered, strict=True):
        items[position] = item
        for fixture in COSTLY_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(f"{fixture}-{item.callspec.params['kind'].ID}"))


def keep_one_kind(config, items):
    """Gives each test that is marked `store_kit` to one kind, in turn, so that CI does not grow with every new store.

    A kind with IN_CI takes no turn, and gets only the tests that it names there.
    """
    takers = [kind for kind in KINDS if not kind.IN_CI]
    names = sorted({item.originalname for item in items if item.get_closest_marker("store_kit")})

    def is_kept(item):
        kind = item.callspec.params.get("kind") if hasattr(item, "callspec") else None
        if kind in KINDS and kind.IN_CI:
            return item.originalname.startswith(kind.IN_CI)
        return item.originalname not in names or kind is takers[names.index(item.originalname) % len(takers)]

    config.hook.pytest_deselected(items=[item for item in items if not is_kept(item)])
    items[:] = filter(is_kept, items)


@pytest.fixture(scope="session")
def operator(start_session_operator):
    return Operators(start_session_operator)


@pytest.fixture(scope="session")
def restricted(session_namespace, operator):
    session_namespace.kubectl("label", "ns", session_namespace.name, "pod-security.kubernetes.io/enforce=restricted")
    return session_namespace


@pytest.fixture(scope="module", params=KINDS, ids=lambda kind: kind.ID)
def kind(request):
    return request.param


@pytest.fixture
def store(kind, restricted):
    """A store with a new name, which the test must `declare` or `start`. It is deleted afterwards.

    So are the stores and backups that are named after it, which would slow down the operator in later tests.
    """
    store = kind(restricted, f"{kind.ID[0]}{uuid.uuid4().hex[:5]}")
    yield store
    names = restricted.kubectl("get", f"{kind.KIND},{kind.BACKUP}", "-o", "name").stdout
    left = [name for name in names.split() if f"/{store.name}" in name]
    restricted.kubectl("delete", store.resource, *left, "--ignore-not-found", "--wait=false")

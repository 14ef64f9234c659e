"""The basic backup and restore, for CI. tests/contract/test_restores.py has the harder cases, and is slow."""

import pytest

from tests.contract.kinds import KINDS
from tests.support.waiting import eventually


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.ID)
def test_a_new_store_restored_from_a_backup_has_exactly_the_data_of_that_moment(namespace, start_operator, kind):
    start_operator(inside=True)
    original = kind(namespace, "original").start()
    original.back_up("first")
    original.write({"later": "written after the backup"})
    original.remove()
    eventually(lambda: not original.children("pods,persistentvolumeclaims"))

    restored = kind(namespace, "restored")
    restored.declare(restoreFrom={"backup": "first"}).wait_for()
    restored.assert_holds(kind.DATA | {"later": None})
    restored.remove()

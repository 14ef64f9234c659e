"""The bundled runbooks pass the whole search that `rolecall role check` does, whichever steps are held."""

import pytest

from rolecall_tools.model_check import checking, search
from tests.support.runbook_edits import Edits

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("role", [role for role in checking.models() if role != "mysql_cluster"])
def test_any_steps_may_be_held_at_any_time(role, tmp_path, monkeypatch):
    edits = Edits(tmp_path, role)
    edits.let_any_step_be_held()
    monkeypatch.setattr(search, "MOST_CONDITIONS", 20)
    verdict = edits.check(None)
    assert verdict.conditions and not verdict.finding, checking.text(verdict)


def test_the_runbook_of_mysql_passes(tmp_path):
    """Holds would make too many states here, so test_mysql_histories.py tries them."""
    verdict = Edits(tmp_path, "mysql_cluster").check(None)
    assert not (verdict.finding or verdict.conditions or verdict.not_covered), checking.text(verdict)

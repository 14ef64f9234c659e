"""The bundled runbooks pass the whole search that `rolecall role check` does, whichever steps are held."""

import pytest

from rolecall_tools.model_check import checking, search
from rolecall_tools.model_check.runbook import Runbook
from tests.support.runbook_edits import Edits

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("role", checking.models())
def test_any_steps_may_be_held_at_any_time(role, tmp_path, monkeypatch):
    edits = Edits(tmp_path, role)
    for step in Runbook(edits.model()).steps:
        hold = f"- rolecall.ops.hold: {{step: {step}, reason: Held, message: Held.}}\n  when: cr.status.{step} is defined\n"
        edits.insert(hold, before="Carry out the deletion policy")
    monkeypatch.setattr(search, "MOST_CONDITIONS", 20)
    verdict = edits.check(None)
    assert verdict.conditions and not verdict.finding, checking.text(verdict)

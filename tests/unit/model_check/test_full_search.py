"""The bundled runbooks pass the whole search that `rolecall role check` does."""

import pytest

from rolecall_tools.model_check import checking
from rolecall_tools.model_check.content import Content

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("model", checking.models().values())
def test_a_bundled_runbook_passes(model):
    verdict = checking.check(model(Content()))
    assert not (verdict.finding or verdict.conditions or verdict.not_covered), checking.text(verdict)

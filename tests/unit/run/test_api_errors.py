"""An error of the API server reads as a sentence, wherever a role passes it on."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rolecall.run.events import EventReader
from rolecall.run.outcome import Report
from rolecall.run.redaction import Secrets
from rolecall.util.api_errors import readable

DENIED = (
    'statefulsets.apps "cache-shard-0" is forbidden: '
    "ValidatingAdmissionPolicy 'require-name' with binding 'all' denied request: add a name"
)


def quoted(message, as_bytes=True):
    status = {"kind": "Status", "message": message, "reason": "Invalid", "details": {"causes": [{"message": "x"}]}}
    text = json.dumps(status | {"code": 422}, separators=(",", ":"))
    return f"Failed to apply object: {(text + chr(10)).encode() if as_bytes else text}"


@pytest.mark.parametrize("as_bytes", [True, False])
def test_an_admission_policy_is_named_first(as_bytes):
    expected = "Admission policy require-name refused statefulsets/cache-shard-0: add a name"
    assert readable(quoted(DENIED, as_bytes)) == expected


def test_the_text_around_and_between_two_errors_is_kept():
    text = f"Correct the spec. {quoted('one')}; {quoted('two')}. Nothing {{else}} changed."
    expected = "Correct the spec. Failed to apply object: one; Failed to apply object: two. Nothing {else} changed."
    assert readable(text) == expected


def test_reports_conditions_and_events_are_made_readable():
    raw, condition = quoted("no"), {"type": "Monitored", "status": "False", "reason": "Refused"}
    report = Report().updated({"message": raw, "conditions": [condition | {"message": raw}]})
    result = {"event": {"type": "Warning", "reason": "Refused", "message": raw}}
    data = {"task": "Say it", "resolved_action": "rolecall.ops.event", "res": result}
    (event,) = EventReader([]).read({"event": "runner_on_ok", "event_data": data})
    assert {report.message, report.conditions["Monitored"]["message"], event.message} == {"Failed to apply object: no"}


@given(st.text("ab\"'\\", min_size=1, max_size=6), st.booleans())
def test_a_password_in_an_error_is_still_masked(middle, as_bytes):
    password = f"first{middle}last"
    secrets = Secrets({"metadata": {"name": "one"}})
    secrets.note({"stringData": {"password": password}})
    assert "first" not in secrets.mask(readable(quoted(f"bad value {password} here", as_bytes)))

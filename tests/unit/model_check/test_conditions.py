"""A condition that fails a real run is an error, with a correction. One that Ansible accepts is not."""

import json
import os
import subprocess
import sys

import pytest

from rolecall.errors import UsageError
from rolecall_tools.model_check import conditions
from rolecall_tools.model_check.runbook import Runbook
from tests.support.runbook_edits import Edits

LABELS = "cr.metadata.labels"
NOTE = "cr.metadata.annotations['a.dev/freeze']"
CORRECTED = {
    "query('items', [1])": "query('items', [1]) | length > 0",
    "true and (lookup('env', 'FREEZE'))": "true and (lookup('env', 'FREEZE')) == 'true'",
    "q('items', [1]) | length or false": "q('items', [1]) | length > 0 or false",
    f"{LABELS}.freeze == 'true'": f"{LABELS}.freeze | default('') == 'true'",
    f"{LABELS}.freeze": f"{LABELS}.freeze | default('') == 'true'",
    f"{LABELS}.freeze | default(false)": f"{LABELS}.freeze | default(false) == 'true'",
    f"'freeze' in {LABELS}": f"'freeze' in {LABELS} | default({{}})",
    f"{LABELS}.get('freeze') == 'a'": f"({LABELS} | default({{}})).get('freeze') == 'a'",
    f"{NOTE} is match('t')": f"{NOTE} | default('') is match('t')",
    f"{LABELS} is defined and {LABELS}.freeze == 'a'": f"{LABELS} is defined and {LABELS}.freeze | default('') == 'a'",
    "cr.status.size > 1": "cr.status.size is defined and cr.status.size > 1",
}
ACCEPTED = [
    *CORRECTED.values(),
    "not query('items', [1])",
    "(query('items', [1]) or false) and true",
    "lookup('vars', 'flag')",
    f"{LABELS}.freeze is defined",
    f"{LABELS}.freeze is undefined or {LABELS}.freeze == 'a'",
    f"{LABELS}.freeze | bool | default(false)",
    f"{LABELS}.get('freeze') | default('') == 'a'",
    f"'freeze' in {LABELS} | default({{}}) and {LABELS}['freeze'] == 'a'",
    f"'labels' in cr.metadata and 'freeze' in {LABELS}",
    "'size' in cr.status and cr.status.size > 1",
    f"{LABELS}.freeze == 'a' if {LABELS}.freeze is defined else false",
    f"({LABELS} | default({{}})).get('freeze', '') != '' and {LABELS}.freeze != 'no'",
    "cr.status.paused | default(false)",
]
RESOURCES = [
    {"metadata": {}, "status": {}},
    {"metadata": {"labels": {"a": "b"}, "annotations": {"a": "b"}}, "status": {}},
    {"metadata": {"labels": {"freeze": "true"}, "annotations": {"a.dev/freeze": "true"}}, "status": {"size": 3}},
]
PRINT_THOSE_THAT_FAIL = """
import json, sys
from ansible.errors import AnsibleError
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar, trust_as_template
init_plugin_loader()
conditions, resources = json.load(sys.stdin)
for condition in conditions:
    try:
        for cr in resources:
            Templar(variables={"cr": cr, "flag": True}).evaluate_conditional(trust_as_template(condition))
    except AnsibleError:
        print(condition)
"""


@pytest.fixture
def verify(tmp_path):
    def verify(*tasks):
        edits = Edits(tmp_path, "etcd_cluster")
        edits.write(json.dumps(tasks))
        conditions.verify(Runbook(edits.model()))

    return verify


def test_ansible_fails_on_the_same_conditions(tmp_path):
    given = json.dumps([[*CORRECTED, *ACCEPTED], RESOURCES])
    command, home = [sys.executable, "-c", PRINT_THOSE_THAT_FAIL], {"ANSIBLE_HOME": str(tmp_path)}
    done = subprocess.run(command, input=given, env=os.environ | home, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == [*CORRECTED]


@pytest.mark.parametrize("condition", CORRECTED)
def test_the_error_has_the_corrected_condition(verify, condition):
    with pytest.raises(UsageError, match=r"^roles/etcd_cluster/tasks/main\.yml:1: ") as error:
        verify({"fail": None, "when": condition})
    assert str(error.value).endswith(f"Write the condition as: {CORRECTED[condition]}")


def test_what_ansible_accepts_is_accepted(verify):
    verify(*({"fail": None, "when": condition} for condition in ACCEPTED))
    read, guard = f"{LABELS}.freeze == 'a'", f"{LABELS}.freeze is defined"
    verify(
        {"fail": {"msg": f"{{{{ {LABELS}.freeze }}}}"}, "when": [guard, read]},
        {"when": guard, "block": [{"fail": None, "when": read}]},
        {"set_fact": {"labelled": f"{{{{ {guard} }}}}"}},
        {"fail": None, "when": f"labelled and {read}"},
        {"fail": None, "when": "label is defined", "vars": {"label": f"{{{{ {LABELS}.freeze }}}}"}},
    )


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({"fail": None, "when": "frozen", "vars": {"frozen": "{{ query('items') }}"}}, "as: frozen | length > 0"),
        (
            {"set_fact": {"frozen": f"{{{{ {LABELS}.freeze == 'a' }}}}"}},
            "has no metadata.labels.freeze. Add `| default",
        ),
    ],
)
def test_a_variable_does_not_hide_the_mistake(verify, task, message):
    with pytest.raises(UsageError) as error:
        verify(task)
    assert message in str(error.value)

"""Small roles for the kind Probe, each with a bug that one oracle of `rolecall drill` must find."""

import base64
import json
import sys
from typing import NamedTuple

import yaml

from tests.support.project import applying, config_map, probe

PAGE = applying(config_map("page", text="{{ text }}"), "Write the page")
READ = "- {name: Read, set_fact: {names: \"{{ query('kubernetes.core.k8s', kind='ConfigMap', namespace=ns) | map(attribute='metadata.name') }}\"}}\n"
EDIT = {"edits": [{"name": "reword", "spec": {"text": "two"}}]}
WITNESS = (
    "import json, sys\nfor line in sys.stdin: print(json.dumps({'problem': 'lost' * ('reword' in line)}), flush=True)"
)


def when(condition, task):
    """Adds a `when` to a task that is written on one line, in YAML flow style."""
    return f"{task.rstrip()[:-1]}, when: {json.dumps(condition)}}}\n"


def deleting(name, task):
    return f"- {{name: {task}, kubernetes.core.k8s: {{state: absent, kind: ConfigMap, namespace: '{{{{ ns }}}}', name: {name}}}}}\n"


def secret(name, **data):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": data}


def _creating(definition, name, **keywords):
    """One line of YAML: a task that writes `definition` without server-side apply."""
    task = {"name": name, "kubernetes.core.k8s": {"namespace": "{{ ns }}", "definition": definition}} | keywords
    return f"- {json.dumps(task)}\n"


PASSWORD_PREFIX = "planted-password-"
READ_SECRETS = "- {name: Read, set_fact: {names: \"{{ query('kubernetes.core.k8s', kind='Secret', namespace=ns) | map(attribute='metadata.name') }}\"}}\n"
NEW_PASSWORD = f'- {{name: Generate, set_fact: {{password: "{PASSWORD_PREFIX}{{{{ (10 ** 15) | random }}}}"}}}}\n'
STORED_PASSWORD = when(
    "'server' in names",
    "- {name: Reuse, set_fact: {password: \"{{ lookup('kubernetes.core.k8s', kind='Secret', namespace=ns, resource_name='server').data.password | b64decode }}\"}}",
)
SERVER, CLIENT = secret("server", password="{{ password }}"), secret("client", password="{{ password }}")
TWO_TASKS = _creating(SERVER, "Tell the server", when="'server' not in names") + _creating(
    CLIENT, "Tell the client", when="'client' not in names"
)
ONE_LOOP = _creating(
    "{{ item }}",
    "Tell both",
    loop=[SERVER, secret("client", uri="db://app:{{ password }}@db")],
    when="item.metadata.name not in names",
    no_log=True,
)
TWO_DEFINITIONS = _creating([config_map("page"), config_map("index")], "Write both")
# kubectl stands for any module or program that writes twice.
TWO_CALLS = "- {name: Create and label, shell: 'kubectl -n {{ ns }} create configmap page; kubectl -n {{ ns }} label configmap page seen=yes'}\n"


class Bug(NamedTuple):
    tasks: str
    case: str
    oracle: str
    expected_output: tuple[str, ...]
    scenario: dict = {}  # noqa: RUF012
    corrected: str = ""  # the same tasks without the bug


BUGS = {
    "the second step is skipped if the first is done": Bug(
        READ
        + when("'page' not in names", PAGE)
        + when("'page' not in names", applying(config_map("index"), "Index it")),
        "kill-1",
        "same-end",
        ("killed after 'Write the page' (roles/probe/tasks/main.yml:2)", "ConfigMap index: is missing", "'Index it'"),
    ),
    "two tasks write one generated password, each only if absent": Bug(
        READ_SECRETS + NEW_PASSWORD + TWO_TASKS,
        "kill-1",
        "stays-equal",
        (
            "killed after 'Tell the server' (roles/probe/tasks/main.yml:3)",
            "Secret client: data.password does not match data.password of Secret server, but does in the clean runs; "
            "written by 'Tell the client' (roles/probe/tasks/main.yml:4)",
        ),
        corrected=READ_SECRETS + NEW_PASSWORD + STORED_PASSWORD + TWO_TASKS,
    ),
    "a loop writes one generated password and a URI with it, each only if absent": Bug(
        READ_SECRETS + NEW_PASSWORD + ONE_LOOP,
        "kill-inside-1",
        "stays-equal",
        (
            "killed inside 'Tell both' (roles/probe/tasks/main.yml:3), after it created Secret server and before POST Secret client",
            "Secret client: data.uri does not match data.password of Secret server",
        ),
        corrected=READ_SECRETS + NEW_PASSWORD + STORED_PASSWORD + ONE_LOOP,
    ),
    "a task with two definitions is skipped if the first exists": Bug(
        READ + when("'page' not in names", TWO_DEFINITIONS),
        "kill-inside-all",
        "same-end",
        ("killed inside 'Write both' (roles/probe/tasks/main.yml:2)", "ConfigMap index: is missing"),
        corrected=TWO_DEFINITIONS,
    ),
    "a command that writes twice is skipped if its first write is done": Bug(
        READ + when("'page' not in names", TWO_CALLS),
        "kill-inside-1",
        "same-end",
        ("killed inside 'Create and label'", "before PATCH ConfigMap page", "metadata.labels.seen is absent"),
    ),
    "a lock outlives its run": Bug(
        READ
        + "- {name: Respect the lock, assert: {that: \"'lock' not in names\"}}\n"
        + when("'page' not in names", applying(config_map("lock"), "Lock"))
        + PAGE
        + deleting("lock", "Unlock"),
        "kill-1",
        "converges",
        ("killed after 'Lock'", "Respect the lock"),
        {"timeout": "30s"},
    ),
    "each run writes the time": Bug(
        applying(config_map("page", at="at {{ now().timestamp() }}"), "Write the time"),
        "clean",
        "stays-put",
        ("'Write the time' (roles/probe/tasks/main.yml:1) changes something", "ConfigMap page: data.at is"),
    ),
    "unfinished work is thrown away": Bug(
        READ
        + when("'done' not in names", deleting("page", "Start afresh"))
        + PAGE
        + applying(config_map("done"), "Mark it as done"),
        "api-lost-reply",
        "no-extras",
        (
            "the reply to PATCH ConfigMap in 'Write the page'",
            "ConfigMap page: deleted once, but never in the clean run",
        ),
    ),
    "Ready is reported although a write failed": Bug(
        PAGE.rstrip()[:-1] + ", ignore_errors: true}",
        "api-conflict",
        "stays-put",
        ("409 for PATCH ConfigMap in 'Write the page'", "it reported Ready, but the next run had work to do"),
    ),
    "an edit leaves the old object": Bug(
        applying(config_map("page-{{ text }}"), "Write the page"),
        "direct-1",
        "route",
        ("ConfigMap page-one: is missing, but exists in the clean run",),
        EDIT,
    ),
    "a bad spec leaves an object behind": Bug(
        PAGE + when("text == 'bad'", applying(config_map("broken"), "Give up")),
        "bad-1",
        "heals",
        ("ConfigMap broken: exists, but not in the clean run; written by 'Give up'",),
        {"bad": [{"spec": {"text": "bad"}, "hold": "1s"}]},
    ),
    "an existing object is never corrected": Bug(
        READ + when("'page' not in names", PAGE),
        "hand-edit",
        "same-end",
        ("ConfigMap page had its data.text changed", 'data.text is "onex", but "one" in the clean run'),
    ),
    "state is kept in status": Bug(
        when("cr.status.seeded is not defined", applying(config_map("page", text="{{ text }}"), "Seed the page"))
        + "- {name: Note it, rolecall.ops.report: {status: {seeded: true}}}\n",
        "restore",
        "comes-back",
        ("the namespace was deleted", 'ConfigMap page: data.text is "two", but "one" before', "'Seed the page'"),
        EDIT,
    ),
    "an edit has no effect": Bug(
        READ + when("'page' not in names", PAGE),
        "clean",
        "verify",
        ("at 'reword'", "Compare"),
        EDIT | {"verify": "verify.yml"},
    ),
    "the witness reports data loss": Bug(
        PAGE, "clean", "witness", ("at 'reword'", "lost"), EDIT | {"witness": [sys.executable, "-c", WITNESS]}
    ),
}
VERIFY = """
- hosts: localhost
  gather_facts: false
  tasks:
    - name: Compare
      assert:
        that: lookup('kubernetes.core.k8s', kind='ConfigMap', namespace=scenario_namespace, resource_name='page').data.text == cr.spec.text
"""


def drill(cluster, project, tasks, *flags, **scenario):
    project.tasks(tasks)
    project.write("verify.yml", VERIFY)
    project.write("drill.yaml", yaml.safe_dump({"resource": probe(text="one")} | scenario))
    return cluster.rolecall("drill", "drill.yaml", "--jobs=2", *flags, cwd=project.folder, check=False)


def assert_found(cluster, project, bug, *flags):
    result = drill(cluster, project, bug.tasks, f"--case={bug.case}", *flags, **bug.scenario)
    assert result.returncode == 3, result.stdout + result.stderr
    for text in (f"{bug.case}: FAILED", f" {bug.oracle}: at ", *bug.expected_output):
        assert text in result.stdout, result.stdout
    written = [result.stdout, result.stderr, *(each.read_text() for each in project.folder.glob(".rolecall/drill/*/*"))]
    for form in (PASSWORD_PREFIX, base64.b64encode(PASSWORD_PREFIX[:15].encode()).decode()):
        assert form not in "".join(written)
    return result.stdout

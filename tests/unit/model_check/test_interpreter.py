"""The interpreter gives tasks the meaning that Ansible does, and refuses what it cannot be sure of."""

import os
import subprocess
import sys

import pytest

from rolecall.errors import UsageError
from rolecall_tools.model_check import interpreter, outside, references
from rolecall_tools.model_check.runbook import Runbook
from tests.support.runbook_edits import Edits

OBSERVE = "- import_tasks: observe.yml\n"
RESTART = "{rolecall.ops.etcd_restart_member: {name: demo-etcd-1-0, uid: x}}"


@pytest.fixture
def edits(tmp_path):
    return Edits(tmp_path, "etcd_cluster")


def outcomes(edits, text=None):
    """Returns every way that one run on three healthy members can go."""
    if text:
        edits.write(OBSERVE + text)
    runbook = Runbook(edits.model())
    references.verify(runbook)
    return interpreter.outcomes(runbook, next(runbook.model.starts())[1], interpreter.Notes())


def test_the_interpreter_and_ansible_agree(edits, tmp_path):
    edits.write('- set_fact: {seen: "{{ seen + [word] }}"}\n', "note.yml")
    edits.write("- set_fact: {open: false}\n- {include_tasks: note.yml, vars: {word: included}}\n", "close.yml")
    edits.write("""
    - set_fact: {seen: [], open: true, word: fact}
    - {include_tasks: note.yml, vars: {word: parameter}}
    - {import_tasks: note.yml, vars: {word: hidden by the fact}}
    - {include_tasks: close.yml, when: open}
    - set_fact: {open: true}
    - {import_tasks: close.yml, when: open}
    - set_fact: {open: true}
    - when: open
      block:
        - include_tasks: close.yml
        - {include_tasks: note.yml, vars: {word: never}}
    - include_tasks: note.yml
      loop: "{{ [{'n': 1}, {'n': 2}, {'n': 3}] | map(attribute='n') }}"
      loop_control: {loop_var: number, index_var: position}
      when: number is odd and seen | length == 3
      vars: {word: "{{ number }} at {{ position }}"}
    - block:
        - {fail: {msg: ignored}, ignore_errors: true, register: ignored}
        - {debug: , failed_when: ignored is failed, ignore_errors: true, register: judged}
        - {include_tasks: note.yml, vars: {word: never}, when: judged is succeeded}
        - {assert: {that: [ignored is failed, missing.a.b | default(false)]}}
        - {include_tasks: note.yml, vars: {word: never}}
      rescue:
        - {include_tasks: note.yml, vars: {word: rescue}}
      always:
        - {include_tasks: note.yml, vars: {word: always}}
    - {set_fact: {missing: 1}, when: false, register: result}
    - {set_fact: {last: "{{ item }}"}, with_items: [[1], [2, 3]], register: looped}
    - {include_tasks: note.yml, vars: {word: "{{ [result is skipped, last, looped.results | length] }}"}}
    - assert:
        that: seen == ['parameter', 'fact', 'included', '1 at 0', '3 at 2', 'rescue', 'always', [true, 3, 3]]
    - {name: The end, meta: end_role}
    - fail: {msg: not ended}
    """)
    assert [outcome.ended_by.name for outcome in outcomes(edits)] == ["The end"]

    (tmp_path / "play.yml").write_text("- {hosts: localhost, gather_facts: false, roles: [etcd_cluster]}")
    command = [sys.executable, "-m", "ansible", "playbook", "play.yml"]
    home = {"ANSIBLE_HOME": str(tmp_path / "home")}
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | home, capture_output=True, text=True, input="")
    assert done.returncode == 0 and "All assertions passed" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("condition", "parts"),
    [
        ("a or b and c", ("or", ("a", "b and c"))),
        ("not a and b", ("and", ("not a", "b"))),
        ("not x in [a or b]", ("not", ("x in [a or b]",))),
        ("(a or b) | bool", ("same", ("a or b",))),
        ("a or b if c else d", ("if", ("c", "a or b", "d"))),
        ("(a or b) == c", ("", ())),
        ("x is not defined", ("", ())),
        ("f('a and b', c or d)", ("", ())),
    ],
)
def test_a_condition_is_split_at_its_outermost_operator(condition, parts):
    assert outside.split(condition) == parts


@pytest.mark.parametrize(
    ("before", "condition", "free"),
    [
        ("", "lookup('env', 'A') == '1' and not etcd.has_quorum", ["lookup('env', 'A') == '1'"]),
        ("", "not etcd.has_quorum and now().hour > 1", []),
        ("", "cr.metadata.annotations.a is defined", ["cr.metadata.annotations.a is defined"]),
        ("", "cr.metadata.get('labels', {}) | length > 0", ["cr.metadata.get('labels', {}) | length > 0"]),
        ("", "cr.metadata.name == 'prod'", ["cr.metadata.name == 'prod'"]),
        ("", "cr.spec.size == 3 and cr.spec.tls.enabled", ["cr.spec.tls.enabled"]),
        ("", "store_pods | default([]) | length > 0", ["store_pods | default([]) | length > 0"]),
        ("- {uri: {url: x}, register: answer}\n", "answer.status == 200", ["answer.status == 200"]),
        ("- set_fact: {late: '{{ now().hour > 20 and etcd.has_quorum }}'}\n", "late", ["now().hour > 20"]),
    ],
)
def test_what_comes_from_outside_takes_both_values(edits, before, condition, free):
    found = outcomes(edits, f'{before}- block: [{RESTART}]\n  when: "{condition}"\n')
    assert [[choice.text for choice in outcome.choices] for outcome in found] == [free] * 2 ** len(free)
    acts = bool(free) and "not etcd" not in condition
    assert (bool(found[0].actions), bool(found[-1].actions)) == (False, acts)


def test_the_same_text_has_one_value_in_a_run_unless_it_reads_another_result(edits):
    ask, use = "- {uri: {url: x}, register: answer}\n", "- {set_fact: {seen: true}, when: answer.ok}\n"
    assert len(outcomes(edits, ask + use + use)) == 2
    assert len(outcomes(edits, ask + use + ask + use)) == 4


def test_the_name_of_the_resource_is_known_where_it_names_a_pod(edits):
    tasks = "- set_fact: {pod: '{{ cr.metadata.name }}-etcd-2-0'}\n- k8s: {state: absent, kind: pod, name: '{{ pod }}'}"
    assert outcomes(edits, tasks)[0].actions[0].effect.text == "restarts demo-etcd-2-0"


def test_the_view_is_undefined_before_it_is_observed(edits):
    edits.write(f"- when: etcd.has_quorum\n  block:\n    - fail:\n{OBSERVE}")
    with pytest.raises(UsageError, match=r"main\.yml:1: etcd is not set yet\. Move this task below"):
        outcomes(edits)


@pytest.mark.parametrize("module", ["uri", "wait_for"])
def test_a_rescue_runs_because_a_task_may_fail(edits, module):
    found = outcomes(edits, f"- block: [{{{module}: }}]\n  rescue: [{RESTART}]\n")
    assert [[action.effect.text for action in outcome.actions] for outcome in found] == [[], ["restarts demo-etcd-1-0"]]


HOLD = "- rolecall.ops.hold: {step: %s, reason: Freeze, message: Wait.}"


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ("- {fail: , when: false and etcd.has_qourum}", "etcd has no field has_qourum. Did you mean has_quorum?"),
        ("- {fail: , when: \"etcd['lost'] | default(false)\"}", "etcd has no field lost."),
        ("- {fail: , when: etcd.leader.helthy}", "there is no field helthy."),
        ("- {debug: {msg: '{{ etcd.leader.nmae }}'}}", "there is no field nmae."),
        ("- {fail: , when: \"etcd.voters | selectattr('helthy') | length > 0\"}", "helthy"),
        ("- {fail: , when: ectd is defined}", "nothing sets the variable ectd. Did you mean etcd?"),
        ("- {fail: , when: cr.spec.sise | default(3) == 1}", "cr.spec has no field sise. Did you mean size?"),
        ("- {fail: , when: etcd.voters | lenght > 0}", "there is no filter lenght. Did you mean length?"),
        ("- {fail: , when: etcd.size >}", "not valid Jinja"),
        ("- {fail: , when: etcd.voters}", "Ansible needs true or false from a condition, but this gives list."),
        ("- {fail: , whne: true}", "this has: fail, whne. Did you mean when?"),
        ("- {fail: , when: true, when: false}", "this key is given twice"),
        ("- {fail: , when: a, vars: {a: '{{ a }}'}}", "a variable refers to itself."),
        ("- rolecall.ops.hodl: {}", "there is no module rolecall.ops.hodl."),
        ("- include_tasks: steps/remove.yml", "the check finds no file steps/remove.yml"),
        ("- include_tasks: main.yml", "Does roles/etcd_cluster/tasks/main.yml include itself?"),
        ("- {debug: , with_dict: {}}", "does not support `with_dict`. Use `loop`."),
        ("- {debug: , tags: [never]}", "does not support `check_mode: true` or the tag `never`."),
        ("- include_vars: ours.yml", "does not support ansible.builtin.include_vars."),
        ("- meta: flush_handlers", "does not support `meta: flush_handlers`."),
        ("- k8s: {state: absent, kind: Pod, label_selectors: [a=b]}", "cannot tell which Pod this changes."),
        ("- k8s: {state: absent, kind: Pod, name: '{{ now() }}'}", "cannot tell what this task does"),
        (HOLD % "remove_membr", "no tasks/steps/remove_membr.yml. Did you mean remove_member?"),
        (HOLD % "remove_member", "no task below this hold includes steps/remove_member.yml."),
        (HOLD.replace("Freeze", "change freeze") % "remove_member", "CamelCase"),
        ("- rolecall.ops.hold: {step: remove_member}", "a hold takes step, reason and message"),
    ],
)
def test_a_mistake_is_an_error_with_its_file_and_line(edits, tasks, message):
    with pytest.raises(UsageError) as error:
        outcomes(edits, tasks)
    assert str(error.value).startswith("roles/etcd_cluster/tasks/main.yml:2: ") and message in str(error.value)


def test_a_file_as_windows_saves_it_reads_like_a_clean_one(edits):
    edits.write("").write_bytes(b"\xef\xbb\xbf" + f"{OBSERVE}- {RESTART}".replace("\n", "\r\n").encode())
    assert [action.task.line for action in outcomes(edits)[0].actions] == [2]


def test_an_error_in_a_later_state_comes_with_the_events_that_lead_there(edits):
    edits.write(f"{OBSERVE}- {{fail: , when: not etcd.leader.healthy}}")
    with pytest.raises(UsageError, match=r"(?s)main.yml:2: .*healthy.*\n  1\. The operator cannot reach demo-etcd-0-0"):
        edits.check(1, starts=lambda: iter([next(edits.model().starts())]))

"""The warm engine's speed-ups change no result on ansible-core 2.18."""

import textwrap

import pytest
import yaml

from tests.support.sdk_role import ENGINES


def test_facts_that_are_gathered_later_are_seen_and_no_task_changes_them(role):
    before = [
        {"setup": {"gather_subset": "!all,!min,user"}},
        {"setup": {"gather_subset": "!all,!min,env"}},
        {"debug": {"msg": "{{ ansible_env.update(ADDED=1) }} {{ vars.ansible_facts.env.update(ADDED=1) }}"}},
        {"set_fact": {"kept": 1, "cacheable": True}},
        {"set_fact": {"kept": True, "cacheable": True}},
    ]
    templates = ["{{ ansible_user_id is string }}", "{{ 'PATH' in ansible_env }}", "{{ 'ADDED' in ansible_env }}"]
    templates += ["{{ 'ADDED' in ansible_facts.env }}", "{{ ansible_facts.kept | type_debug }}"]
    templates += ["{{ ansible_user_id | type_debug }} {{ ansible_facts.user_id | type_debug }}"]
    expected = [True, True, False, False, "bool", "AnsibleUnsafeText AnsibleUnsafeText"]
    assert role.values(templates, before=before) == expected


@ENGINES
def test_a_change_made_through_vars_ends_with_its_task(role, warm):
    role.project.write("roles/probe/defaults/main.yml", "ports: [1]\nlimits: {cpu: [1]}")
    changes = ["vars.ports.append(2)", "vars['limits'].cpu.clear()", "vars.limits.update(memory=2)"]
    changes += ["vars.get('zones').pop()", "vars.seen.append(2)", "vars.echo.stdout_lines.append(2)"]
    names = "{{ [vars.ports, vars.limits, vars.zones, vars.seen, vars.echo.stdout_lines] }}"
    before = [
        {"set_fact": {"seen": [1]}},
        {"command": "echo 1", "register": "echo"},
        {"set_fact": {"during": "".join(f"{{% set _ = {change} %}}" for change in changes) + names}},
        {"debug": {"msg": "{{ vars.ports.append(item) }}{{ missing }}"}, "loop": [3, 4], "ignore_errors": True},
    ]
    during, after = role.values(["{{ during }}", names], {"zones": ["a"]}, warm, before=before)
    assert during == [[1, 2], {"cpu": [], "memory": 2}, [], [1, 2], ["1", 2]]
    assert after == [[1], {"cpu": [1]}, ["a"], [1], ["1"]]


@pytest.mark.parametrize("native", [False, True], ids=["classic", "native"])
def test_a_list_that_is_rendered_twice_is_the_same_under_both_engines(isolated_role, monkeypatch, native):
    monkeypatch.setenv("ANSIBLE_JINJA2_NATIVE", str(native))
    isolated_role.project.write(
        "roles/probe/defaults/main.yml",
        yaml.safe_dump({"ports": "[{{ size }}, 2]", "words": "[{{ size }}, true]", "broken": "[{{ size }}"}),
    )
    templates = ["{{ ports.append(7) }}", "{{ ports | length }}", *["{{ words | type_debug }}", "{{ broken }}"] * 2]
    warm, stock = (isolated_role.values(templates, {"size": 3}, warm=warm) for warm in (True, False))
    assert warm == stock
    assert warm[1:4] == ([2, "str", "[3"] if native else ["2", "list", "[3"])


def test_bytes_and_sets_in_the_result_of_a_fast_module_become_text_and_lists(role):
    module = """
        from ansible.module_utils.basic import AnsibleModule
        AnsibleModule({}).exit_json(found={b"key": [b"caf\\xc3\\xa9"], "unique": {1}})
    """
    role.project.write("roles/probe/library/raw_result.py", textwrap.dedent(module))
    before = [{"raw_result": {}, "register": "result"}]
    found = role.values("{{ result.found }}", before=before, fastModules=["raw_result"])
    assert found == {"key": ["café"], "unique": [1]}


def test_the_cached_distribution_facts_equal_those_of_stock_ansible(isolated_role):
    facts = "{{ ansible_facts | dict2items | selectattr('key', 'match', 'lsb|distribution') | items2dict }}"
    stock, first, second = (
        isolated_role.values(facts, warm=warm, before=[{"setup": {}}]) for warm in (False, True, True)
    )
    assert stock["distribution"]
    assert stock == first == second

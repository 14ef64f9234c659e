"""With the sdk profile, Jinja in a resource is never evaluated, while the role's own templates still are.

In the test names, "text" is a string from the resource or from a task's result, and "stays text" means that Jinja in it
is not evaluated. Otherwise anyone who can edit a resource could run code in the operator.
"""

import base64
import json
import textwrap

import pytest
import yaml

from tests.support.sdk_role import ENGINES

JINJA, EVALUATED = "{{6*7007}}", "42042"
# A spec that contains JINJA in some form, and the expressions with which a role could read it.
WAYS_TO_READ = [
    ({"text": JINJA}, ["text", "cr.spec.text | trim", "hostvars.localhost.text ~ ''", "lookup('vars', 'text') ~ ''"]),
    ({"text": JINJA}, ["lookup('list', text ~ '')", "lookup('template', 'v.j2', template_vars={'v': text ~ ''})"]),
    ({"keys": {JINJA: 1}}, ["keys | list | first", "(keys | dict2items)[0].key"]),
    ({"odd": {"__ansible_vault": JINJA, "__ansible_unsafe": 1}}, ["odd.__ansible_vault"]),
    ({"odd": {"__ansible_vault": 1, JINJA: 1}}, ["odd | last ~ ''"]),
    ({"spaced": JINJA.replace("{{", "{ {")}, ["spaced | replace(' ', '')"]),
    ({"a": JINJA[0], "b": JINJA[1:]}, ["a ~ b", "lookup('list', a ~ b)"]),
    ({"coded": base64.b64encode(f"{JINJA}  ".encode()).decode()}, ["coded | b64decode | trim"]),
    ({"coded": json.dumps([JINJA]).replace("{", "\\u007b")}, ["lookup('list', (coded | from_json)[0])"]),
]


@pytest.mark.parametrize(("name", "warm"), [("current", True), ("2.18", True), ("2.18", False)])
def test_text_stays_text_however_a_role_reads_it(role, name, warm):
    role.project.write("roles/probe/templates/v.j2", "{{ v }}")
    for spec, expressions in WAYS_TO_READ if warm else WAYS_TO_READ[1:2]:
        copies = {f"copy{number}": f"{{{{ {each} }}}}" for number, each in enumerate(expressions)}
        again = {each: f"{{{{ {each} }}}}" for each in copies}
        before = [{"set_fact": copies}, {"set_fact": again}]
        found = role.values(list(again.values()), spec, warm, before=before, ansibleCore=name)
        assert dict(zip(expressions, found, strict=True)) == dict.fromkeys(expressions, JINJA)


def test_text_stays_text_when_ansible_would_convert_it_to_a_template(role):
    role.project.write("roles/probe/defaults/main.yml", "other: \"{{ '%s' | format(1) }}\"")
    header = "#jinja2:variable_start_string:'[[',variable_end_string:']]'\n[[6*7007]]"
    spec = {"header": header, "keys": {header: 1}, "listed": str([JINJA]).replace("{", "\\173"), "half": JINJA[1:]}
    copies = {
        "a": "{{ header }}",
        "b": "{{ keys | first }}",
        "c": "{{ listed | default('{{ x }}') }}",
        "d": "{ {{- half }}",
        "e": "{{ vars['listed'] }}",
    }
    templates = [f"{{{{ {name} }}}}" for name in copies]
    found = role.values(templates, spec, before=[{"set_fact": copies}], snakeCaseParameters=False)
    assert found == [header, header, [JINJA], JINJA, [JINJA]]


def test_text_that_a_task_has_fetched_stays_text(role):
    role.project.write("roles/probe/templates/outer.j2", "{% include 'inner.j2' %}")
    role.project.write("roles/probe/templates/inner.j2", "{{ lookup('list', got.stdout ~ '') }}")
    fetched = role.project.write("fetched", JINJA)
    copies = {
        "a": "{{ hostvars.localhost.got.stdout ~ '' }}",
        "b": "{{ lookup('list', got.stdout ~ '') }}",
        "c": f"{{{{ lookup('list', lookup('file', '{fetched}') ~ '') }}}}",
        "d": "{{ lookup('template', 'outer.j2') }}",
        "own": "{{ lookup('list', '{{ role_name }}/' ~ got.rc) }}",
    }
    before = [{"command": f"cat {fetched}", "register": "got"}, {"set_fact": copies}]
    assert role.values([f"{{{{ {name} }}}}" for name in copies], before=before) == [JINJA] * 4 + ["probe/0"]


@ENGINES
@pytest.mark.parametrize("note", [JINJA, "{{ registry }}"], ids=["other", "like the role's"])
def test_a_role_keeps_its_own_templates_beside_jinja_in_the_resource(role, warm, note):
    role.project.write("roles/probe/defaults/main.yml", "{registry: quay.io, pg_image: '{{ registry }}/pg'}")
    facts = {
        "by_name": "{{ vars[db.kind ~ '_image'] }}",
        "by_default": "{{ db.image | default('{{ registry }}/pg') }}",
        "from_whole": "{{ cr.spec.db.image | default('{{ registry }}/pg') }}",
        "built": "{{ '{{' }} {{ db.kind }}_image }}",
        "by_get": "{{ '{{' }} {{ db.get('kind') }}_image }}",
        "replaced": "{{ '{{ KIND_image }}' | replace('KIND', db.kind) }}",
        "mapped": r"{{ [db.kind] | map('regex_replace', '^(.+)$', '{{ \1_image }}') | first }}",
        "merged": "{{ db | combine({'image': '{{ registry }}/pg'}) }}",
        "words": "{{ {'all': db.note.split(), 'image': '{{ registry }}/pg'} }}",
        "as_json": "{{ db | to_json }}",
    }
    expected = {
        **{f"{{{{ {name} }}}}": "quay.io/pg" for name in (*[*facts][:-3], "size")},
        "{{ as_json | trim }}": {"kind": "pg", "port": 5432, "note": note},
        "{{ merged }}": {"kind": "pg", "port": 5432, "note": note, "image": "quay.io/pg"},
        "{{ words }}": {"all": note.split(), "image": "quay.io/pg"},
        "{{ lookup('list', '{{ registry }}/' ~ db.kind) }}": "quay.io/pg",
        "{{ lookup('list', '{{ registry }}') == 'quay.io' and lookup('list', '{{ db.port }}') is match('5') }}": True,
        "{{ merged.kind | type_debug }} {{ merged.note | type_debug }}": "str AnsibleUnsafeText",
        "{{ as_json is string and (as_json | from_json) == (db | to_yaml | from_yaml) == db }}": True,
        "{{ ('a: ' ~ (db.note | to_json)) | from_yaml }}": {"a": note},
    }
    before = [{"set_fact": facts, "when": "{{ db.port }} > 1"}]
    spec = {"db": {"kind": "pg", "port": 5432, "note": note}, "size": JINJA}
    found = role.values(list(expected), spec, warm, before=before, vars={"size": "{{ pg_image }}"})
    assert dict(zip(expected, found, strict=True)) == expected


def test_text_that_equals_one_of_the_roles_templates_stays_text(role):
    role.project.write("roles/probe/defaults/main.yml", "{password: hidden, url: '{{ password }}'}")
    text = "{{ password }}"
    spec = {"db": {"note": text, "loud": text.upper()}, "coded": base64.b64encode(text.encode()).decode()}
    spec |= {"all": [], "keys": {text: 1}}
    copies = {
        "{{ vars['db'].note ~ '' }}": text,
        "{{ vars.get('db').note ~ '' }}": text,
        "{{ vars['db'].loud | lower ~ '' }}": text,
        "{{ vars['coded'] | b64decode }}": text,
        "{{ vars.get('coded') | b64decode }}": text,
        "{% set decoded = coded | b64decode %}{% block a %}{{ decoded }}{% endblock %}": text,
        r"{{ coded | b64decode | regex_replace('{{\s*NAME\s*}}', '') }}": text,
        "{{ coded | b64decode if '{{' not in coded }}": text,
        "{{ keys | first }}{{ '{{' if not keys else '' }}": text,
        "{{ db.note ~ '' if db else '{{ password }}' }}": text,
        "{{ db.loud | replace('{{', '{{ ') | lower ~ '' }}": "{{  password }}",
        "{% set _ = all.append(coded | b64decode) %}{{ all[0] }}": text,
        "{% set _ = db.update(added=coded | b64decode) %}{{ db.added }}": text,
    }
    facts = {f"copy{number}": each for number, each in enumerate(copies)}
    found = role.values(
        [f"{{{{ {name} }}}}" for name in facts], spec, before=[{"set_fact": facts}], snakeCaseParameters=False
    )
    assert dict(zip(copies, found, strict=True)) == copies


@ENGINES
def test_text_stays_text_in_the_local_variables_of_an_included_file(role, warm):
    files = {
        "show": "{{ local }}",
        "joined": "{% set local = '' ~ text %}{% include 'show' %}",
        "parsed": "{% for local in listed | from_yaml %}{% include 'show' %}{% endfor %}",
        "key": "{% for local in keys %}{% include 'show' %}{% endfor %}",
        "grouped": "{% set local = [{'a': text ~ ''}] | groupby('a') %}{% include 'group' %}",
        "group": "{{ local[0][1][0].a }}",
        "own": "{% set local = '{{ role_name }}' %}{% include 'show' %}",
        "own_inside": "{% include 'own' %}",
        "header": "#jinja2:block_start_string:'<%',block_end_string:'%>'\n<% print lookup('list', '{{ role_name }}') %>",
    }
    for name, text in files.items():
        role.project.write(f"roles/probe/templates/{name}", text)
    expected = dict.fromkeys(["joined", "parsed", "key", "grouped"], JINJA)
    expected |= dict.fromkeys(["own", "own_inside", "header"], "probe")
    spec = {"text": JINJA, "listed": f"- '{JINJA}'", "keys": {JINJA: 1}}
    templates = {name: f"{{{{ lookup('template', '{name}') }}}}" for name in expected}
    assert role.values(templates, spec, warm, snakeCaseParameters=False) == expected


@ENGINES
def test_text_stays_text_in_the_name_of_a_task_file(role, warm):
    role.project.write(f"roles/probe/tasks/{EVALUATED}.yml", "- debug: {}")
    run = role.run([{"include_tasks": "{{ text }}.yml"}], {"text": JINJA}, warm)
    assert run.ending.exit_code and f"{JINJA}.yml" in run.output and EVALUATED not in run.output


@ENGINES
def test_text_stays_text_in_the_names_of_a_role_and_a_play(role, warm):
    role.project.write(
        "roles/other/tasks/main.yml", "- {name: seen, debug: {msg: '{{ [ansible_play_name, role_names] }}'}}"
    )
    role.project.write("other.yml", "- include_role: {name: '{{ text }}/../other'}")
    tasks = [{"include_tasks": "{{ file | default('{{ word }}.yml') }}"}]
    role.project.write("p.yml", yaml.safe_dump([{"name": "{{ listed }}", "hosts": "localhost", "tasks": tasks}]))
    run = role.run("", {"text": JINJA, "listed": str([JINJA]), "word": "other"}, warm, playbook="p.yml")
    assert run.results["seen"]["msg"] == [str([JINJA]), [f"{JINJA}/../other"]]


@ENGINES
def test_text_stays_text_in_the_message_of_a_task_that_failed_on_it(role, warm):
    role.project.write("roles/probe/templates/k.j2", "{{ {'small': 1}[text] }}")
    failing = {
        "k8s": {"kubernetes.core.k8s": {"template": "k.j2"}},
        "looped": {"kubernetes.core.k8s": {"template": "{{ text }}.j2"}, "loop": [1]},
        "label": {"debug": {}, "loop": [1], "loop_control": {"label": "{{ {}[text] }}"}},
        "retried": {"ping": {}, "failed_when": "{}[text] < 1", "until": "text in retried | string", "retries": 1},
        "file": {"include_vars": "{{ text }}.yml", "failed_when": "text in file.message"},
    }
    before = [task | {"register": name, "ignore_errors": True} for name, task in failing.items()]
    before += [{"block": [failing["k8s"]], "rescue": [{"set_fact": {"rescued": "{{ ansible_failed_result.msg }}"}}]}]
    templates = [f"{{{{ text in {name} | string }}}}" for name in (*failing, "rescued")]
    templates += ["{{ file is failed }}", "{{ retried.attempts == 1 and text in retried.failed_when_result }}"]
    assert role.values(templates, {"text": JINJA}, warm, before=before) == [True] * len(templates)


@pytest.mark.parametrize(("opener", "closer"), [("[[", "]]"), ("<<", ">>")])
def test_text_stays_text_in_the_delimiters_that_k8s_is_given(role, opener, closer):
    def block(code):
        return f"{opener} {code} {closer}"

    role.project.write("roles/probe/templates/k.j2", block(f"undef(texts ~ own ~ lookup('list', '{block(1)}'))"))
    template = {"path": "k.j2", "variable_start_string": opener, "variable_end_string": closer}
    task = {"kubernetes.core.k8s": {"template": template}, "vars": {"own": block("role_name")}}
    texts = [block("6*7007"), block("size")]
    assert f"{texts}probe1" in role.failure([task], {"texts": texts, "size": 3})


def test_the_interpreter_is_found_under_any_delimiters(role):
    assert role.values("{{ vars.ansible_python_interpreter == ansible_playbook_python }}") is True


@ENGINES
def test_a_key_of_the_role_keeps_its_template_in_a_copy_and_a_key_of_the_resource_stays_text(role, warm):
    role.project.write("roles/probe/defaults/main.yml", 'labels: {"{{ mode }}/part": x}')
    before = [{"set_fact": {"copy": "{{ labels }}", "theirs": "{{ given }}"}}]
    before += [{"set_fact": {"both": "{{ copy | list + theirs | list }}", "text": "{{ copy | to_nice_yaml }}"}}]
    found = role.values(["{{ both }}", "{{ text }}"], {"mode": "fast", "given": {JINJA: 1}}, warm, before=before)
    assert found == [["fast/part", JINJA], "'fast/part': x\n"]


def test_a_value_built_from_text_that_ansible_marks_unsafe_is_unsafe_as_a_whole(role):
    tasks = """
    - set_fact: {both: "{{ [summary, db.note, '{{ $labels.job }}'] }}"}
      vars: {summary: !unsafe "{{ $value }}"}
    - set_fact: {by_item: "{{ [item, '{{ $labels.job }}'] }}"}
      with_items: ["{{ db.note }}"]
    - {name: both, debug: {msg: "{{ both + by_item }}"}}
    """
    run = role.run(textwrap.dedent(tasks), {"db": {"note": JINJA}})
    assert run.results["both"]["msg"] == ["{{ $value }}", *[JINJA, "{{ $labels.job }}"] * 2]


@ENGINES
def test_text_without_jinja_changes_no_template(role, warm):
    role.project.write(
        "roles/probe/defaults/main.yml", "{registry: quay.io, pg_image: \"{{ registry | default('x') }}/pg\"}"
    )
    db = {"kind": "pg", "port": 5432, "schedule": "0 3 * * *", "note": 'It\'s the "main" one (for now)'}
    failed = {"conditions": [{"type": "Failure", "message": "Task 'a' (main.yml:1) failed: {{ size }} is undefined"}]}
    images = {
        "a": "{{ vars[db.kind ~ '_image'] }}",
        "b": "{{ db.image | default('{{ registry }}/pg') }}",
        "c": "{{ _test_rolecall_dev_probe.spec.image | default('{{ registry }}/pg') }}",
        "d": "{{ '{{' }} {{ db.kind }}_image | default('x') }}",
        "e": "{{ '{{ %s_image }}' | format(db.kind) }}",
        "g": "{{ db.image | default('{{ KIND_image }}') | replace('KIND', db.kind) }}",
        "h": "{{ opener }} {{ db.kind }}_image }}",
        "i": "{{ pattern | replace('KIND', db.kind) }}",
        "f": "{{ ({'a': {'b': 1}} | combine({'c': '{{ pg_image }}'})).c }}",
    }
    parts = {"opener": "{{ '{{' }}", "pattern": "{% raw %}{{ KIND_image }}{% endraw %}"}
    conditions = ["{{ db.port }} > 1", "'{{ db.schedule }}' == '0 3 * * *'", "{{ db }}.kind | default('') == 'pg'"]
    conditions += ["'{{ db.tier }}' == unset | default('default')", "{{ db.port }} in {{ (1e-05, db.port) }}"]
    db |= {"tier": "default"}
    checks = ["(db.port > 1) and db.keys()", "db.port | default(0) == {{ db.port }}"]
    db |= {"op": ">=", "json": '["a", "b"]', "address": "u:p%7Bx@h", "store": base64.b64encode(b"\xff{{ }}").decode()}
    before = [
        {"set_fact": images, "when": [*conditions, "'{{ cr.metadata.name }}' == 'one'"], "vars": parts},
        {"assert": {"that": "db.port | default(0) == {{ db.port }}"}},
        {"debug": "var=db.port|default(0)", "when": "{{ 'db.port > 1' if db.kind else 'db.port < 1' }}"},
        {"assert": 'that="unset | default(true)"'},
        {"assert": {"that": "{{ item }}"}, "loop": ["db.port <= {{ db.port }} + 1"], "when": "{{ gate }}"},
        {"assert": {"that": ["{{ item }}"]}, "loop": ["db.port <= {{ db.port }} + 1"], "when": "{{ item }}"},
        {"assert": {"that": "{{ item.key }}"}, "loop": "{{ rules | dict2items }}", "vars": {"rules": {"1 in [1]": 1}}},
        {"assert": {"that": ["db.port is version('1', '{{ db.op }}') and db.port >= 1"]}},
        {"assert": {"that": "{{ checks }}"}, "when": "{{ checks[1] }}", "vars": {"checks": checks}},
        {
            "assert": {"that": "{{ item }}"},
            "loop": "{{ checks }}",
            "vars": {"checks": checks[:1]},
            "when": "'a' in {{ db.json }} and {{ db.items() | list }}",
        },
    ]
    templates = [*(f"{{{{ {name} }}}}" for name in images), "{{ db.note | type_debug }}", "{{ cr | first }}"]
    found = role.values(templates, {"db": db}, warm, before=before, status=failed, vars={"gate": "db.port in [5432]"})
    assert found == ["quay.io/pg"] * len(images) + ["str", "apiVersion"]


@pytest.mark.parametrize(("warm", "native"), [(True, False), (True, True), (False, False)])
def test_text_never_becomes_part_of_an_expression(isolated_role, tmp_path, monkeypatch, warm, native):
    monkeypatch.setenv("ANSIBLE_JINJA2_NATIVE", str(native))
    call = f"lookup('pipe', 'touch {tmp_path}/ran')"
    spec = {"call": call, "quoted": f"' or {call} or '", "keys": {f"' or {call} or '": 1}, "flip": "b' or 'a"}
    spec |= {"bare": "1 or 1", "coded": base64.b64encode(call.encode()).decode(), "odd": call.replace("oo", "o-o")}
    in_double_quotes = call.replace("'", '"')
    spec |= {"escaped": rf"x\'] | default({in_double_quotes}) }}}}", "listed": json.dumps([f"{call} == ''"])}
    spec |= {"literal": rf"'a\' ~ {in_double_quotes} ~ \'b'"}
    spec |= {"in_yaml": {"__ansible_vault": 1, spec["quoted"]: 1}, call: {"__ansible_vault": 1}}
    spec |= {"method": "(6)['__mul__'](7)", "function": "+lookup", "arguments": f"('pipe', 'touch {tmp_path}/ran')"}
    tasks = [
        {"debug": {}, "when": "{{ method }} > 1"},
        {"debug": {"var": "{{ method }}"}},
        {"debug": {}, "when": "'' {{ function }} {{ arguments }}"},
        {"debug": {}, "when": "'' {{ function }} ('env', 'HOME')"},
        {"debug": {}, "when": "'{{ quoted }}' == 'a'"},
        {"debug": {}, "when": "'{{ item }}' == 'a'", "loop": "{{ keys | list }}"},
        {"debug": {}, "when": "'{{ flip | upper }}' == 'a'"},
        {"debug": {}, "when": "'{{ item }}' == 'a'", "loop": "{{ [flip | replace('b', 'c')] }}"},
        {"debug": {}, "when": "{{ check }}", "vars": {"check": "'{{ flip }}' == 'a'"}},
        {"debug": {}, "when": "'{{ [flip] }}' == 'a'"},
        {"debug": {}, "when": "{{ bare }} > 1"},
        {"debug": {}, "failed_when": "{{ coded | b64decode }}"},
        {"debug": {}, "changed_when": "{{ odd | replace('o-o', 'oo') }}"},
        {"assert": {"that": "{{ call }}"}},
        {"assert": {"that": "{{ [call] }}"}},
        {"debug": {"var": "{{ call }}"}},
        {"debug": {"var": "keys['{{ escaped }}']"}},
        {"assert": {"that": "{{ listed }}"}},
        {"assert": {"that": "{{ item }}"}, "loop": ["{{ call }} == ''"]},
        {"assert": {"that": "{{ item }}"}, "loop": "{{ listed }}"},
        {"debug": {}, "when": "{{ item }}", "loop": ["{{ call }} == ''"]},
        *[{"debug": {}, "when": "{{ literal }}"}] * native,
    ]
    rescued = [{"block": [task], "rescue": [{"meta": "noop"}]} for task in tasks]
    built = [{"set_fact": {"built": "{{ '{{' ~ call ~ '}}' }}"}}, {"name": "built", "debug": {"msg": "{{ built }}"}}]
    run = isolated_role.run(rescued + built, spec, warm, snakeCaseParameters=False)
    failed = [str(event["event_data"]["res"]) for event in run.events if event["event"] == "runner_on_failed"]
    assert ["Write its variables without {{ }}" in each for each in failed] == [True] * len(tasks)
    assert run.results["built"]["msg"] == f"{{{{{call}}}}}"
    assert not (tmp_path / "ran").exists()


def test_an_explicit_mark_unsafe_behaves_as_in_operator_sdk(role):
    templates = ["{{ text }}", "{{ word | type_debug }}", "{{ ansible_operator_meta.name | type_debug }}"]
    spec = {"text": JINJA, "word": "a"}
    assert role.values(templates, spec, markUnsafe=True) == [JINJA, "AnsibleUnsafeText", "str"]
    assert role.values(templates, spec, markUnsafe=False) == [EVALUATED, "str", "str"]


@ENGINES
def test_a_role_can_build_a_template_from_single_braces_but_text_cannot_complete_one(role, warm):
    role.project.write("roles/probe/defaults/main.yml", "{pg_image: quay.io/pg, brace: '{'}")
    own = [
        "{{ '{' ~ '{ pg_image }' ~ '}' }}",
        "{{ '{' }}{{ '{' }} {{ kind }}_image }}",
        "{{ '{' }}{ {{ kind }}_image }}",
        "{{ empty + '{' + '{ ' + kind + '_image }}' }}",
        "{{ '{' * 2 }} {{ kind }}_image {{ '}' * 2 }}",
        "{{ ['{', '{'] | join }} pg_image }}",
        "{{ ['{', '{ ', kind, '_image }}'] | join }}",
        "{{ brace }}{{ brace }} {{ kind }}_image }}",
        "{% set left = '{' %}{{ left ~ left }} {{ kind }}_image }}",
    ]
    text = [
        "{{ '{' ~ half }}",
        "{{ brace }}{{ half }}",
        "{{ theirs }}{{ theirs }}{{ half[1:] }}",
        "{{ coded | b64decode | replace('{' ~ '{ a', '') }}",
        "{{ coded | b64decode if brace * 2 not in coded }}",
    ]
    expected = dict.fromkeys(own, "quay.io/pg") | dict.fromkeys(text, JINJA)
    facts = {f"copy{number}": each for number, each in enumerate(expected)}
    spec = {"kind": "pg", "empty": "", "half": JINJA[1:], "theirs": "{"}
    spec |= {"coded": base64.b64encode(JINJA.encode()).decode()}
    found = role.values([f"{{{{ {name} }}}}" for name in facts], spec, warm, before=[{"set_fact": facts}])
    assert dict(zip(expected, found, strict=True)) == expected

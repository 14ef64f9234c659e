"""The guards' reading of an expression, against Jinja's own."""

import jinja2
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rolecall.engine import jinja_source, jinja_text

texts = st.lists(
    st.sampled_from(["'", '"', "\\", " or ", "a", "1", "(", ")", "[", "]", ",", " "]), min_size=1, max_size=9
)


def tokens(expression):
    try:
        return [(kind, text) for _, kind, text in jinja2.Environment().lex(f"{{{{{expression}}}}}")][1:-1]
    except jinja2.TemplateSyntaxError:
        return None


@given(texts.map("".join), st.sampled_from("'\""))
def test_text_that_passes_inside_quotes_is_one_string(text, quote):
    expression = f"{quote}{text}{quote}==x"
    if not jinja_text.has_code_from(expression, [text]) and (found := tokens(expression)):
        assert [kind for kind, _ in found] == ["string", "operator", "name"]


@given(texts.map("".join))
def test_text_that_passes_outside_quotes_has_no_name(text):
    if not jinja_text.has_code_from(f"x=={text}", [text]) and (found := tokens(text)):
        assert "name" not in [kind for kind, _ in found]


def calls(expression):
    try:
        return len(list(jinja2.Environment().parse(f"{{{{{expression}}}}}").find_all(jinja2.nodes.Call)))
    except jinja2.TemplateSyntaxError:
        return 0


def made_of(*parts):
    return st.lists(st.sampled_from([*parts, "(", ")", "()", "[", "]", "[1]", "'a'", " ", ",", "1"]), max_size=5).map(
        "".join
    )


@settings(max_examples=1000)
@given(made_of(), made_of(), st.sampled_from(["{}{}", "f {} {}", "f[0]{}{}", "f[{}] {}", "{} + f {} (1 + 1)"]))
@example("(1)['a']", "()", "{}{}")
@example("", "()", "f[0]{}{}")
@example("1", "['a']", "{} + f {} (1 + 1)")
def test_values_that_pass_make_no_call(first, second, role):
    expression, pieces = role.format(first, second), [each for each in (first, second) if each.strip()]
    if not jinja_text.has_code_from(expression, pieces):
        assert calls(expression) <= calls(role.format(first.strip() and "+1+", second.strip() and "+1+"))


@settings(max_examples=1000)
@given(made_of("f", "(f)", "[f]"))
@example("(f)()")
@example("[f][1]()")
def test_text_adds_no_call_to_a_template_that_the_role_builds(text):
    origins = jinja_text.Origins()
    origins.add_written(["{{", "}}"], replaces=False, replaces_in_a_block=False)
    assert not (calls(text) and origins.is_the_roles(f"{{{{{text}}}}}"))


@given(
    st.lists(st.sampled_from(["'{'", "'{ a'", "'%'", "'a'", "own", "text", "('{' * 2)"]), min_size=1, max_size=5),
    st.sampled_from([("", " ~ ", ""), ("", " + ", ""), ("", " }}{{ ", ""), ("[", ", ", "] | join")]),
)
def test_single_braces_count_as_the_roles_jinja_exactly_if_they_make_it_without_the_text(parts, form):
    source, environment = "{{ " + form[0] + form[1].join(parts) + form[2] + " }}", jinja2.Environment()
    written = jinja_source.written_in(source, environment, {"own": "{"}).texts
    rendered = environment.from_string(source).render(own="{", text="x")
    assert any(map(jinja_text.OPENER.search, written)) == bool(jinja_text.OPENER.search(rendered))


@given(texts.map("".join))
def test_any_text_passes_as_a_value_in_a_list(text):
    assert not jinja_text.has_code_from(f"x in {[text]}", [str([text])])


@pytest.mark.parametrize(
    ("source", "depths"),
    [
        ("{{ vars[db.tls['mode']] }}", {"vars": 1, "db": 2}),
        ("{{ db.kind }}{% if db | length %}{{ ports[1:].a }}{% endif %}", {"db": 0, "ports": 0}),
        ("{% extends 'other' %}{{ db.kind }}", {}),
        ("{{ db.kind", {}),
    ],
)
def test_a_name_counts_whole_wherever_more_than_its_items_may_be_used(source, depths):
    assert jinja_source.depths_of(source, jinja2.Environment()) == depths

"""Compares the injection guards' analysis of expressions with Jinja's own lexer and parser."""

import jinja2
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rolecall.engine.injection_guards import jinja_ast, jinja_text

texts = st.lists(
    st.sampled_from(["'", '"', "\\", " or ", "a", "1", "(", ")", "[", "]", ",", " "]), min_size=1, max_size=9
)


def tokens(expression):
    try:
        return [(kind, text) for _, kind, text in jinja2.Environment().lex(f"{{{{{expression}}}}}")][1:-1]
    except jinja2.TemplateSyntaxError:
        return None


@given(texts.map("".join), st.sampled_from("'\""))
def test_text_allowed_inside_quotes_stays_one_string(text, quote):
    expression = f"{quote}{text}{quote}==x"
    if not jinja_text.has_code_from(expression, [text]) and (found := tokens(expression)):
        assert [kind for kind, _ in found] == ["string", "operator", "name"]


@given(texts.map("".join))
def test_text_allowed_outside_quotes_contains_no_identifier(text):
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
def test_allowed_values_add_no_call(first, second, role):
    expression, pieces = role.format(first, second), [each for each in (first, second) if each.strip()]
    if not jinja_text.has_code_from(expression, pieces):
        assert calls(expression) <= calls(role.format(first.strip() and "+1+", second.strip() and "+1+"))


@settings(max_examples=1000)
@given(made_of("f", "(f)", "[f]"))
@example("(f)()")
@example("[f][1]()")
def test_text_adds_no_call_to_a_template_that_the_role_builds(text):
    origins = jinja_text.Origins()
    origins.add_literals(["{{", "}}"], replaces=False, replaces_in_a_block=False)
    assert not (calls(text) and origins.is_trusted(f"{{{{{text}}}}}"))


@given(
    st.lists(st.sampled_from(["'{'", "'{ a'", "'%'", "'a'", "own", "text", "('{' * 2)"]), min_size=1, max_size=5),
    st.sampled_from([("", " ~ ", ""), ("", " + ", ""), ("", " }}{{ ", ""), ("[", ", ", "] | join")]),
)
def test_joined_braces_are_trusted_only_if_the_role_wrote_both(parts, form):
    source, environment = "{{ " + form[0] + form[1].join(parts) + form[2] + " }}", jinja2.Environment()
    written = jinja_ast.literals_in(source, environment, {"own": "{"}).texts
    rendered = environment.from_string(source).render(own="{", text="x")
    assert any(map(jinja_text.OPENER.search, written)) == bool(jinja_text.OPENER.search(rendered))


@given(texts.map("".join))
def test_any_text_is_allowed_as_a_list_item(text):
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
def test_access_depth_is_zero_when_the_whole_variable_may_be_read(source, depths):
    assert jinja_ast.access_depths(source, jinja2.Environment()) == depths

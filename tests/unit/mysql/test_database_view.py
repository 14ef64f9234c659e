"""The names and facts of a MySQLDatabase."""

import base64
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.filter import mysql_database as filters
from plugins.module_utils.mysql.accounts import revision

PASSWORDS = {"wanted": "new", "published": "old", "operator": "key", "logs_in": False}
SEEDED = settings(derandomize=True, deadline=None, max_examples=150)


def database(name, age=0, **spec):
    metadata = {"name": name, "namespace": "ns", "creationTimestamp": f"2027-01-01T00:00:{59 - age:02}Z"}
    return {"metadata": metadata, "spec": {"cluster": "db", "auth": {}, "deletionPolicy": "Delete"} | spec}


def mark_of(cr, created=True):
    names = filters.mysql_database_names(cr)
    return {names["user"]: {"of": names["of"], "database": names["database"], "created": created}}


def account(password="new", **changes):
    state = {"revision": revision(password, "key"), "sealed": True, "overlap_until": None}
    return {"locked": False, "has_rights": True, "other_rights": [], "password": state} | changes


def view(cr, others=(), passwords=PASSWORDS, **changes):
    usual = {
        "writable": True,
        "folds_case": False,
        "collation": None,
        "database": {"collation": "a"},
        "other_hosts": [],
    }
    observed = usual | {"account": account(), "marks": mark_of(cr)} | changes
    return filters.mysql_database_view(observed, cr, [cr, *others], passwords, 100)


@SEEDED
@given(st.from_regex(r"[a-z0-9][a-z0-9.-]{0,61}", fullmatch=True))
def test_default_names_fit_and_differ(start):
    first, second = (filters.mysql_database_names(database(start + end)) for end in "ab")
    assert re.fullmatch(r"\w{1,32}", first["user"]) and len(first["database"].replace("_", r"\_")) <= 64
    assert first["user"] != second["user"] and first["database"] != second["database"]


@SEEDED
@given(st.lists(st.tuples(st.sampled_from("xy"), st.sampled_from("uv"), st.integers(0, 2)), max_size=4), st.randoms())
def test_two_resources_never_both_act_on_one_database_or_user(wishes, random):
    resources = [database(f"r{n}", age, database=name, user=user) for n, (name, user, age) in enumerate(wishes)]
    marks = {}
    for cr in random.sample(resources, random.randint(0, len(resources))):
        marks |= mark_of(cr)

    def seen_by(spec):
        return {
            user: mark for user, mark in marks.items() if spec["user"] == user or spec["database"] == mark["database"]
        }

    views = [(cr["spec"], view(cr, resources, marks=seen_by(cr["spec"]), account=None)) for cr in resources]
    acting = [spec for spec, each in views if not each["problem"]]
    assert len({spec["database"] for spec in acting}) == len({spec["user"] for spec in acting}) == len(acting)
    assert acting or not resources


def test_the_mark_beats_age_and_a_deleted_resource_has_no_claim():
    holder, older = database("shop"), database("older", 9, database="shop")
    assert view(holder, [older])["settled"] and not view(holder, [older])["problem"]
    assert view(older, [holder], marks=mark_of(holder), account=None)["problem"]["reason"] == "DatabaseTaken"
    alone = view(older, marks=mark_of(holder), account=None)
    assert (alone["problem"], alone["mark"]["created"]) == (None, False)
    assert not view(older, [database("shop", 20, cluster="elsewhere")], marks={}, account=None)["problem"]


def test_only_a_database_that_this_resource_created_and_nobody_else_names_is_dropped():
    shop, other = database("shop"), database("other", database="shop")
    assert view(shop)["why_kept"] == ""
    assert view(shop, marks=mark_of(shop, created=False))["why_kept"]
    assert view(shop, marks={})["why_kept"]
    assert view(shop, marks=mark_of(database("shop", cluster="original")))["why_kept"]
    assert view(shop, marks=mark_of(database("shop", database="earlier")))["why_kept"]
    assert "other" in view(shop, [other])["why_kept"]
    other["metadata"]["deletionTimestamp"] = "2027-01-02T00:00:00Z"
    assert view(shop, [other])["why_kept"] == ""
    assert view(shop, [other], marks=mark_of(shop) | mark_of(other))["why_kept"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, "another password"),
        ({"account": account(locked=True)}, "locked"),
        ({"account": account(other_rights=["*.*"])}, "rights on *.*"),
        ({"account": None, "other_hosts": ["10.%"]}, "host 10.%"),
    ],
)
def test_a_persons_account_is_not_taken_over(changes, words):
    assert words in view(database("shop"), marks={}, **changes)["problem"]["message"]


def test_an_account_is_adopted_with_its_password_or_if_a_restore_made_it_for_a_definer():
    shop, usual = database("my-shop"), account(other_rights=["`my_shop`.*", "PROCEDURE `my_shop`.`p`"])
    assert not view(shop, passwords=PASSWORDS | {"logs_in": True}, marks={}, account=usual)["problem"]
    assert not view(shop, marks={"my_shop": {}}, account=account(locked=True))["problem"]
    assert view(shop, marks={"my_shop": {}}, account=account(other_rights=["`other`.*"]))["problem"]


def test_only_the_published_password_gets_an_overlap():
    shop = database("shop")
    assert view(shop, account=account("old"))["is_rotation"]
    restored = view(shop, account=account("from a backup"))
    assert restored["password_is_due"] and not restored["is_rotation"]


@pytest.mark.parametrize("password", [b"", b" \n", b"\xff", b"a\0b", b"x" * 257])
def test_an_unusable_password_is_refused_and_the_published_one_stays(password):
    def secret(name, **data):
        return {"metadata": {"name": name}, "data": {key: base64.b64encode(value) for key, value in data.items()}}

    connection = secret("shop-connection", username=b"shop", database=b"shop", password=b"old")
    found = filters.mysql_database_passwords([secret("shop-password", password=password), connection], database("shop"))
    assert "shop-password" in found["problem"] and found["wanted"] == "old"

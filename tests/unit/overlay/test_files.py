import pytest
from hypothesis import given
from hypothesis import strategies as st

from rolecall import bundle
from rolecall.config import watches_file
from rolecall.overlay import syntax_check, trees
from rolecall.run import hooks

TREES = st.dictionaries(st.from_regex(r"roles/[a-zé]{1,3}/[a-z]{1,3}\.yml", fullmatch=True), st.binary(max_size=20))


@given(TREES, TREES)
def test_pack_and_unpack_round_trip(stable, canary):
    selector = "ring=first" if canary else ""
    assert trees.split(trees.unpack(trees.pack(trees.joined(stable, canary, selector)))) == (stable, canary, selector)


@pytest.mark.parametrize(
    "data", [b"junk", trees.pack({"a": b"1"})[:30], trees.pack({"roles/../../x": b""}), trees.pack({"/x": b""})]
)
def test_a_bad_archive_is_refused(data):
    with pytest.raises(trees.Unreadable):
        trees.unpack(data)


def test_a_mounted_config_map_is_read_through_its_links(tmp_path):
    (tmp_path / "..2026/hooks/app").mkdir(parents=True)
    (tmp_path / "..2026/hooks/app/x.yml").write_text("[]")
    (tmp_path / "..data").symlink_to("..2026")
    (tmp_path / "hooks").symlink_to("..data/hooks")
    assert trees.read(tmp_path) == {"hooks/app/x.yml": b"[]"}


def test_every_bundled_file_passes():
    for name, content in trees.read(bundle.ROOT).items():
        syntax_check.read(name, content, syntax_check.References())


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("roles/a/tasks/main.yml", "- debug:\n\t msg: 1", ":2: not valid YAML"),
        ("roles/a/tasks/main.yml", "- debug:\n  when: a ==", ":2: not valid Jinja"),
        ("roles/a/tasks/main.yml", "- block:\n  - assert:\n      that: [a, b c]", ":3: not valid Jinja"),
        ("roles/a/vars/main.yml", "a: 1\nb: '{{ a | }}'", ":2: not valid Jinja"),
        ("roles/a/templates/x.j2", "\n{% if a %}", ":2: not valid Jinja"),
        ("plugins/filter/x.py", "def f(:", ":1: "),
    ],
)
def test_a_syntax_error_gives_the_line(name, text, message):
    with pytest.raises(syntax_check.InvalidOverlay, match=name + message):
        syntax_check.read(name, text.encode(), syntax_check.References())


def test_module_arguments_and_unsafe_strings_are_not_parsed_as_jinja():
    text = b"- k8s: {definition: {when: each night at 3, a: !unsafe '{{ $labels.pod }}'}}"
    syntax_check.read("roles/a/tasks/main.yml", text, syntax_check.References())


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("hooks/rediscluster/before_scale.yml", None),
        ("hooks/etcdcluster/after_stalled.yml", None),
        ("hooks/etcdcluster/before_stalled.yml", "after_restore, after_stalled."),
        ("hooks/rediscluster/parts/notify.yml", None),
        ("hooks/rediscluster/pre_scale.yml", "before_scale, after_scale"),
        ("hooks/redis_cluster/before_scale.yml", "one of app, rediscluster"),
        ("hooks/before_scale.yml", "hooks/KIND"),
        ("hooks/app/before_scale.yml", "no steps"),
    ],
)
def test_a_hook_that_would_never_run_is_refused(name, message):
    problem = hooks.problem(name, watches_file.load(bundle.ROOT / "watches.yaml"))
    assert message in problem if message else problem is None

"""An edit is used or refused, and one for another release is never mixed in."""

import asyncio
import types

import pytest

from rolecall.cli import common
from rolecall.config import watches_file
from rolecall.errors import UsageError
from rolecall.overlay import manager, origin, sources, trees, unused, validation
from rolecall.overlay.syntax_check import InvalidOverlay
from rolecall.run.job import job_for
from tests.support.overlay import record, small_release, write

DB, WEB, STORE = (f"roles/{role}/tasks/main.yml" for role in ("db", "web", "store"))
HOOK = "hooks/db/before_scale.yml"
EDIT = "- name: mine\n  ping:\n"
SOURCE = sources.ConfigMap("ns", "overlay")
RESOURCE = {"apiVersion": "a.dev/v1", "kind": "Db", "metadata": {"name": "one"}}


@pytest.fixture(autouse=True)
def release(tmp_path, monkeypatch):
    return small_release(tmp_path / "release", monkeypatch)


class Operator:
    """The overlay's manager with ConfigMaps in a dict. Its validation leaves out the part that starts Ansible."""

    def __init__(self, folder, project, stored):
        self.stored = {each.key.path: each.holding(tree) for each, tree in stored.items()}
        self.watches = [
            each.model_copy(update={"hooks": ["scale"]}) for each in watches_file.load(project / "watches.yaml")
        ]
        engine = types.SimpleNamespace(folder=folder, search_first=lambda *_: {}, stop_servers=lambda _: None)
        settings = manager.Settings(SOURCE, SOURCE.accepted)
        self.overlay = manager.OverlayManager(self, engine, project, self.watches, settings, lambda _: {})
        asyncio.run(self.overlay.start())

    async def get(self, path, metadata_only=False):
        found = self.stored.get(path)
        return found and found | {"metadata": {"resourceVersion": str(found)}}

    async def apply(self, path, manifest):
        self.stored[path] = manifest

    def poll(self):
        """Follows the source and the project until something changes."""

        async def until_change():
            changed = asyncio.Event()
            following = asyncio.create_task(self.overlay.follow(changed.set))
            await asyncio.wait_for(changed.wait(), 20)
            following.cancel()

        asyncio.run(until_change())

    def publish(self, tree):
        self.stored[SOURCE.key.path] = SOURCE.holding(tree)
        self.poll()

    def run(self, kind="Db"):
        """What a run would get."""
        watch = next(each for each in self.watches if each.kind == kind)
        with self.overlay.revision_for(watch, RESOURCE) as active:
            return types.SimpleNamespace(
                edited={name for name, text in trees.read(active.collection).items() if b"mine" in text},
                hooks=[*job_for(watch, RESOURCE, {}, project=active.project).text_vars["rolecall_hooks"]],
                unapplied=active.unapplied_edits,
                **active.condition or {"status": None},
            )


@pytest.fixture
def start(tmp_path, release, monkeypatch):
    async def no_ansible(*_):
        pass

    monkeypatch.setattr(validation, "_run_on_any_core", no_ansible)
    monkeypatch.setattr(validation, "_check_collections", lambda *_: None)
    monkeypatch.setattr(manager, "_POLL_SECONDS", 0.01)
    return lambda stored=None, project=release: Operator(tmp_path, project, stored or {})


def published(folder, files):
    return origin.stamped(trees.read(record(write(folder, files))))


@pytest.mark.parametrize("places", [(SOURCE, SOURCE.accepted), (SOURCE,)])
def test_an_overlay_without_versions_keeps_its_hooks_and_own_plugins_but_no_edit(start, tmp_path, places):
    ours, redefined, own = (f"plugins/filter/{name}.py" for name in ("view", "old_view", "team"))
    files = {STORE: EDIT, "roles/store/tasks/gone.yml": EDIT, HOOK: "[]", ours: "# mine"}
    files |= {redefined: "def db_view(): 'mine'", own: "def team(): 'mine'"}
    tree = {name: text.encode() for name, text in files.items()}
    operator = start(dict.fromkeys(places, tree))
    run = operator.run()
    assert (run.edited, run.hooks, run.unapplied) == ({own}, ["before_scale"], ["plugins", "roles/store"])
    assert (run.status, run.reason) == ("False", "EditsNotApplied") and "rolecall role copy store" in run.message
    assert operator.run("Web").unapplied == ["plugins"]
    operator.publish(published(tmp_path / "new", {STORE: EDIT}))
    assert (operator.run().edited, operator.run().status, operator.run().unapplied) == ({STORE}, "True", [])


def test_an_upgrade_leaves_out_only_the_roles_that_it_changed(start, tmp_path, release):
    tree = published(tmp_path / "old", {DB: EDIT, WEB: EDIT})
    write(release, {"roles/db/tasks/grow.yml": "[]"})
    run = start({SOURCE: tree, SOURCE.accepted: tree}).run()
    assert (run.edited, run.unapplied) == ({WEB}, ["roles/db"]) and "rolecall role merge" in run.message


def test_edits_for_the_next_release_wait_until_its_operator_starts(start, tmp_path, release):
    old, before = published(tmp_path / "old", {DB: EDIT}), (release / DB).read_text()
    write(release, {DB: "[]"})
    new = published(tmp_path / "new", {DB: EDIT, STORE: EDIT})
    write(release, {DB: before})
    operator = start({SOURCE: old})
    operator.publish(new)
    for run in (operator.run(), start({SOURCE: new, SOURCE.accepted: old}).run()):
        assert (run.edited, run.reason, run.unapplied) == ({DB}, "RevisionRefused", [])
    write(release, {DB: "[]"})
    run = start({SOURCE: new, SOURCE.accepted: old}).run()
    assert (run.edited, run.status) == ({DB, STORE}, "True")


def test_only_a_role_that_keeps_data_needs_a_record_to_be_published():
    tree = origin.stamped({name: EDIT.encode() for name in (DB, WEB, STORE)})
    assert [*origin.outdated(tree)] == ["roles/db", "roles/store"]


def test_a_projects_copies_run_as_they_are_edited_and_an_overlays_copy_replaces_them(start, tmp_path):
    grow = "roles/db/tasks/grow.yml"
    project = record(write(tmp_path / "project", {"watches.yaml": "- collection: rolecall.ops", DB: EDIT}))
    operator = start(project=project)
    assert (operator.run().edited, operator.run().status) == ({DB}, None)
    record(write(project, {STORE: EDIT}))
    operator.poll()
    assert operator.run().edited == {DB, STORE}
    operator.publish(published(tmp_path / "overlay", {grow: EDIT}))
    assert operator.run().edited == {grow, STORE}
    write(project, {STORE: "<<<<<<< yours\n"})
    operator.poll()
    assert operator.run().edited == {grow, STORE} and "merge conflict" in operator.run().message


def test_a_project_with_copies_runs_its_own_plugins(start, tmp_path):
    own = "plugins/filter/team.py"
    files = {"watches.yaml": "- collection: rolecall.ops", DB: EDIT, own: "def team(): 'mine'"}
    assert start(project=record(write(tmp_path / "project", files))).run().edited == {DB, own}


@pytest.mark.parametrize(("has_record", "message"), [(True, "a role of its own"), (False, "is both a role of")])
def test_an_overlay_is_refused_for_a_role_whose_name_the_project_also_uses(start, tmp_path, has_record, message):
    watches = "- collection: rolecall.ops\n- {version: v1, kind: Own, role: web, profile: native}"
    operator = start(project=write(tmp_path / "project", {"watches.yaml": watches, WEB: "[]"}))
    operator.publish(published(tmp_path / "new", {WEB: EDIT}) if has_record else {WEB: EDIT.encode()})
    assert message in operator.run().message


def test_an_edit_is_refused_by_an_operator_whose_kinds_do_not_run_the_role(start, tmp_path):
    operator = start(project=write(tmp_path / "project", {"watches.yaml": "- {collection: rolecall.ops, kinds: [Db]}"}))
    operator.publish(published(tmp_path / "new", {WEB: EDIT}))
    assert "roles/web would never be used" in operator.run().message


def test_a_published_file_that_nothing_includes_is_refused(start, tmp_path):
    operator = start()
    operator.publish(published(tmp_path / "new", {"roles/db/tasks/grwo.yml": EDIT}))
    assert "Did you mean roles/db/tasks/grow.yml?" in operator.run().message and not operator.run().edited


@pytest.mark.parametrize(
    ("watches", "role", "message"),
    [
        ("- collection: rolecall.ops", WEB, "rolecall role copy web"),
        ("- {collection: rolecall.ops, kinds: [Db]}", STORE, "rolecall role copy store"),
        ("- {version: v1, kind: A, profile: native, role: rolecall.ops.web}", WEB, "would be ignored"),
        ("- {version: v1, kind: A, profile: native, role: web}", WEB, None),
        ("- {collection: rolecall.ops, kinds: [Db]}", WEB, None),
        (None, WEB, "it has no watches.yaml"),
    ],
)
def test_a_projects_role_that_the_bundled_one_would_hide_is_refused(tmp_path, monkeypatch, watches, role, message):
    monkeypatch.chdir(write(tmp_path / "project", {role: EDIT} | ({"watches.yaml": watches} if watches else {})))
    if message:
        with pytest.raises(UsageError, match=message):
            common.watches_to_run(common.watches_path(None))
    else:
        assert common.watches_to_run(common.watches_path(None))


@pytest.mark.parametrize(
    ("name", "main", "is_used"),
    [
        ("roles/db/tasks/extra/a.yml", "- include_tasks: extra/a.yml", True),
        ("roles/db/tasks/extra/a.yml", "- include_tasks: 'extra/{{ item }}.yml'", True),
        ("roles/db/tasks/extra/a.yml", "- include_tasks: other/a.yml", False),
        ("roles/db/tasks/freeze.yml", "- include_role: {name: rolecall.ops.db, tasks_from: freeze}", True),
        ("roles/db/tasks/freeze.yml", "# - include_tasks: freeze.yml\n- debug: {msg: '{{ a }}'}", False),
        ("roles/db/tasks/freeze.yml", "- name: Wait during a freeze\n  hold: {step: freeze}", False),
        ("roles/db/tasks/main.yaml", "[]", False),
        ("roles/db/tasks/main/a.yml", "[]", False),
        ("roles/db/tasks/main/a.yml", "- include_tasks: main/a.yml", True),
        ("roles/db/vars/main/a.yml", "[]", True),
        (
            "roles/db/templates/a.j2",
            "- debug: {msg: \"{{ lookup('template', role_path ~ '/templates/a.j2') }}\"}",
            True,
        ),
        ("roles/db/templates/a.j2", "[]", False),
        ("roles/db/files/chart/a.txt", "- copy: {src: chart/}", True),
        ("roles/db/defaults/main.yml", "[]", True),
        ("roles/db/README.md", "[]", True),
        ("roles/team/tasks/main.yml", "- include_role: {name: team}", True),
        ("roles/team/tasks/main.yml", "[]", False),
        ("playbooks/dbs.yml", "[]", False),
        ("hooks/db/parts/a.yml", "[]", False),
        ("plugins/modules/page.py", "- rolecall.ops.page: {}", True),
        ("plugins/modules/page.py", "[]", False),
    ],
)
def test_a_new_file_must_be_named_by_one_that_is_used(name, main, is_used):
    tree = {DB: main.encode(), name: f"- include_tasks: {name}".encode()}
    if is_used:
        unused.check([name], tree, None)
    else:
        with pytest.raises(
            InvalidOverlay, match=f"{name} (replaces no file|would never be used)|roles/team replaces no role"
        ):
            unused.check([name], tree, None)

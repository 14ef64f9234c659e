import pytest

from rolecall.config import watches_file
from rolecall.errors import UsageError
from rolecall_tools.install import deployment
from rolecall_tools.scaffold import new_api, new_project


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    new_project.additions(tmp_path, "example.com", "shop").write()
    return tmp_path


def create(folder, kind="Widget", group="web", version="v1", source=None):
    return new_api.additions(folder, group, version, kind, None, source).write()


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_nothing_is_overwritten_and_a_refusal_writes_nothing(folder):
    create(folder)
    (folder / "roles/gadget/tasks").mkdir(parents=True)
    (folder / "roles/gadget/tasks/main.yml").write_text("mine")
    before = contents(folder)
    for attempt in (
        lambda: create(folder),
        lambda: create(folder, "Gadget"),
        lambda: new_project.additions(folder, "a.b", None),
    ):
        with pytest.raises(UsageError):
            attempt()
    assert contents(folder) == before and (folder / "README.md").read_text() == "mine"


@pytest.mark.parametrize(
    ("option", "value"), [("kind", "widget"), ("kind", "../X"), ("group", "Web"), ("version", "1")]
)
def test_a_bad_name_says_which_option(folder, option, value):
    with pytest.raises(UsageError, match=f"--{option}"):
        create(folder, **{option: value})


@pytest.mark.parametrize("text", ["- collection: rolecall.ops", "  - collection: rolecall.ops\r\n# the end\r\n"])
def test_a_watch_is_appended_with_the_files_own_indentation_and_line_endings(folder, text):
    (folder / "watches.yaml").write_bytes(text.encode())
    create(folder, "Policy")
    assert (folder / "watches.yaml").read_bytes().startswith(text.encode())
    assert watches_file.load(folder / "watches.yaml")[-1].kind == "Policy"
    assert "policies.web.example.com" in (folder / "deploy/crds/policy.yaml").read_text()


def test_a_list_that_cannot_be_extended_is_left_to_the_user(folder):
    (folder / "watches.yaml").write_text("[{collection: rolecall.ops}]")
    assert "Add this to watches.yaml" in create(folder)["notes"][0]
    assert (folder / "watches.yaml").read_text() == "[{collection: rolecall.ops}]"


def test_a_role_with_no_argument_specs_is_told_what_to_add(folder):
    (folder / "old/tasks").mkdir(parents=True)
    (folder / "old/tasks/main.yml").touch()
    with pytest.raises(UsageError, match=r"meta/argument_specs\.yml must describe"):
        create(folder, source=folder / "old")


def test_install_deploys_the_projects_own_manifests(folder, monkeypatch):
    create(folder)
    monkeypatch.chdir(folder)
    found = deployment.objects("my/image", "team")
    assert {each["metadata"].get("namespace") for each in found if "ClusterRole" not in each["kind"]} == {"team"}
    assert [each["roleRef"]["name"] for each in found if each["kind"] == "ClusterRoleBinding"] == [
        "system:auth-delegator"
    ]
    assert found[-1]["metadata"]["name"] == "shop" and "localhost" not in str(found)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{collection: rolecall}", "collection: write its namespace and name"),
        ("{collection: kubernetes.core}", "brings no watches.yaml"),
        ("{collection: rolecall.ops, kinds: [Memcached]}", "kinds: write a list of some of these: [App, RedisCluster"),
        (
            "{version: v1, kind: Pod, role: ., watchedWith: pod}",
            "watchedWith: write one of the kinds in this file: Pod",
        ),
        ("{collection: rolecall.ops, kind: App}", "kind: the collection sets this"),
        ("{collection: rolecall.ops, reconcilePeriod: 5}", "reconcilePeriod: "),
        ("{collection: rolecall.ops, selectr: {}}", "did you mean `selector`"),
        ("{collection: rolecall.ops, writes: [deployments]}", "writes[0]: write a kind"),
    ],
)
def test_an_invalid_collection_entry_is_reported_with_its_fix(tmp_path, entry, message):
    (tmp_path / "watches.yaml").write_text(f"- {entry}")
    with pytest.raises(UsageError) as refusal:
        watches_file.load(tmp_path / "watches.yaml")
    assert message in str(refusal.value)


def test_keys_next_to_collection_override_its_watches(tmp_path):
    (tmp_path / "watches.yaml").write_text("- {collection: rolecall.ops, kinds: [RedisCluster], reconcilePeriod: 5m}")
    watch = watches_file.load(tmp_path / "watches.yaml")[0]
    assert watch.period(None, has_checks=True) == 300
    assert (watch.reconcile_period, watch.confined, watch.finalizer.name) == (300, True, "rolecall.dev/delete-data")


@pytest.mark.parametrize(
    ("more", "period"),
    [("", 300), ("- {collection: rolecall.ops, kinds: [EtcdBackupVolume], reconcilePeriod: 1m}", 60)],
)
def test_a_chosen_store_brings_the_kind_that_guards_its_backups(tmp_path, more, period):
    entry = "- {collection: rolecall.ops, kinds: [EtcdCluster], reconcilePeriod: 5m}"
    (tmp_path / "watches.yaml").write_text(f"{entry}\n{more}")
    periods = [(watch.kind, watch.reconcile_period) for watch in watches_file.load(tmp_path / "watches.yaml")]
    assert periods == [("EtcdCluster", 300), ("EtcdBackupVolume", period)]

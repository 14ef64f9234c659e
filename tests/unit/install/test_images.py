"""`rolecall images` lists what the roles pull, under the names that they pull it by."""

import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from rolecall import cli
from rolecall_tools.images import listing
from rolecall_tools.images.declarations import Declaration
from rolecall_tools.install import bundled_kinds, image_names
from rolecall_tools.model_check.content import Content
from tests.support.cluster import ROOT
from tests.support.store import resource

ETCD = "gcr.io/etcd-development/etcd:v"
EXPORTER = "docker.io/oliver006/redis_exporter:v1.69.0"
PARTS = st.sampled_from(["redis", "library", "localhost", "docker.io", "r.example", "host:5000", "team"])


def images(*arguments, documents=()):
    files = ["-f", "-"] if documents else []
    return CliRunner().invoke(cli.app, ["images", *arguments, *files], input=yaml.safe_dump_all(documents))


def listed(*arguments, **options):
    """The lines after the operator's."""
    result = images(*arguments, **options)
    assert result.exit_code == 0, result.output
    return result.stdout.splitlines()[1:]


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


@given(st.lists(PARTS, min_size=1, max_size=3), st.sampled_from(["", "r.example", "r.example/team", "host:5000"]))
def test_names_agree_with_the_roles_filter(parts, registry):
    image = "/".join(parts) + ":1"
    in_roles = Content().plugin("filter.cluster_fit").image_name(image, {"registry": registry})
    assert image_names.full_name(image, registry) == in_roles


def test_the_default_list_follows_the_kinds():
    rows = json.loads(images("--kinds=RedisCluster", "--registry=m.example/x", "--image=a.io/op:1", "-ojson").stdout)
    assert rows[0] == {"source": "a.io/op:1", "target": "m.example/x/op:1"}
    assert {"source": EXPORTER, "target": "m.example/x/oliver006/redis_exporter:v1.69.0"} in rows
    assert all("redis" in row["source"] or "valkey" in row["source"] for row in rows[1:])


def test_the_default_list_has_every_default_image_of_the_samples():
    of_samples = {each for each in listed("-f", "deploy/samples") if "nginx" not in each}
    assert len(of_samples) >= 3 and of_samples <= set(listed())


def test_every_role_declares_its_images():
    assert all((ROOT / f"roles/{each.role}/meta/images.yml").is_file() for each in bundled_kinds.families())


def test_an_etcd_upgrade_lists_the_releases_that_it_steps_through():
    assert listed("etcd=3.4.23..3.7.1") == [ETCD + each for each in ("3.4.23", "3.5.32", "3.6.11", "3.7.1")]


def test_versions_can_be_named():
    assert listed("valkey=9.1.0", "redis=7.4.7", "Prometheus=v3.5.3") == [
        "docker.io/valkey/valkey:9.1.0",
        EXPORTER,
        "docker.io/library/redis:7.4.7",
        "docker.io/prom/prometheus:v3.5.3",
    ]


def test_an_upgrade_in_a_file_starts_at_the_version_that_the_cluster_runs():
    running = resource("EtcdCluster", "store", {"version": "3.5.16"}) | {"status": {"version": "3.5.16"}}
    running["metadata"]["namespace"] = "team"
    found = listing.Listing([Declaration(Content(), *bundled_kinds.chosen(["EtcdCluster"]))], "", [running])
    found.add(resource("EtcdCluster", "store", {"version": "3.6.12", "upgrade": {"via": ["3.5.33"]}}))
    assert list(found.sources) == [ETCD + each for each in ("3.5.16", "3.5.33", "3.6.12")]


def test_a_stacks_components_and_its_release_are_listed():
    components = [{"name": "db", "version": "3.5.16", "resource": {"kind": "EtcdCluster"}}]
    release = {"name": "next", "steps": [{"component": "db", "version": "3.6.12"}]}
    stack = resource("Stack", "shop", {"serviceAccountName": "a", "components": components, "release": release})
    assert listed(documents=[{"kind": "List", "items": [stack]}]) == [ETCD + v for v in ("3.5.16", "3.5.32", "3.6.12")]


def test_an_image_in_a_spec_is_listed_with_the_edit_that_it_needs():
    sidecars = {"spec": {"containers": [{"name": "a", "image": "m.example/moved:1"}, {"name": "b", "image": "x/b:2"}]}}
    store = resource("RedisCluster", "cache", {"image": "my/redis:1", "podTemplate": sidecars})
    result = images("--registry=m.example", documents=[{"kind": "Kustomization"}, store])
    assert result.stdout.splitlines()[1:] == [
        "docker.io/x/b:2 m.example/x/b:2",
        "docker.io/my/redis:1 m.example/my/redis:1",
    ]
    assert "Change my/redis:1 to m.example/my/redis:1" in result.stderr


@pytest.mark.parametrize(
    ("kind", "spec", "message"),
    [
        ("RedisCluster", {"version": 8.8}, "spec.version must be of type string; put it in quotes"),
        ("RedisCluster", {"verison": "8.8.0"}, "spec.verison is not a field"),
        ("RedisCluster", {"engine": "keydb"}, "spec.engine must be one of redis, valkey"),
        ("EtcdCluster", {}, "spec.version is required"),
        ("EtcdCluster", {"version": "3.5"}, "with its patch level"),
        ("Memcached", {}, "there is no such kind"),
        ("App", {"image": "{{lookup('pipe','id')}}"}, "is not an image's name"),
    ],
)
def test_a_mistake_in_a_resource_makes_the_list_incomplete(kind, spec, message):
    result = images(
        documents=[resource(kind, "one", spec), resource("Prometheus", "good", {"serviceAccountName": "a"})]
    )
    assert result.exit_code == 3 and f"incomplete. {kind} one: " in result.stderr and message in result.stderr
    assert "prom/prometheus" in result.stdout


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("postgres=17", "The programs are redis, valkey, etcd, mysql, prometheus"),
        ("--filename=absent.yaml", "Cannot read absent.yaml"),
        ("--filename=galaxy.yml", "galaxy.yml has no resource"),
        ("--registry=https://m.example", "Leave out https://"),
    ],
)
def test_a_mistake_in_the_arguments_is_named(argument, message):
    result = images(argument)
    assert result.exit_code == 1 and message in result.stderr and not result.stdout

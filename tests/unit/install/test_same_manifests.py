"""The chart, the kustomize files and `rolecall install --dry-run` agree, and follow the choices."""

import functools
import json
import re

import pytest
import yaml
from typer.testing import CliRunner

from rolecall import bundle, cli
from rolecall.config import watches_file
from rolecall_sandbox.packages import tools
from rolecall_sandbox.packages.conda import Conda
from rolecall_tools.install import bundled_kinds
from tests.support.cluster import ROOT, run
from tests.support.etcd_cluster import program
from tests.support.helm import CHART, VERSIONS, helm_program

KEEP = {
    "helm.sh/resource-policy": "keep",
    "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
    "kustomize.toolkit.fluxcd.io/prune": "disabled",
}
IMAGE = "localhost/rolecall:latest"
DIGEST = "sha256:" + "ab" * 32


def parse(text):
    return list(filter(None, yaml.load_all(text, yaml.CSafeLoader)))


def template(*flags, version=3, namespace="rolecall-system", **options):
    return run([helm_program(version), "template", "any", CHART, "-n", namespace, *flags], **options)


@functools.cache
def chart(*flags, **options):
    return parse(template("--set=image.tag=latest", *flags, **options).stdout)


def install(*flags):
    return CliRunner().invoke(cli.app, ["install", "--dry-run", "--kubeconfig=/absent", *flags])


@functools.cache
def dry_run(*flags):
    result = install(f"--image={IMAGE}", *flags)
    assert result.exit_code == 0, result.output
    return parse(result.stdout)


def kustomize(folder):
    kubectl = program(Conda((f"kubernetes-client=={tools.KUBERNETES_VERSION}",)), "kubectl")
    return parse(run([kubectl, "kustomize", ROOT / folder]).stdout)


def comparable(objects, suffix=None):
    """The objects by name, without what only Helm needs. `suffix` is taken off the names that have it."""
    text = json.dumps(objects)
    found = json.loads(re.sub(rf'("name": "rolecall-[-\w]+?)-{suffix}"', r'\1"', text) if suffix else text)
    for each in found:
        annotations = each["metadata"].pop("annotations", {})
        each["annotations"] = {key: value for key, value in annotations.items() if key not in KEEP}
    by_name = {(each["kind"], each["metadata"].get("namespace"), each["metadata"]["name"]): each for each in found}
    assert len(by_name) == len(found)
    return {key: each for key, each in by_name.items() if key[0] != "Namespace"}


def of_kind(objects, kind):
    return [each for each in objects if each["kind"] == kind]


def pod(objects):
    return of_kind(objects, "Deployment")[0]["spec"]["template"]


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.mark.parametrize("version", VERSIONS)
def test_the_defaults_agree(version):
    assert comparable(chart(version=version)) == comparable(dry_run()) == comparable(kustomize("deploy"))


def test_an_operator_for_one_namespace_agrees():
    names = ("rolecall-view", "rolecall-edit", "rolecall-service-binding")
    users = [each for each in dry_run() if each["metadata"]["name"] in names]
    built = kustomize("deploy/crds") + kustomize("deploy/namespaced") + users
    assert comparable(dry_run("-n", "default")) == comparable(built)


def test_every_choice_agrees():
    values = "kinds={EtcdBackup,Stack},watchNamespaces={a,b},registry=r.example:5000/x/,clusterDomain=corp.example"
    flags = "--kinds=stack,etcdbackup --watch-namespace=a,b --registry=r.example:5000/x/ --cluster-domain=corp.example"
    rendered = chart(f"--set={values},imagePullSecrets[0].name=one,imagePullSecrets[1]=two", namespace="ops")
    printed = dry_run("-n", "ops", *flags.split(), "--image-pull-secret=one", "--image-pull-secret=two")
    assert comparable(rendered, "ops") == comparable(printed, "ops")
    container = pod(rendered)["spec"]["containers"][0]
    assert container["image"] == "r.example:5000/x/rolecall:latest"
    assert {each["name"]: each.get("value") for each in container["env"]}.items() >= {
        "WATCH_NAMESPACE": "a,b",
        "ROLECALL_KINDS": "EtcdCluster,EtcdBackup,EtcdBackupVolume,EtcdRestore,Stack",
        "ROLECALL_REGISTRY": "r.example:5000/x",
        "ROLECALL_IMAGE_PULL_SECRETS": "one,two",
    }.items()
    bindings = [each for each in rendered if each.get("roleRef", {}).get("name") == "rolecall-operator-ops"]
    assert sorted((each["kind"], each["metadata"]["namespace"]) for each in bindings) == [
        ("RoleBinding", "a"),
        ("RoleBinding", "b"),
    ]


def test_a_name_that_kubectl_could_take_for_another_type_is_quoted():
    printed = install("--kinds=App", "--image=x", "--watch-namespace=y,1e3").stdout
    assert "namespace: 'y'" in printed and "namespace: '1e3'" in printed


def test_a_team_that_wants_only_redis_gets_nothing_else():
    rendered = chart("--set=kinds={RedisCluster}")
    assert comparable(rendered) == comparable(dry_run("--kinds=RedisCluster"), "rolecall-system")
    crds = {each["spec"]["names"]["kind"] for each in of_kind(rendered, "CustomResourceDefinition")}
    assert crds == {"RedisCluster", "RedisBackup", "RedisBackupVolume", "RedisRestore", "RunLog"}
    rules = str([each["rules"] for each in of_kind(rendered, "ClusterRole")])
    assert not re.findall("impersonate|etcd|prometheuses|servicemonitors|stacks|chartreleases|deployments", rules)


def test_every_watch_can_be_chosen_and_may_own_objects():
    watches = watches_file.load(bundle.ROOT / "watches.yaml")
    assert sorted(bundled_kinds.kinds_of(bundled_kinds.families())) == sorted(watch.kind for watch in watches)
    for family in bundled_kinds.families():
        rules = family.rules["rolecall-operator"]
        allowed = {(resource, verb) for rule in rules for resource in rule["resources"] for verb in rule["verbs"]}
        assert {("namespaces", "get"), ("events", "list"), ("events", "watch")} <= allowed
        assert sum(resource.endswith("/finalizers") for resource, _ in allowed) == len(family.kinds)


def test_removing_the_chart_removes_nothing_that_holds_data():
    kept = [each for each in chart() if each["kind"].startswith(("CustomResource", "ValidatingAdmission"))]
    assert len(kept) > 10 and all(each["metadata"]["annotations"].items() >= KEEP.items() for each in kept)
    assert not of_kind(chart(), "Namespace")


def test_manifests_that_are_made_without_a_cluster_cannot_replace_the_prometheus_operators_crds():
    for objects in (chart(), dry_run(), kustomize("deploy")):
        assert {each["spec"]["group"] for each in of_kind(objects, "CustomResourceDefinition")} == {"rolecall.dev"}
    assert "servicemonitors.monitoring.coreos.com" in install("--kinds=Prometheus").stdout.partition("---")[0]
    assert "stand-in" not in install("--kinds=RedisCluster,EtcdCluster").stdout.partition("---")[0]


def test_two_releases_own_no_common_object():
    first, second = (comparable(chart(namespace=name)).keys() for name in ("rolecall-system", "ops"))
    assert not [key for key in first & second if not key[0].startswith(("CustomResource", "ValidatingAdmission"))]


def test_the_values_reach_the_pod_as_they_were_typed(tmp_path):
    proxy = {"name": "HTTPS_PROXY", "value": "http://{{ .Release.Name }}: #x"}
    placement = {
        "nodeSelector": {"pool": "010"},
        "tolerations": [{"operator": "Exists", "tolerationSeconds": 30000000}],
        "affinity": {"podAntiAffinity": {}},
    }
    values = placement | {
        "image": {"repository": "team/rolecall", "tag": 20270101},
        "podLabels": {"team": "no"},
        "podAnnotations": {"note": "a: b\nc"},
        "extraEnv": [proxy, {"name": "HOME", "value": "/tmp/home"}],
        "resources": {"limits": {"cpu": 2}},
    }
    (tmp_path / "values.yaml").write_text("\ufeff" + yaml.safe_dump(values).replace("\n", "\r\n"))
    found = pod(parse(template("-f", tmp_path / "values.yaml").stdout))
    (container,) = found["spec"]["containers"]
    assert found["spec"].items() >= placement.items()
    assert found["metadata"] == {
        "labels": {"app.kubernetes.io/name": "rolecall", "team": "no"},
        "annotations": {"note": "a: b\nc"},
    }
    assert container["env"][-2:] == values["extraEnv"] and str(container["env"]).count("HOME") == 1
    assert container["resources"]["limits"] == {"cpu": 2, "memory": "1Gi"}
    assert container["image"] == "docker.io/team/rolecall:20270101"


@pytest.mark.parametrize("tag", ["1.0", "0123456", "1234e56"])
def test_a_tag_that_yaml_would_change_is_refused(tag):
    assert "Put it in quotes" in template("-f", "-", input=f"image: {{tag: {tag}}}", check=False).stderr


@pytest.mark.parametrize(
    ("values", "image"),
    [
        (f"image.repository=rolecall,image.tag={DIGEST}", f"docker.io/library/rolecall@{DIGEST}"),
        ("image.repository=r.example/x/rolecall,registry=r.example/x", "r.example/x/rolecall:latest"),
        ("image.repository=host:5000/a/rolecall,registry=r.example", "r.example/a/rolecall:latest"),
    ],
)
def test_the_chart_names_the_image_in_full(values, image):
    assert pod(chart(f"--set={values}"))["spec"]["containers"][0]["image"] == image


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ("kinds={Memcached}", "must be one of 'App', 'RedisCluster'"),
        ("kind={RedisCluster}", "additional properties 'kind' not allowed"),
        ("watchNamespaces=team", "/watchNamespaces': got string, want array"),
        ("registry=https://r.example", "Leave out https://"),
        ("image.repository=r.example/rolecall:1", "/image/repository"),
        ("extraEnv[0].name=WATCH_NAMESPACE", "set the value watchNamespaces instead"),
        (r"podLabels.app\.kubernetes\.io/name=x", "podLabels: remove app.kubernetes.io/name"),
    ],
)
def test_a_mistake_in_the_values_is_named(values, message):
    assert message in template(f"--set={values}", check=False).stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--kinds=RedisClustr", "Did you mean RedisCluster?"),
        ("--kinds=", "--kinds is empty"),
        ("--image=", "--image is empty"),
        ("--image=x --namespace=", "--namespace: write the name of a namespace"),
        ("--registry=r.example", "--registry is for the operator, so add --image"),
        ("--image=https://r.example/x", "--image: 'https://r.example/x' is not an image's name"),
        ("--image=x --watch-namespace=Team_A", "--watch-namespace: write the name of a namespace"),
        ("--image=x --watch-namespace=a -A", "either --watch-namespace or --all-namespaces"),
    ],
)
def test_a_mistake_in_the_options_is_named(flags, message):
    result = install(*flags.split())
    assert result.exit_code == 1 and message in result.stderr and not result.stdout


def test_an_empty_namespace_does_not_remove_the_default_operator():
    result = CliRunner().invoke(cli.app, ["uninstall", "--operator", "--namespace=", "--kubeconfig=/absent"])
    assert result.exit_code == 1 and "--namespace: write the name of a namespace" in result.stderr


def test_a_service_binding_controller_may_read_the_chosen_stores_and_nothing_else():
    label = "servicebinding.io/controller"
    (role,) = (each for each in dry_run("--kinds=app,etcdcluster") if label in each["metadata"].get("labels", {}))
    reading = {"apiGroups": ["rolecall.dev"], "resources": ["etcdclusters"], "verbs": ["get", "list", "watch"]}
    assert role["rules"] == [reading]

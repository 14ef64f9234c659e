"""The chart's whole life, with Helm 3 and Helm 4. Run this file alone: it deletes the shared CRDs."""

import json
import re
import shutil
import uuid
from dataclasses import dataclass

import pytest

from tests.support.cluster import ROOT, Namespace, run
from tests.support.helm import CHART, VERSIONS, helm_program
from tests.support.redis_cluster import DATA, Store
from tests.support.released import released_files
from tests.support.store import resource
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

DENIED = "is forbidden: User|server forbids"
IDLE = "--set=nodeSelector.absent=label"  # for a release whose pods need not run
STAND_INS = [f"crd/{name}.monitoring.coreos.com" for name in ("podmonitors", "prometheusrules", "servicemonitors")]
REDIS_CRD = "crd/redisclusters.rolecall.dev"


@dataclass(frozen=True)
class Release:
    version: int
    home: Namespace

    def helm(self, *arguments, **options):
        command = [helm_program(self.version), "-n", self.home.name, *arguments]
        return run(command, env=self.home.cluster.environment, **options)

    def deploy(self, *flags, chart=CHART, **options):
        return self.helm(
            "upgrade", "--install", "rolecall", chart, "--create-namespace", "--set=replicas=1", *flags, **options
        )

    def take_over(self, *flags):
        return self.deploy("--take-ownership", *["--force-conflicts"] * (self.version == 4), *flags)

    def uninstall(self):
        self.helm("uninstall", "rolecall", "--wait", "--ignore-not-found")

    @property
    def log(self):
        return self.home.kubectl("logs", "deployment/rolecall", "-c", "operator", "--tail=-1").stdout

    def may(self, namespace, request):
        account = f"--as=system:serviceaccount:{self.home.name}:rolecall"
        return namespace.kubectl(account, "auth", "can-i", *request.split(), check=False).stdout.startswith("yes")


def crds(cluster):
    names = cluster.kubectl("get", "crds", "-o", "jsonpath={.items[*].metadata.name}").stdout.split()
    return {name.partition(".")[0] for name in names if name.endswith((".rolecall.dev", ".monitoring.coreos.com"))}


def spec_fields(namespace):
    schema = namespace.get(REDIS_CRD)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    return schema["properties"]["spec"]["properties"]


def remove_crds(cluster):
    cluster.rolecall("uninstall", "--force", cwd=ROOT)
    cluster.kubectl("delete", "--ignore-not-found", *STAND_INS)
    eventually(lambda: not crds(cluster))


@pytest.fixture(params=VERSIONS, ids="helm{}".format)
def new_release(request, cluster):
    """Gives releases in a cluster that has nothing of rolecall, and puts the CRDs back afterwards."""
    made = []

    def new(home=None):
        made.append(Release(request.param, Namespace(cluster, home or f"operator-{uuid.uuid4().hex[:6]}")))
        return made[-1]

    remove_crds(cluster)
    yield new
    for release in made:
        release.uninstall()
    remove_crds(cluster)
    cluster.rolecall("install", cwd=ROOT)


def test_a_store_outlasts_the_install_upgrade_and_uninstall_of_a_redis_only_release(
    new_release, cluster, namespace, tmp_path
):
    release, store = new_release(), Store(namespace, "cache")
    values = ["--set=kinds={RedisCluster}", f"--set=watchNamespaces={{{namespace.name}}}", "--wait"]
    values += ["--set=registry=mirror.example/team"]
    older = shutil.copytree(CHART, tmp_path / "older")
    older_crd = older / "generated/crds/rediscluster.yaml"
    older_crd.write_text(older_crd.read_text().replace(" maintenanceWindow:\n", " olderField:\n"))

    release.deploy(*values, chart=older)
    assert crds(cluster) == {"redisclusters", "redisbackups", "redisbackupvolumes", "redisrestores", "runlogs"}
    assert "maintenanceWindow" not in spec_fields(namespace)
    assert release.may(namespace, "get secrets") and not release.may(Namespace(cluster, "default"), "get secrets")
    assert not release.may(namespace, "impersonate serviceaccounts") and not release.may(namespace, "get deployments")
    store.apply(replicasPerShard=0, resources={"requests": {"cpu": "10m", "memory": "32Mi"}})
    store.wait_for()
    store.ask(write=DATA)
    before = store.uids("pods,persistentvolumeclaims,secrets")
    (pod,) = release.home.list("pods")
    user = release.home.kubectl("exec", pod["metadata"]["name"], "-c", "operator", "--", "id", "-u").stdout
    assert int(user) > 65535 and len(pod["spec"]["containers"]) == 2
    pulled = {each["image"] for pod in store.children("pods").values() for each in pod["spec"]["containers"]}
    listed = namespace.ask("images", "--registry=mirror.example/team", cwd=ROOT)
    assert {row["target"] for row in listed[1:]} == {image for image in pulled if not image.startswith("mesh.")}
    (tmp_path / "overlay/hooks/etcdcluster").mkdir(parents=True)  # a hook of a kind that is not chosen is no error
    (tmp_path / "overlay/hooks/etcdcluster/before_scale.yml").write_text("- ansible.builtin.debug: {msg: hello}")
    release.home.rolecall("publish", tmp_path / "overlay", cwd=tmp_path)
    assert "Watching RedisCluster, RedisBackup, RedisBackupVolume, RedisRestore in" in release.log and not re.search(
        DENIED, release.log
    )

    release.deploy(*values)
    assert "maintenanceWindow" in spec_fields(namespace)
    release.deploy(*values[1:-2], "--set=kinds={App}", IDLE)
    assert not release.may(namespace, "get redisclusters")
    release.uninstall()
    assert not release.home.get("deployment/rolecall") and not release.may(namespace, "get apps")
    assert crds(cluster) == {"apps", "redisclusters", "redisbackups", "redisbackupvolumes", "redisrestores", "runlogs"}
    assert "the CRD stays" in cluster.kubectl("delete", REDIS_CRD, check=False).stderr
    assert store.uids("pods,persistentvolumeclaims,secrets") == before
    store.assert_whole()

    release.deploy(*values)
    store.edit(config={"maxmemory-policy": "allkeys-lru"})
    store.wait_for()
    assert store.uids("pods,persistentvolumeclaims,secrets") == before
    store.assert_whole()
    store.back_up("first")
    store.remove()
    assert not re.search(DENIED, release.log)


def test_stand_in_crds_never_replace_or_remove_real_ones(new_release, cluster):
    release = new_release()
    schema = {"type": "object", "properties": {"real": {"type": "string"}}}

    def install_real(kind, *flags):
        plural = f"{kind.lower()}s"
        versions = [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}]
        spec = {"group": "monitoring.coreos.com", "scope": "Namespaced", "names": {"kind": kind, "plural": plural}}
        crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
        crd |= {"metadata": {"name": f"{plural}.monitoring.coreos.com"}, "spec": spec | {"versions": versions}}
        cluster.kubectl("apply", "--server-side", *flags, "-f", "-", input=json.dumps(crd))

    install_real("PodMonitor")
    release.deploy(IDLE, "--set=kinds={Prometheus}")
    assert crds(cluster) == {"prometheuses", "runlogs", "podmonitors", "prometheusrules", "servicemonitors"}
    install_real("ServiceMonitor", "--force-conflicts")  # as the docs say for a later kube-prometheus-stack
    release.deploy(IDLE, "--set=kinds={Prometheus}")
    release.deploy(IDLE, "--set=kinds={App}")
    release.uninstall()
    found = [release.home.get(name) for name in STAND_INS]
    assert [each["spec"]["versions"][0]["schema"]["openAPIV3Schema"] == schema for each in found] == [True, False, True]
    assert "meta.helm.sh" not in json.dumps(found)


def test_two_releases_share_a_cluster_but_no_resource(new_release, cluster, namespace):
    first, second = new_release(), new_release()
    first.deploy(IDLE, "--set=kinds={RedisCluster}", "--set=watchNamespaces={default}")
    refusal = second.deploy(IDLE, check=False).stderr
    assert f"{first.home.name} already operates RedisCluster in default" in refusal
    values = [IDLE, "--set=kinds={RedisCluster,EtcdCluster}", f"--set=watchNamespaces={{{namespace.name}}}"]
    assert f"redisclusters.rolecall.dev belongs to the release {first.home.name}/" in second.deploy(*values).stdout
    assert second.may(namespace, "get etcdclusters") and not first.may(namespace, "get redisclusters")
    refusal = cluster.rolecall("uninstall", "--operator", "-n", first.home.name, cwd=ROOT, check=False).stderr
    assert "belongs to the Helm release rolecall" in refusal

    first.uninstall()
    assert second.may(namespace, "get redisclusters") and second.may(namespace, "get nodes")
    assert "invalid ownership metadata" in second.deploy(*values, check=False).stderr
    second.take_over(*values)
    assert namespace.get(REDIS_CRD)["metadata"]["annotations"]["meta.helm.sh/release-namespace"] == second.home.name


@pytest.mark.parametrize("installer", ["kustomize", "cli"])
def test_the_chart_takes_over_an_earlier_installation(new_release, cluster, namespace, tmp_path, installer):
    release = new_release("rolecall-system")
    deploy = released_files(tmp_path, "deploy") / "deploy"
    # `rolecall install` applied the same objects, on the server's side and under its own name.
    flags = ["--server-side", "--force-conflicts", "--field-manager=rolecall"] if installer == "cli" else []
    cluster.kubectl("apply", *flags, "-k", deploy)
    kept = resource("RedisCluster", "kept", {})
    kept["metadata"]["annotations"] = {"rolecall.dev/paused": "true"}
    eventually(lambda: not namespace.apply(kept, check=False).returncode)
    uid = namespace.get("rediscluster/kept")["metadata"]["uid"]

    assert "invalid ownership metadata" in release.deploy(IDLE, check=False).stderr
    cluster.rolecall("uninstall", "--operator", cwd=ROOT)
    release.take_over(IDLE, "--set=kinds={RedisCluster}")
    assert "inheritedMetadata" in spec_fields(namespace)
    assert release.may(namespace, "get secrets") and not release.may(namespace, "impersonate serviceaccounts")
    release.deploy(IDLE, "--set=kinds={RedisCluster}", "--set=replicas=2")  # later upgrades need no flag
    release.uninstall()
    assert namespace.get("rediscluster/kept")["metadata"]["uid"] == uid

"""Uninstalling the operator, in any way, never deletes a store. Run this file alone: it deletes the shared CRDs."""

import json
import re

import pytest

from tests.support.cluster import ROOT, Namespace
from tests.support.released import released_files
from tests.support.store import resource
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

GUARD = "validatingadmissionpolicy/rolecall-keep-crds"


def await_guard(cluster, name):
    """Waits until the admission policy refuses to delete `name`. A new policy takes a moment to apply."""
    eventually(lambda: " stays" in cluster.kubectl("delete", name, "--dry-run=server", check=False).stderr)


def bundled_crds(cluster):
    return re.findall(r"(?m)/\w+\.rolecall\.dev$", cluster.kubectl("get", "crds", "-o", "name").stdout)


def remove_again_and_again(cluster, *folders):
    for folder in folders * 3:
        cluster.kubectl("delete", "-k", folder, "--ignore-not-found", check=False, timeout=60)


def assert_untouched(namespace, *names):
    for name in (*names, f"namespace/{namespace.name}"):
        assert "deletionTimestamp" not in namespace.get(name)["metadata"]


@pytest.fixture
def released(tmp_path):
    return released_files(tmp_path, "deploy") / "deploy"


def test_stores_outlast_every_removal_of_an_upgraded_install(cluster, namespace, released):
    cluster.rolecall("uninstall", "--force", cwd=ROOT)
    eventually(lambda: not bundled_crds(cluster))
    assert not namespace.get(GUARD)
    cluster.kubectl("apply", "-k", released)
    cluster.kubectl("apply", "-k", ROOT / "deploy")
    home = Namespace(cluster, "rolecall-system")
    await_guard(cluster, "namespace/rolecall-system")
    store = resource("EtcdCluster", "kept", {"size": 1, "version": "3.5.30"})
    store["metadata"]["annotations"] = {"rolecall.dev/paused": "true"}
    for each in (namespace, home):
        each.apply(store)

    ours = [file.parent for file in sorted(ROOT.glob("deploy/**/kustomization.yaml"))]
    remove_again_and_again(cluster, ROOT / "deploy", released, *ours)
    cluster.rolecall("uninstall", "--operator", cwd=ROOT)
    assert "Nothing was removed" in cluster.rolecall("uninstall", cwd=ROOT, check=False).stderr
    assert not home.get("deployment/rolecall")
    for each in (namespace, home):
        assert_untouched(each, "etcdcluster/kept", "crd/etcdclusters.rolecall.dev")

    cluster.kubectl("apply", "-k", ROOT / "deploy/crds")  # over the policy that is being deleted
    for each in (namespace, home):
        each.kubectl("delete", "etcdcluster/kept")
    cluster.rolecall("uninstall", cwd=ROOT)
    assert not namespace.get(GUARD)
    eventually(lambda: not bundled_crds(cluster))
    cluster.rolecall("install", cwd=ROOT)  # with no image
    await_guard(cluster, "crd/redisclusters.rolecall.dev")


@pytest.mark.parametrize("is_old", [False, True], ids=["new", "from before the policy"])
def test_resources_outlast_the_removal_of_a_scaffolded_operator(cluster, namespace, tmp_path, is_old):
    domain = f"{namespace.name}.example.com"
    cluster.rolecall("init", f"--domain={domain}", f"--name={namespace.name}", cwd=tmp_path)
    cluster.rolecall("create", "api", "--group=shop", "--version=v1", "--kind=Till", cwd=tmp_path)
    if is_old:
        (tmp_path / "deploy/operator/keep-crds.yaml").unlink()
        for file in tmp_path.glob("deploy/**/*.yaml"):
            lines = [line for line in file.read_text().splitlines() if "keep-crds.yaml" not in line]
            file.write_text("\n".join(lines))
        cluster.rolecall("install", "--image=none", cwd=tmp_path)
    else:
        cluster.kubectl("apply", "-k", tmp_path / "deploy")
    crd, home = f"crd/tills.shop.{domain}", Namespace(cluster, f"{namespace.name}-system")
    await_guard(cluster, crd)
    assert "--metrics-require-rbac" in json.dumps(home.get(f"deployment/{namespace.name}"))
    eventually(lambda: not home.kubectl("apply", "-f", tmp_path / "deploy/samples", check=False).returncode)
    (till,) = home.list(f"tills.shop.{domain}")

    remove_again_and_again(cluster, tmp_path / "deploy")
    assert not home.get(f"deployment/{namespace.name}")
    assert_untouched(home, crd, f"tills.shop.{domain}/{till['metadata']['name']}")
    cluster.rolecall("uninstall", "--force", cwd=tmp_path)
    assert namespace.get(GUARD), "the bundled CRDs still need it"
    cluster.kubectl("annotate", "namespace", home.name, "rolecall.dev/delete=false")
    assert "the namespace stays" in cluster.kubectl("delete", "namespace", home.name, check=False).stderr
    cluster.kubectl("annotate", "--overwrite", "namespace", home.name, "rolecall.dev/delete=true")
    cluster.kubectl("delete", "namespace", home.name, "--wait=false")

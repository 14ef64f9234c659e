"""The OLM bundle follows OLM's rules, and installs what kustomize installs. docs/internals/releasing.md has the limits."""

import gzip
import json
import re

import pytest
import yaml

from rolecall.errors import UsageError
from rolecall.kube import manifests
from scripts.release import olm, version
from tests.support.cluster import ROOT

IMAGE = f"registry.example/team/rolecall@sha256:{'a' * 64}"
# Of the kinds that OLM accepts in a bundle, those that rolecall has any use for.
ACCEPTED = {"ClusterServiceVersion", "CustomResourceDefinition", "ClusterRole", "Role", "RoleBinding"}
ACCEPTED |= {"PodDisruptionBudget", "Service", "ConfigMap", "NetworkPolicy"}


@pytest.fixture(scope="module")
def files():
    return olm.files(IMAGE)


@pytest.fixture(scope="module")
def objects(files):
    return [yaml.load(text, yaml.CSafeLoader) for name, text in files.items() if name.startswith("manifests/")]


@pytest.fixture(scope="module")
def csv(objects):
    (csv,) = of_kind(objects, "ClusterServiceVersion")
    return csv


def of_kind(objects, kind):
    return [each for each in objects if each["kind"] == kind]


def test_it_holds_only_what_olm_accepts_and_names_no_namespace(objects, files):
    assert {each["kind"] for each in objects} <= ACCEPTED
    assert not [
        each for each in objects if any("namespace" in part for part in (each["metadata"], *each.get("subjects", [])))
    ]
    assert len(gzip.compress("".join(files.values()).encode())) < 2**20  # OLM unpacks it into a ConfigMap


def test_the_images_labels_repeat_the_annotations(files):
    annotations = yaml.safe_load(files["metadata/annotations.yaml"])["annotations"]
    assert dict(re.findall(r"LABEL (\S+)=(\S+)", files["bundle.Dockerfile"])) == annotations
    assert annotations["operators.operatorframework.io.bundle.package.v1"] == "rolecall"


def test_it_has_the_one_version_and_can_replace_any_older_one(csv):
    assert (csv["metadata"]["name"], csv["spec"]["version"]) == (f"rolecall.v{version.read()}", version.read())
    assert csv["metadata"]["annotations"]["olm.skipRange"] == f"<{version.read()}"


def test_it_owns_exactly_our_crds_and_has_an_example_of_each_kind_that_users_write(objects, csv):
    owned = csv["spec"]["customresourcedefinitions"]["owned"]
    watched = {each["kind"] for each in yaml.safe_load((ROOT / "watches.yaml").read_text())}
    assert {each["kind"] for each in owned} == watched | {"RunLog"} and all(each["description"] for each in owned)
    assert {each["name"] for each in owned} == {
        each["metadata"]["name"] for each in of_kind(objects, "CustomResourceDefinition")
    }
    examples = {each["kind"] for each in json.loads(csv["metadata"]["annotations"]["alm-examples"])}
    assert examples == {kind for kind in watched if not kind.endswith("BackupVolume")}


def test_the_deployment_is_kustomizes_with_the_image_and_olms_namespaces(csv):
    (ours,) = csv["spec"]["install"]["spec"]["deployments"]
    (wanted,) = of_kind(manifests.read(ROOT / "deploy/operator/deployment.yaml"), "Deployment")
    container = wanted["spec"]["template"]["spec"]["containers"][0]
    container["image"] = IMAGE
    field = {"fieldPath": "metadata.annotations['olm.targetNamespaces']"}
    container["env"].append({"name": "WATCH_NAMESPACE", "valueFrom": {"fieldRef": field}})
    assert ours["spec"] == wanted["spec"]
    modes = {each["type"] for each in csv["spec"]["installModes"] if each["supported"]}
    assert modes == {"OwnNamespace", "SingleNamespace", "MultiNamespace", "AllNamespaces"}


def test_each_permission_is_granted_no_more_widely_than_with_kustomize(objects, csv):
    rights = manifests.read(ROOT / "deploy/operator/rights.yaml")
    rules = {each["metadata"]["name"]: each["rules"] for each in rights if "rules" in each}
    install = csv["spec"]["install"]["spec"]
    assert install["permissions"] == [{"serviceAccountName": "rolecall", "rules": rules["rolecall-operator"]}]
    everywhere = {name for rule in install["clusterPermissions"][0]["rules"] for name in rule["resources"]}
    reviews = {"tokenreviews", "subjectaccessreviews"}
    assert everywhere == reviews | {name for rule in rules["rolecall-nodes"] for name in rule["resources"]}
    assert [each["rules"] for each in of_kind(objects, "Role")] == [rules["rolecall-own"]]
    assert [each["subjects"] for each in of_kind(objects, "RoleBinding")] == [
        [{"kind": "ServiceAccount", "name": "rolecall"}]
    ]


def test_the_related_images_have_full_names_and_include_the_stores(csv):
    images = {each["name"]: each["image"] for each in csv["spec"]["relatedImages"]}
    assert images["operator"] == IMAGE and all(re.match(r"\w+\.\w+/.*[:@]", each) for each in images.values())
    assert {"redis", "etcd", "prometheus"} <= {re.split("[/:]", each)[-2] for each in images.values()}


def test_it_is_not_written_over_other_files(tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(UsageError, match="not an empty folder"):
        olm.write(tmp_path, IMAGE)

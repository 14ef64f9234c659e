"""What the API server accepts in spec.inheritedMetadata. No operator runs."""

import json

import pytest
import yaml

from tests.support.cluster import ROOT
from tests.support.samples import sample_of

KINDS = [watch["kind"] for watch in yaml.safe_load((ROOT / "watches.yaml").read_text())]
GOOD = {
    "labels": {"team": "007", "app.kubernetes.io/part-of": "shop", "argocd.argoproj.io/instance": "shop", "empty": ""},
    "annotations": {"example.com/Note": "{{ x }}\ntrue", "argocd.argoproj.io/sync-options": "Validate=false"},
}


def sample(kind, inherited):
    resource = sample_of(kind)
    return resource | {"spec": resource["spec"] | {"inheritedMetadata": inherited}}


def try_creating(namespace, *resources):
    text = "\n".join(map(json.dumps, resources))
    return namespace.kubectl("create", "--dry-run=server", "-o", "json", "-f", "-", input=text, check=False)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_has_the_field(module_namespace, kind):
    result = try_creating(module_namespace, sample(kind, GOOD))
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["spec"]["inheritedMetadata"] == GOOD


@pytest.mark.parametrize(
    ("part", "key", "value", "message"),
    [
        ("labels", "cost center", "a", 'the key "cost center" is not valid'),
        ("labels", "k" * 64, "a", f'the key "{"k" * 64}" is not valid'),
        ("annotations", "Example.com/a", "a", 'the key "Example.com/a" is not valid'),
        ("labels", "mail", "ops@example.com", '"ops@example.com" cannot be a label: use only letters'),
        ("labels", "long", "v" * 64, "labels.long: Too long"),
        ("labels", "paid", True, "labels.paid in body must be of type string"),
        ("labels", "app.kubernetes.io/instance", "a", "remove app.kubernetes.io/instance, because"),
        ("labels", "rolecall.dev/shard", "1", "remove rolecall.dev/shard, because"),
        ("labels", "pod-template-hash", "1", "remove pod-template-hash, because"),
        ("annotations", "rolecall.dev/paused", "true", "remove rolecall.dev/paused, because"),
        ("annotations", "helm.sh/resource-policy", "keep", "remove helm.sh/resource-policy, because"),
    ],
)
def test_a_bad_entry_is_refused_by_name(module_namespace, part, key, value, message):
    result = try_creating(module_namespace, sample("App", {part: GOOD[part] | {key: value}}))
    assert result.returncode and message in result.stderr, result.stderr


def test_it_is_the_only_field_of_a_restore_that_can_change(module_namespace):
    module_namespace.apply(sample("EtcdRestore", GOOD))
    module_namespace.patch("etcdrestore/recovery", {"spec": {"inheritedMetadata": None}})
    for change in ({"force": True}, {"backup": "other"}, {"encryption": {"secretName": "key"}}):
        refusal = module_namespace.patch("etcdrestore/recovery", {"spec": change}, check=False).stderr
        assert "cannot change, except for inheritedMetadata" in refusal

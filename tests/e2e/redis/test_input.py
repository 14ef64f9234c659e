"""Bad input is refused with the field and the fix, before anything is created."""

import json

import pytest

from tests.support.cluster import condition
from tests.support.redis_cluster import Store, manifest

USER = {"name": "shop", "secretName": "s", "rules": "+get"}


def try_to_create(namespace, resource):
    return namespace.kubectl("create", "--dry-run=server", "-ojson", "-f-", input=json.dumps(resource), check=False)


def test_a_resource_without_a_spec_gets_the_defaults(module_namespace):
    bare = {key: value for key, value in manifest("a" * 40).items() if key != "spec"}
    assert json.loads(try_to_create(module_namespace, bare).stdout)["spec"] == {
        "shards": 3,
        "replicasPerShard": 1,
        "engine": "redis",
        "version": "8.8.0",
        "storage": {"size": "1Gi"},
        "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}},
        "auth": {"enabled": True, "overlapSeconds": 600},
        "tls": {"enabled": False, "duration": "2160h"},
        "networkPolicy": {"enabled": True},
        "externalAccess": {"enabled": False},
        "monitoring": {"enabled": False, "prometheusOperator": False},
        "healing": {"nodeGraceSeconds": 300},
        "deletionPolicy": "Retain",
    }


@pytest.mark.parametrize(
    ("resource", "field", "fix"),
    [
        (manifest("a" * 41), "metadata.name", "shorten"),
        (manifest("1.cache"), "metadata.name", "with a letter"),
        (manifest("c", shards=2), "spec.shards", "use 3 or more"),
        (manifest("c", replicasPerShard=-1), "spec.replicasPerShard", "greater than or equal to 0"),
        (manifest("c", version="6.2.6"), "spec.version", "from 7.0 on"),
        (manifest("c", engine="valkey"), "spec.version", "such as 9.1.0"),
        (manifest("c", auth={"users": [USER | {"name": "default"}]}), "spec.auth.users[0].name", "another name"),
        (manifest("c", auth={"users": [USER | {"rules": "+get\nuser x"}]}), "spec.auth.users[0].rules", "one line"),
        (manifest("c", tls={"duration": "90d"}), "spec.tls.duration", "such as 2160h"),
        (manifest("c", monitoring={"prometheusOperator": True}), "spec.monitoring.prometheusOperator", "enabled too"),
        (manifest("c", image="redis 8"), "spec.image", "write an image reference"),
        (manifest("c", storage={"size": 10}), "spec.storage.size", "with its unit"),
        (manifest("c", storage={"size": "1gb"}), "spec.storage.size", "with its unit"),
        (manifest("c", storage={"maxSize": "9gb"}), "spec.storage.maxSize", "with its unit"),
        (manifest("c", storage={"maxSize": "1G"}), "spec.storage.maxSize", "is below spec.storage.size"),
        (manifest("c", autoscaling={}), "spec.autoscaling.maxShards", "Required"),
        (manifest("c", autoscaling={"minShards": 5, "maxShards": 4}), "spec.autoscaling.maxShards", "below minShards"),
        (manifest("c", autoscaling={"maxShards": 4, "cooldown": "5"}), "spec.autoscaling.cooldown", "such as 5m"),
    ],
)
def test_the_api_server_refuses(module_namespace, resource, field, fix):
    refusal = try_to_create(module_namespace, resource).stderr
    assert field in refusal
    assert fix in refusal


def test_the_role_refuses_what_the_schema_cannot_see(namespace, start_operator):
    namespace.kubectl("create", "service", "clusterip", "taken", "--tcp=80")
    service = namespace.get("service/taken")
    store = Store(namespace, "taken")
    store.apply(config={"requirepass": "hunter2", "maxmemory": "1mb\nport 0"})
    start_operator()

    message = condition(store.wait_for("Stalled", reason="InvalidSpec"), "Ready")["message"]
    assert "spec.config['requirepass'] cannot be set: remove it (use spec.auth)" in message
    assert "spec.config['maxmemory'] must be one line" in message
    assert "Service taken belongs to something else" in message
    assert not store.children("statefulsets,secrets,configmaps")
    assert namespace.get("service/taken") == service

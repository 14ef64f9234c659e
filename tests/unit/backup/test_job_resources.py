"""Every container of a Job has resources, with limits only where its store has them."""

import pytest

from plugins.filter.job_resources import with_job_resources
from plugins.plugin_utils.quantities import quantity

REQUESTS = {"requests": {"cpu": "2", "memory": "4Gi"}}


def resources(store, volume="emptyDir", scratch=True, **options):
    steps = [
        {"name": "prepare"},
        {"name": "restore"},
        {"name": "server", "restartPolicy": "Always"},
        {"name": "unlock"},
    ]
    pod = {
        "initContainers": steps * scratch,
        "containers": [{"name": "job"}],
        "volumes": [{"name": "scratch", volume: {}}],
    }
    cluster = {"metadata": {"name": "c"}, "spec": {"storage": {"size": "8Gi"}} | store} if store else {}
    pod = with_job_resources({"spec": {"template": {"spec": pod}}}, cluster, **options)["spec"]["template"]["spec"]
    return {each["name"]: each["resources"] for each in pod["initContainers"] + pod["containers"]}


def test_the_scratch_server_is_like_the_stores_and_nothing_has_a_limit_that_the_store_lacks():
    found = resources({"resources": REQUESTS})
    assert found["restore"] == found["server"] == REQUESTS
    assert found["prepare"] == found["unlock"] == {"requests": {"cpu": "50m", "memory": "128Mi"}}
    assert "limits" not in found["job"]


@pytest.mark.parametrize("limits", [{"cpu": "20m", "memory": "64Mi"}, {"cpu": 8, "ephemeral-storage": "1Gi"}])
@pytest.mark.parametrize("in_template", [False, True])
def test_each_limit_of_the_store_is_on_every_container_and_never_below_its_request(limits, in_template):
    given = {"resources": {"limits": limits}}
    store = {"podTemplate": {"spec": {"containers": [{"name": "server"} | given]}}} if in_template else given
    for each in resources(store).values():
        assert each["limits"].keys() == limits.keys()
        assert all(quantity(each.get("requests", {}).get(name, 0)) <= quantity(each["limits"][name]) for name in limits)


@pytest.mark.parametrize(("store", "job"), [("64Mi", "352Mi"), ("64Gi", "1792Mi")])
def test_a_job_that_copies_values_has_room_for_the_largest(store, job):
    limited = {"resources": {"limits": {"memory": store}}}
    assert resources(limited)["job"]["limits"] == {"memory": "256Mi"}
    assert resources(limited, copies_values=True)["job"]["limits"] == {"memory": job}


def test_a_job_whose_store_is_gone_passes_a_quota_on_limits():
    assert resources(None, scratch=False)["job"]["limits"].keys() == {"cpu", "memory"}


@pytest.mark.parametrize(("size", "disk"), [("100Mi", "1024Mi"), ("8Gi", "4096Mi"), ("1Ti", "8192Mi")])
def test_scratch_disk_is_requested_only_if_it_is_on_the_node(size, disk):
    store = {"storage": {"size": size}}
    assert resources(store)["job"]["requests"]["ephemeral-storage"] == disk
    for without in (resources(store, volume="persistentVolumeClaim"), resources(store, scratch=False)):
        assert "ephemeral-storage" not in without["job"]["requests"]

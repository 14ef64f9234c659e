"""One backup.podTemplate is merged into Jobs that have different init containers."""

import pytest

from plugins.filter.backup_pod import job_pod_problems, without_init_containers
from plugins.filter.pod_template import override_pod

MOUNTS = {"volumeMounts": [{"name": "modules", "mountPath": "/modules"}]}
OWN = {"name": "own", "image": "busybox"}


def init_containers(ours, changes):
    spec = {"containers": [{"name": "job"}], "initContainers": [{"name": name, "image": "ours"} for name in ours]}
    job = {"spec": {"template": {"metadata": {}, "spec": spec}}}
    override = without_init_containers({"spec": {"initContainers": changes}}, {"prepare", "server"} - set(ours))
    assert job_pod_problems(override, ours) == []
    return override_pod(job, override)["spec"]["template"]["spec"].get("initContainers")


@pytest.mark.parametrize("change", [MOUNTS, {"image": "theirs"}])
def test_a_change_reaches_only_the_jobs_that_have_the_container(change):
    changes = [{"name": "server"} | change, OWN]
    assert init_containers(["server"], changes) == [{"name": "server", "image": "ours"} | change, OWN]
    assert init_containers(["prepare"], changes) == [{"name": "prepare", "image": "ours"}, OWN]
    assert init_containers([], changes) == [OWN]


@pytest.mark.parametrize(
    ("spec", "problem"),
    [
        ({"initContainers": [{"name": "sever"} | MOUNTS]}, "sever in initContainers has no image"),
        ({"containers": [{"name": "server"} | MOUNTS]}, "server in containers has no image"),
        ({"initContainers": [{"name": "restore", "$patch": "delete"}]}, "removes restore from initContainers"),
        ({"initContainers": [{"$patch": "replace"}, OWN]}, "removes restore, server from initContainers"),
        ({"initContainers": None}, "removes restore, server from initContainers"),
        ({"containers": None}, "removes job from containers"),
        ({"initContainers": ["server"]}, "give every item of initContainers a name"),
        ({"initContainers": {"name": "server"}}, "initContainers must be a list"),
    ],
)
def test_a_template_that_would_break_a_job_is_refused(spec, problem):
    (message,) = job_pod_problems({"spec": spec}, ["restore", "server"])
    assert message.startswith("spec.backup.podTemplate") and problem in message

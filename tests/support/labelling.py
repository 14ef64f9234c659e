"""Checks the labels and annotations of everything in a namespace, and stands in for a label policy and for Argo CD."""

import contextlib
import json

from tests.support.waiting import eventually

USERS = {"made-by": "user"}  # on the objects that a test creates as the user
NOTE = "example.com/note"
FIRST = {"labels": {"team": "007", "paid": "true"}, "annotations": {NOTE: "{{ x }}", "example.com/old": "{% y %}"}}
SECOND = {"labels": {"team": "1e3", "app.kubernetes.io/part-of": "shop"}, "annotations": {NOTE: "a: b\n\u00e9"}}
NOTHING = {"labels": {}, "annotations": {}}
_KINDS = {
    "": ["pods", "services", "secrets", "configmaps", "persistentvolumeclaims"],
    "apps": ["deployments", "replicasets", "statefulsets"],
    "batch": ["jobs", "cronjobs"],
    "policy": ["poddisruptionbudgets"],
    "networking.k8s.io": ["networkpolicies"],
    "rolecall.dev": [
        "etcdbackups",
        "etcdbackupvolumes",
        "redisbackups",
        "redisbackupvolumes",
        "apps",
        "chartreleases",
        "runlogs",
    ],
}
_TEMPLATED = ("Deployment", "StatefulSet")


def as_user(manifest):
    return manifest | {"metadata": manifest["metadata"] | {"labels": manifest["metadata"].get("labels", {}) | USERS}}


def objects(namespace):
    """By `Kind/name`, all that neither the user nor Kubernetes has made by itself."""
    kinds = ",".join(f"{plural}.{group}".rstrip(".") for group, plurals in _KINDS.items() for plural in plurals)
    return {
        f"{each['kind']}/{each['metadata']['name']}": each
        for each in namespace.list(kinds, "!made-by")
        if each["metadata"]["name"] != "kube-root-ca.crt" and "deletionTimestamp" not in each["metadata"]
    }


def inherited_by(metadata):
    """The entries of FIRST and SECOND that it has."""
    return {
        part: {key: value for key, value in metadata.get(part, {}).items() if key in FIRST[part] | SECOND[part]}
        for part in NOTHING
    }


def wait_until_all_have(namespace, wanted, but=()):
    """Returns the objects, once each of them and each pod template that can change has exactly these entries."""

    def check():
        found = objects(namespace)
        places = {name: each["metadata"] for name, each in found.items() if name not in but}
        places |= {
            f"template of {name}": each["spec"]["template"]["metadata"]
            for name, each in found.items()
            if each["kind"] in _TEMPLATED
        }
        wrong = {name: inherited_by(each) for name, each in places.items() if inherited_by(each) != wanted}
        assert not wrong, json.dumps(wrong)
        return found

    return eventually(check)


def set_to(namespace, resource, wanted):
    patch = [{"op": "add", "path": "/spec/inheritedMetadata", "value": wanted}]
    namespace.kubectl("patch", resource, "--type=json", "-p", json.dumps(patch))


def running_pods(namespace):
    """The UID and the restarts of each pod that is not a Job's."""
    return {
        pod["metadata"]["name"]: (
            pod["metadata"]["uid"],
            pod["metadata"].get("deletionTimestamp"),
            sum(each["restartCount"] for each in pod["status"].get("containerStatuses", [])),
        )
        for pod in namespace.list("pods", "!job-name")
    }


def assert_settled(namespace, operator, resource):
    """One more run changes no object. It would be in the RunLog if it had."""
    operator.run_once_more(resource)
    before = {name: each["metadata"]["resourceVersion"] for name, each in objects(namespace).items()}
    operator.run_once_more(resource)
    after = {name: each["metadata"]["resourceVersion"] for name, each in objects(namespace).items()}
    changed = [name.lower() for name in after if after[name] != before.get(name) and not name.startswith("RunLog/")]
    assert set(changed) <= {resource}, changed  # which gets the annotation that asks for the run
    last = namespace.get(f"runlog/{namespace.get(resource)['metadata']['uid']}")["runs"][-1]
    assert last["result"] == "ready" and "wrote" not in last, last


def pruned_by_argo_cd(found, label):
    """The names of the objects that an application would delete or show as out of sync, if it tracks by this label."""

    def options(metadata, kind):
        return metadata.get("annotations", {}).get(f"argocd.argoproj.io/{kind}-options", "").split(",")

    def is_safe(metadata):
        chosen = dict(
            each.strip().partition("=")[::2] for each in reversed(options(metadata, "sync"))
        )  # the first wins
        return chosen.get("Prune") == chosen.get("Delete") == "false" and "IgnoreExtraneous" in options(
            metadata, "compare"
        )

    return [
        name
        for name, each in found.items()
        if label in each["metadata"].get("labels", {}) and "ownerReferences" not in each["metadata"]
        if not is_safe(each["metadata"])
    ]


@contextlib.contextmanager
def demanding_team(namespace):
    """Makes the API server refuse to create or change an object of this namespace that lacks the label `team`."""
    rules = [
        {"apiGroups": [group], "apiVersions": ["*"], "resources": plurals, "operations": ["CREATE", "UPDATE"]}
        for group, plurals in _KINDS.items()
    ]
    exempt = "object.metadata.?name.orValue('') == 'kube-root-ca.crt' || has(object.metadata.deletionTimestamp)"
    labelled = "object.metadata.?labels.orValue({}).exists(key, key in ['team', 'made-by'])"
    here = {"matchLabels": {"kubernetes.io/metadata.name": namespace.name}}
    specs = {
        "ValidatingAdmissionPolicy": {
            "matchConstraints": {"resourceRules": rules, "namespaceSelector": here},
            "validations": [{"expression": f"{exempt} || {labelled}", "message": "name your team"}],
        },
        "ValidatingAdmissionPolicyBinding": {"policyName": namespace.name, "validationActions": ["Deny"]},
    }
    head = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": namespace.name}}
    namespace.apply(*(head | {"kind": kind, "spec": spec} for kind, spec in specs.items()))

    def is_refused():
        return namespace.kubectl("create", "configmap", "probe", "--dry-run=server", check=False).returncode

    try:
        eventually(is_refused)
        yield
    finally:
        namespace.kubectl("delete", *(f"{kind}/{namespace.name}" for kind in specs))
        eventually(lambda: not is_refused())

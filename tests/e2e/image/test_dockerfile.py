"""Builds deploy/Dockerfile with buildah, on Debian with the sandbox's Python. Needs root, pip and apt."""

import json

import pytest

from rolecall.config import ansible_core
from rolecall_sandbox.packages import installed
from tests.support import buildah
from tests.support.cluster import ROOT, condition, run
from tests.support.etcd_cluster import Etcd
from tests.support.project import probe
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

IMAGE, DERIVED = "localhost/built:test", "localhost/derived:test"


@pytest.fixture(scope="module")
def build(cluster, tmp_path_factory):
    """Builds the operator's image, and returns a function that builds another image and loads it on the nodes."""
    folder = tmp_path_factory.mktemp("buildah")
    program = buildah.install(folder)

    def build(image, context, *flags):
        run([program, "build", *flags, "-t", image, "."], cwd=context, timeout=1800)
        run([program, "push", image, f"docker-archive:{folder}/image.tar:{image}"], timeout=1800)
        cluster.rolecall("sandbox", "load", folder / "image.tar")
        (folder / "image.tar").unlink()

    build(IMAGE, ROOT, "-f", "deploy/Dockerfile", *buildah.build_base(program))
    return build


def test_the_image_has_no_sandbox_drill_or_molecule(build, namespace):
    script = f"sleep 2; rolecall run --help >/dev/null; ls -d /usr/local/bin/*; cd /{installed.SITE}; "
    script += "ls -d * rolecall_tools/* ansible_collections/rolecall/ops/*"
    namespace.kubectl("wait", "--for=create", "serviceaccount/default")
    pod = ("run", "look", "--attach", "--rm", "--restart=Never", f"--image={IMAGE}", "--command")
    paths = set(namespace.kubectl(*pod, "--", "sh", "-ec", script).stdout.split())
    assert {"rolecall_jobs", "rolecall_tools/install", "ansible_collections/rolecall/ops/roles"} <= paths
    assert not paths & {"rolecall_sandbox", "rattler", "rolecall_tools/drill", "ansible_compat", "jsonschema"}
    assert not [path for path in paths if "molecule" in path]


def test_the_image_is_lean_runs_as_a_user_and_takes_a_backup(build, namespace, start_operator):
    script = "id -u; ls /usr/local/lib/*/site-packages/ansible_collections; ansible-operator version; helm version"
    pod = ("run", "look", "--attach", "--rm", "--restart=Never", f"--image={IMAGE}", "--command")
    namespace.kubectl("wait", "--for=create", "serviceaccount/default")
    shown = namespace.kubectl(*pod, "--", "sh", "-ec", f"sleep 2; {script}").stdout
    assert shown.split()[:5] == ["1001", "community", "kubernetes", "rolecall", "ansible-operator"]
    assert 'Version:"v3.' in shown

    start_operator(environment={"ROLECALL_IMAGE": IMAGE})
    Etcd(namespace, "store").create(size=1).back_up("first")
    events = [event for event in namespace.list("events") if "first" in event["involvedObject"]["name"]]
    assert any(IMAGE in event["message"] for event in events)


def test_an_operator_sdk_project_changes_only_its_from_line(build, namespace, project):
    """Uses a scaffolded project's Dockerfile and RBAC permissions, plus package commands from real projects."""
    project.write("mine/galaxy.yml", "{namespace: my, name: things, version: 1.0.0, readme: galaxy.yml, authors: [us]}")
    project.write("mine/plugins/filter/mine.py", "class FilterModule:\n  filters = lambda _: {'loud': str.upper}")
    project.write("requirements.yml", "collections: [{source: ./mine, type: dir}]")
    project.write(
        "Dockerfile",
        f"""
        FROM {IMAGE}
        USER root
        RUN dnf update --security --bugfix -y && dnf install -y openssl && curl --version
        RUN microdnf --setopt install_weak_deps=0 install -y openssh-clients libffi-devel python3.12-devel which \\
            && test -e /usr/include/*/ffi.h && yum remove -y libffi-devel which && ! test -e /usr/include/*/ffi.h \\
            && microdnf clean all
        RUN dnf install -y no-such-package 2>&1 | grep "cannot install no-such-package.*use apt-get"
        USER 1001
        COPY --chown=1001 mine mine
        COPY requirements.yml ${{HOME}}/requirements.yml
        RUN ansible-galaxy collection install -r ${{HOME}}/requirements.yml && chmod -R ug+rwx ${{HOME}}/.ansible
        COPY watches.yaml ${{HOME}}/watches.yaml
        COPY roles/ ${{HOME}}/roles/
        """,
    )
    project.write("watches.yaml", "- {group: test.rolecall.dev, version: v1, kind: Probe, role: probe}")
    project.tasks("""
        - command: sh -c 'openssl version && ssh -V'
        - operator_sdk.util.k8s_status:
            {api_version: test.rolecall.dev/v1, kind: Probe, name: one, namespace: "{{ ns }}",
             status: {said: "{{ word | my.things.loud }}", core: "{{ ansible_version.full }}", inventory: "{{ inventory_file }}"}}
    """)
    build(DERIVED, project.folder)
    namespace.kubectl("create", "role", "manager", "--verb=*", "--resource=probes,probes/status,leases")
    namespace.kubectl(
        "create", "rolebinding", "manager", "--role=manager", f"--serviceaccount={namespace.name}:default"
    )
    flags = ["--leader-elect", "--leader-election-id=probe", "--health-probe-bind-address=:6789"]
    variables = ["--env=ANSIBLE_GATHERING=explicit", f"--env=WATCH_NAMESPACE={namespace.name}"]
    namespace.kubectl("run", "manager", f"--image={DERIVED}", *variables, "--", *flags)
    namespace.apply(probe(word="hello"))
    eventually(lambda: condition(namespace.get("probe/one"), "Successful").get("status") == "True")
    status = namespace.get("probe/one")["status"]
    assert (status["said"], status["core"]) == ("HELLO", ansible_core.named(ansible_core.SDK).version)
    assert status["inventory"].startswith(f"/tmp/ansible-operator/runner/test.rolecall.dev/v1/Probe/{namespace.name}/")
    log = [json.loads(line)["msg"] for line in namespace.kubectl("logs", "manager").stdout.splitlines()]
    assert not [line for line in log if "left to stock" in line or "broke off" in line]


def test_a_new_project_is_built_deployed_and_given_new_roles(build, namespace, tmp_path):
    (project := tmp_path / "fronts").mkdir()
    cluster, here = namespace.cluster, {"cwd": project}
    cluster.rolecall("init", "--domain=example.io", **here)
    cluster.rolecall("create", "api", "--group=web", "--kind=Front", **here)
    build("localhost/fronts:test", project, f"--build-arg=BASE={IMAGE}")
    cluster.rolecall("install", "--image=localhost/fronts:test", **here)
    namespace.kubectl("apply", "-f", project / "deploy/samples")
    namespace.wait_for("front/front-sample")
    tasks = project / "roles/front/tasks/main.yml"
    tasks.write_text(tasks.read_text().replace("pods are available", "pods are at hand"))
    cluster.rolecall("publish", ".", **here)
    eventually(lambda: "at hand" in namespace.rolecall("logs", "front/front-sample").stdout)
    cluster.rolecall("uninstall", "--operator", **here)

"""deploy/Dockerfile itself, built with buildah on the sandbox's Python. It needs root, and pip's usual network."""

import os
import ssl

from rolecall_sandbox.images import assemble, catalogue, store
from rolecall_sandbox.packages import cache
from rolecall_sandbox.packages.conda import Conda
from tests.support.cluster import ROOT, run
from tests.support.etcd_cluster import Etcd, program

IMAGE = "localhost/built:test"


def build(folder):
    store.export(
        assemble.image(catalogue.python(), cache.Cache(cache.default_folder(), print)), "base:1", folder / "base.tar"
    )
    (folder / "policy.json").write_text('{"default": [{"type": "insecureAcceptAnything"}]}')
    (folder / "registries.conf").touch()
    policy = f"--signature-policy={folder}/policy.json"
    buildah = [program(Conda(("buildah==1.43.0",)), "buildah"), "--storage-driver=vfs", f"--root={folder}/root"]
    buildah += [f"--runroot={folder}/run", f"--registries-conf={folder}/registries.conf"]
    # The build trusts what this machine trusts, as it must behind a proxy.
    trust = f"--volume={ssl.get_default_verify_paths().cafile}:/usr/local/lib/python{catalogue.installed.VERSION}/site-packages/pip/_vendor/certifi/cacert.pem:ro"
    base = f"--build-arg=BASE=docker-archive:{folder}/base.tar"
    options = {"cwd": ROOT, "env": os.environ | {"TMPDIR": str(folder)}, "timeout": 1800}
    run(
        [*buildah, "build", policy, "--isolation=chroot", trust, base, "-f", "deploy/Dockerfile", "-t", IMAGE, "."],
        **options,
    )
    run([*buildah, "push", policy, IMAGE, f"docker-archive:{folder}/built.tar:{IMAGE}"], **options)
    return folder / "built.tar"


def test_the_image_is_lean_runs_as_a_user_and_takes_a_backup(namespace, start_operator, tmp_path):
    namespace.cluster.rolecall("sandbox", "load", build(tmp_path))
    script = "id -u; ls /opt/rolecall/lib/*/site-packages/ansible_collections; rolecall --help; ansible-doc -s rolecall.ops.report"
    pod = ("run", "look", "--attach", "--rm", "--restart=Never", f"--image={IMAGE}", "--command")
    namespace.kubectl("wait", "--for=create", "serviceaccount/default")
    shown = namespace.kubectl(*pod, "--", "sh", "-ec", f"sleep 2; {script}").stdout
    assert shown.split()[:3] == ["1001", "kubernetes", "rolecall"] and "requeue_after" in shown

    start_operator(environment={"ROLECALL_IMAGE": IMAGE})
    backup = Etcd(namespace, "store").create(size=1).ask_for_backup("first")
    namespace.wait_for(backup)
    assert any(
        IMAGE in event["message"] for event in namespace.list("events") if "first" in event["involvedObject"]["name"]
    )

"""The images that the sandbox provides, and `rolecall sandbox load`."""

import hashlib
import io
import json
import platform
import tarfile

import pytest

from rolecall_sandbox.images import catalogue
from rolecall_sandbox.packages import cache, debian, tools
from tests.sandbox.driver import pod
from tests.support.waiting import eventually

NOT_SERVERS = (catalogue.PAUSE, *(image.name for image in catalogue.IMAGES if image.name.startswith("rolecall:")))
VERSION_COMMANDS = {
    "busybox": "busybox | head -n 1",
    "chrislusf/seaweedfs": "weed version",
    "mysql": "mysqld --version",
    "nginx": "nginx -v 2>&1",
    "prom/mysqld-exporter": "mysqld_exporter --version 2>&1",
    "prom/prometheus": "prometheus --version",
    "python": "python3 --version",
    "redis": "redis-cli info server",
    "valkey/valkey": "valkey-cli info server",
}


def test_every_image_runs_and_is_the_version_of_its_tag(sandbox):
    images = {f"image-{n}": image.name for n, image in enumerate(catalogue.IMAGES) if image.name not in NOT_SERVERS}
    need_settings = ("python:3.11-slim", "mysql:8.4.2", "prom/mysqld-exporter:v0.17.2")
    commands = {image: {"command": ["sleep", "600"]} for image in need_settings}
    sandbox.apply(
        *(pod(name, image, imagePullPolicy="Always", **commands.get(image, {})) for name, image in images.items())
    )
    sandbox.wait_ready(*images)
    for name, image in images.items():
        repository, version = image.split(":")
        version = version.removeprefix("v").removesuffix("-slim")
        if repository == "oliver006/redis_exporter":  # it has no shell
            address = sandbox.get("pod", name)["status"]["podIP"]
            eventually(lambda a=address, v=version: f'version="{v}' in sandbox.fetch(f"http://{a}:9121/metrics"))
            continue
        if repository == "etcd-development/etcd":
            assert version in sandbox.kubectl("exec", name, "--", "etcdctl", "version").stdout
            assert "not found" in sandbox.kubectl("exec", name, "--", "sh", status=1).stderr
            continue
        eventually(lambda n=name, r=repository, v=version: v in sandbox.in_pod(n, VERSION_COMMANDS[r]))
        if "-cli" in VERSION_COMMANDS[repository]:
            assert sandbox.in_pod(name, "stat -c %u /proc/1 /data; pwd").split() == ["999", "999", "/data"]
            assert sandbox.in_pod(name, 'redis-cli -h "$(hostname -i)" ping') == "PONG"
            assert version in sandbox.in_pod(name, "docker-entrypoint.sh --version")
            # Only a build with TLS support knows this setting.
            assert sandbox.in_pod(name, "redis-cli config get tls-port").split() == ["tls-port", "0"]
        if repository == "prom/prometheus":
            rule = json.dumps({"groups": [{"name": "all", "rules": [{"alert": "Down", "expr": "up == 0"}]}]})
            check = ("exec", "-i", name, "--", "promtool", "check", "rules")
            sandbox.kubectl(*check, input=rule)
            assert "parse" in sandbox.kubectl(*check, input=rule.replace("==", "=!"), status=1).stderr
            eventually(lambda n=name: "Ready" in sandbox.in_pod(n, "wget -qO- 127.0.0.1:9090/-/ready"))
        if repository == "nginx":
            address = sandbox.get("pod", name)["status"]["podIP"]
            eventually(lambda address=address: "Welcome to nginx" in sandbox.fetch(f"http://{address}"))
    sandbox.kubectl("delete", "pod", *images, "--wait=false")


@pytest.mark.slow
@pytest.mark.parametrize("version", ["8.4.2", "8.0.33", "8.4.0", "9.0.1"])
def test_mysql_sets_itself_up_like_the_official_image(sandbox, version):
    name, image = f"mysql-{version.replace('.', '-')}", f"mysql:{version}"
    if image in catalogue.ON_REQUEST:
        sandbox.run("load", image)
    settings = {"ROOT_PASSWORD": "it's \\ secret", "DATABASE": "my_shop", "USER": "app", "PASSWORD": "other"}
    env = [{"name": f"MYSQL_{key}", "value": value} for key, value in settings.items()]
    plugins = ["--plugin-load-add=mysql_clone.so", "--plugin-load-add=semisync_source.so"]
    sandbox.apply(pod(name, image, env=env, args=plugins, readinessProbe={"tcpSocket": {"port": 3306}}))
    sandbox.wait_ready(name)

    def ask(user, variable, query):
        return sandbox.in_pod(name, f'MYSQL_PWD="${variable}" mysql -h 127.0.0.1 -u {user} -Ne "{query}"').split()

    assert ask("app", "MYSQL_PASSWORD", "SELECT @@version; SHOW DATABASES LIKE 'my%'") == [version, "my_shop"]
    query = "SELECT @@clone_ddl_timeout, @@rpl_semi_sync_source_enabled, HOUR(CONVERT_TZ('2020-01-01', 'UTC', 'Asia/Tokyo'))"
    assert ask("root", "MYSQL_ROOT_PASSWORD", query) == ["300", "0", "9"]
    assert sandbox.in_pod(name, "stat -c %u /proc/1 /var/lib/mysql/mysql").split() == ["999", "999"]
    found = sandbox.in_pod(name, "type -p mysqld mysqldump mysqlbinlog mysqlcheck hostname || true")
    assert found.split() == ["/usr/sbin/mysqld", "/usr/bin/mysqldump"]
    sandbox.kubectl("delete", "pod", name, "--wait=false")


def test_the_operators_image_runs_as_a_user_with_only_the_collections_in_use(sandbox):
    sandbox.apply(pod("operator", "localhost/rolecall:latest", command=["sleep", "600"]))
    sandbox.wait_ready("operator")
    script = "id -u; cd /usr/local/lib/python3*/site-packages/ansible_collections; echo */*; rolecall --help > /dev/null && helm version > /dev/null"
    assert sandbox.in_pod("operator", script).split() == ["1001", "community/mysql", "kubernetes/core", "rolecall/ops"]
    sandbox.kubectl("delete", "pod", "operator", "--wait=false")


def test_an_unknown_image_is_not_found(sandbox):
    sandbox.apply(pod("unknown", "redis:0.0.1"))
    eventually(lambda: "not found" in json.dumps(sandbox.get("pod", "unknown")["status"]))
    sandbox.kubectl("delete", "pod", "unknown", "--wait=false")


def write_tar(file, members, mode="w"):
    with tarfile.open(fileobj=file, mode=mode) as tar:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755
            tar.addfile(entry, io.BytesIO(content))


def save_image(path, name, word):
    """Writes an image that prints `word`, in the format of `docker save | gzip`."""
    busybox = tools.SYSTEM.unpack(cache.Cache(cache.default_folder(), print)) / "usr/bin/busybox"
    layer = io.BytesIO()
    write_tar(layer, {"busybox": busybox.read_bytes()})
    config = {
        "architecture": debian.ARCHITECTURES[platform.machine()],
        "os": "linux",
        "config": {"Cmd": ["/busybox", "echo", word]},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer.getvalue()).hexdigest()}"]},
    }
    manifest = [{"Config": "config.json", "RepoTags": [name], "Layers": ["0/layer.tar"]}]
    members = {"manifest.json": json.dumps(manifest).encode(), "config.json": json.dumps(config).encode()}
    with path.open("wb") as file:
        write_tar(file, members | {"0/layer.tar": layer.getvalue()}, "w:gz")
    return path


def test_load_reaches_every_node_and_replaces_an_older_image(sandbox, tmp_path):
    def output(label, *placements):
        names = [f"{label}-{n}" for n in range(len(placements))]
        for name, (node, policy) in zip(names, placements, strict=True):
            sandbox.apply(pod(name, "mine:dev", node=node, imagePullPolicy=policy, spec={"restartPolicy": "Never"}))
        sandbox.kubectl("wait", "--for=jsonpath={.status.phase}=Succeeded", "--timeout=120s", "pod", *names)
        return [sandbox.kubectl("logs", name).stdout.strip() for name in names]

    assert sandbox.run("load", save_image(tmp_path / "old.tgz", "mine:dev", "old")).stdout == "Loaded mine:dev\n"
    assert output("old", ("node-1", "Never"), ("node-2", "Always"), ("node-3", "IfNotPresent")) == ["old"] * 3
    sandbox.run("node", "stop", "node-3")
    sandbox.run("load", save_image(tmp_path / "new.tgz", "mine:dev", "new"))
    sandbox.run("node", "start", "node-3")
    assert output("new", ("node-1", "Always"), ("node-2", "IfNotPresent"), ("node-3", "Never")) == ["new"] * 3


def test_load_refuses_a_file_that_is_not_an_image(sandbox, tmp_path):
    (tmp_path / "notes").write_text("no image")
    assert "docker save" in sandbox.run("load", tmp_path / "notes", status=1).stderr
    assert "No such file" in sandbox.run("load", tmp_path / "absent", status=1).stderr

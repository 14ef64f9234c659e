"""An EtcdCluster, handled as its users would: with kubectl and etcdctl."""

import base64
import functools
import json
import tempfile
from pathlib import Path

from rolecall_sandbox.packages import cache
from rolecall_sandbox.packages.conda import Conda
from tests.support.cluster import ROOT, condition
from tests.support.pods import BUSYBOX, container_status
from tests.support.store import DATA, AnyStore, resource
from tests.support.waiting import eventually

KEYS = dict(list(DATA.items())[:100])  # one transaction takes up to 128


@functools.cache
def program(packages, name):
    """Returns the path of a program from one of the sandbox's packages."""
    return packages.unpack(cache.Cache(cache.default_folder(), print)) / "usr/local/bin" / name


class Etcd(AnyStore):
    KIND, PORT, WRITER = "EtcdCluster", 2379, "tests.support.etcd_traffic_client"
    BACKUP, DRIVER = "EtcdBackup", "etcd"
    LONGEST_PAUSE = 5

    def create(self, fill=True, **spec):
        self.apply(**{"version": "3.5.30"} | self.small | spec)
        self.wait_for()
        if fill:
            eventually(lambda: self.put(KEYS) or True)  # until kube-proxy has the Service
        return self

    def put(self, keys):
        self.etcdctl("txn", input="\n" + "".join(f'put {key} "{value}"\n' for key, value in keys.items()) + "\n\n")

    def revision(self):
        return self.ask("get", "key:0")["header"]["revision"]

    def restore(self, name, **spec):
        self.namespace.apply(resource("EtcdRestore", name, {"cluster": self.name} | spec))
        return f"etcdrestore/{name}"

    def members(self):
        """Returns status.members by name."""
        return {member["name"]: member for member in self.namespace.get(self.resource)["status"]["members"]}

    def ids(self):
        return {name: member.get("id") for name, member in self.members().items()}

    def leader(self):
        return self.namespace.get(self.resource)["status"]["leader"]

    def followers(self):
        return [name for name, member in self.members().items() if member["role"] == "follower"]

    def restarts(self):
        return sum(container_status(pod)["restartCount"] for pod in self.children("pods").values())

    def etcdctl(self, *arguments, pods=(), login=True, certificate=True, **options):
        """Runs etcdctl as a client would, with the users' Secrets. It uses the Service unless `pods` are named."""
        spec, domain = self.namespace.get(self.resource)["spec"], self.namespace.domain
        hosts = [f"{pod}.{self.name}-etcd-peers.{domain}" for pod in pods] or [f"{self.name}.{domain}"]
        scheme = "https" if spec["tls"]["enabled"] else "http"
        flags = ["--endpoints=" + ",".join(f"{scheme}://{host}:2379" for host in hosts)]
        if spec["auth"]["enabled"] and login:
            flags.append(
                "--user=root:" + self.material(spec["auth"].get("secretName", f"{self.name}-auth"))["password"]
            )
        material = {}
        if spec["tls"]["enabled"]:
            material = self.material(spec["tls"].get("secrets", {}).get("client", f"{self.name}-client-tls"))
            material = material if certificate else {"ca.crt": material["ca.crt"]}
        return self.run_etcdctl(flags, material, *arguments, **options)

    def run_etcdctl(self, flags, material, *arguments, **options):
        """Runs etcdctl with these flags, and with the certificate files that are in `material`."""
        with tempfile.TemporaryDirectory() as folder:
            for flag, key in {"cacert": "ca.crt", "cert": "tls.crt", "key": "tls.key"}.items():
                if key in material:
                    Path(folder, key).write_text(material[key])
                    flags = [*flags, f"--{flag}={folder}/{key}"]
            return self.namespace.cluster.inside(
                program(Conda(("etcd==3.4.16",)), "etcdctl"), *flags, *arguments, **options
            )

    def ask(self, *arguments, **options):
        return json.loads(self.etcdctl(*arguments, "-w", "json", **options).stdout)

    def read(self, **options):
        found = self.ask("get", "--prefix", "key:", **options).get("kvs", [])
        return {base64.b64decode(item["key"]).decode(): base64.b64decode(item["value"]).decode() for item in found}

    def settle(self, without=()):
        """Waits until the cluster is Ready, status lists exactly the existing pods, and none of them is in `without`."""

        def is_settled():
            pods = {pod["metadata"]["name"]: pod for pod in self.children("pods").values()}
            assert not set(without) & set(pods)
            assert all(condition(pod, "Ready").get("status") == "True" for pod in pods.values())
            return {member["name"] for member in self.wait_for()["status"]["members"]} == set(pods)

        eventually(is_settled, timeout=300, interval=1)

    def assert_whole(self):
        """Asserts that every key reads back, that etcd lists the voters shown in status, and that their hashes agree."""
        self.settle()
        ids, size = self.ids(), self.namespace.get(self.resource)["spec"]["size"]
        assert self.read() == KEYS
        listed = self.ask("member", "list")["members"]
        assert {member["name"]: f"{member['ID']:x}" for member in listed if not member.get("isLearner")} == ids
        assert len(listed) == len(ids) == size

        def hashes():
            return {answer["HashKV"]["hash"] for answer in self.ask("endpoint", "hashkv", pods=ids)}

        eventually(lambda: len(hashes()) == 1)
        eventually(lambda: len(self.uids("persistentvolumeclaims,statefulsets")) == 2 * size)

    def on_volume(self, member, script):
        """Runs a shell script on the member's volume, in an ephemeral container that can also signal etcd."""
        context = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
        pod = self.namespace.get(f"pod/{member}")
        name = f"hand-{len(pod['spec'].get('ephemeralContainers', []))}"
        helper = {
            "name": name,
            "image": BUSYBOX,
            "command": ["sh", "-ec", script],
            "workingDir": "/volume",
            "securityContext": context,
            "targetContainerName": "server",
            "volumeMounts": [{"name": "data", "mountPath": "/volume"}],
        }
        patch = json.dumps({"spec": {"ephemeralContainers": [helper]}})
        self.namespace.kubectl("patch", f"pod/{member}", "--subresource=ephemeralcontainers", "-p", patch)

        def ended():
            states = self.namespace.get(f"pod/{member}")["status"].get("ephemeralContainerStatuses", [])
            return any(state["name"] == name and "terminated" in state["state"] for state in states)

        eventually(ended)

    def hold_down(self, *members):
        """Keeps members down until their pods are deleted, by giving them a missing image. Their data stays intact."""
        for member in members:
            self.namespace.kubectl("set", "image", f"pod/{member}", "server=gcr.io/etcd-development/etcd:absent")
        for member in members:
            eventually(
                lambda m=member: "Image" in json.dumps(container_status(self.namespace.get(f"pod/{m}"))["state"])
            )

    def post(self, path, **request):
        """Sends a request to etcd's gateway, for what etcdctl cannot do."""
        self._with_writer(f"call({path!r}, **{request!r})")

    def fill(self, mebibytes):
        self._with_writer(f"fill({mebibytes})")

    def _with_writer(self, call):
        host = f"{self.name}.{self.namespace.domain}"
        secret = "" if self.namespace.get(self.resource)["spec"]["tls"]["enabled"] else None
        script = f"from {self.WRITER} import Writer; Writer({host!r}, 2379, None, {secret!r}).{call}"
        self.namespace.cluster.inside("python", "-c", script, cwd=ROOT)

"""A Kubernetes node: containerd, a kubelet and kube-proxy on their own simulated machine."""

import datetime
import socket
import string
import time
from collections.abc import Mapping
from pathlib import Path

from rolecall_sandbox.cluster import control_plane, network, node_config
from rolecall_sandbox.cluster.api import Api
from rolecall_sandbox.cluster.machine import CONFIG, Machine, Software
from rolecall_sandbox.errors import SandboxError
from rolecall_sandbox.images import store
from rolecall_sandbox.state import State

ZONES = 3
CONTAINERD_TIMEOUT = 60


class Node:
    def __init__(self, number: int, state: State, hub: Machine) -> None:
        self.number = number
        self.name = f"node-{number}"
        self.zone = f"zone-{string.ascii_lowercase[(number - 1) % ZONES]}"
        self.folder = state.cluster / self.name
        self.cut_off = False
        self._logs = state.logs
        self._hub = hub
        self._machine: Machine | None = None
        self._started = ""
        self._imported: dict[str, Path] = {}
        self._applied_rules: tuple[Machine | None, list[str]] = (None, [])

    @property
    def running(self) -> bool:
        return bool(self._machine and self._machine.alive)

    def boot(self, software: Software, files: Mapping[str, str]) -> None:
        """Starts the machine, its network and containerd. None of these needs the API server."""
        self.stop()
        self._started = datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        machine = Machine(self.name, self.folder, self._logs)
        try:
            machine.boot(software, files, isolated=True)
            network.connect_node(self._hub, machine, self.number)
        except BaseException:
            machine.power_off()
            raise
        self._machine = machine
        machine.keep_running("containerd", "--config", f"{CONFIG}/containerd.toml")

    def join(self, loaded: Mapping[str, Path]) -> None:
        """Imports the loaded images, and starts the kubelet and kube-proxy."""
        assert self._machine
        deadline = time.monotonic() + CONTAINERD_TIMEOUT
        while not self._machine.call(Path(node_config.CONTAINERD_SOCKET).exists):
            if time.monotonic() > deadline:
                raise SandboxError(f"containerd did not start. See {self._machine.logs / 'containerd.log'}")
            time.sleep(0.05)
        self.import_images(loaded)
        self._machine.keep_running(
            "kubelet",
            f"--config={CONFIG}/kubelet.json",
            f"--kubeconfig={CONFIG}/kubelet.kubeconfig",
            f"--node-ip={network.node_address(self.number)}",
            f"--node-labels=topology.kubernetes.io/zone={self.zone},topology.kubernetes.io/region=sandbox",
        )
        control_plane.start_proxy(self._machine, self.name, "proxy.kubeconfig")

    def stop(self) -> None:
        """Stops the node abruptly, like a power failure."""
        if self._machine:
            machine, self._machine = self._machine, None
            network.disconnect_node(self._hub, self.number)
            machine.power_off()

    def set_cut(self, *, cut: bool) -> None:
        if cut != self.cut_off:
            network.set_cut(self._hub, self.number, cut=cut)
            self.cut_off = cut

    def filter_forwarding(self, rules: list[str]) -> None:
        """Replaces the NetworkPolicy rules atomically. In the mangle table, they run before kube-proxy's rules."""
        machine = self._machine
        if machine and machine.alive and self._applied_rules != (machine, rules):
            lines = ["*mangle", "-F FORWARD", *(f"-A FORWARD {rule}" for rule in rules), "COMMIT", ""]
            machine.run("iptables-restore", "-w", "--noflush", stdin="\n".join(lines).encode())
            self._applied_rules = (machine, rules)

    def import_images(self, images: Mapping[str, Path]) -> None:
        """Imports loaded images into containerd, replacing older ones, so that they work with every imagePullPolicy."""
        for name, image in images.items():
            if self._machine and self.running and self._imported.get(name) != image:
                archive = self.folder / "var/import.tar"
                try:
                    store.export(image, name, archive)
                    self._machine.run("ctr", "--namespace=k8s.io", "images", "import", "--no-unpack", "/var/import.tar")
                finally:
                    archive.unlink(missing_ok=True)
                self._imported[name] = image

    def usable(self, api: Api) -> bool:
        """Whether the node is Ready since its last start, untainted, reachable from the API server, and routes
        Services.
        """
        node = api.get(f"/api/v1/nodes/{self.name}")
        machine = self._machine
        if not (node and machine and machine.alive):
            return False
        ready = any(
            each["type"] == "Ready" and each["status"] == "True" and each["lastHeartbeatTime"] >= self._started
            for each in node["status"].get("conditions", [])
        )
        taints = {taint["key"] for taint in node["spec"].get("taints", [])}
        tainted = taints & {"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"}
        # This request also makes the API server drop a connection from before a stop, which would break `kubectl logs`.
        kubelet = f"/api/v1/nodes/{self.name}/proxy/healthz"
        return ready and not tainted and api.answers(kubelet) and routes_services(machine)


def routes_services(machine: Machine) -> bool:
    """Whether the machine's own kube-proxy has written its rules, and they lead to the API server."""
    if network.API_SERVICE.encode() not in machine.run("iptables-save", "-t", "nat"):
        return False
    with machine.call(socket.socket) as probe:
        probe.settimeout(0.5)
        return probe.connect_ex((network.API_SERVICE, 443)) == 0

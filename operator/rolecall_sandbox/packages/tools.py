"""The programs that the control plane and the nodes run."""

from rolecall_sandbox.packages.conda import Conda
from rolecall_sandbox.packages.debian import Debian

KUBERNETES_VERSION = "1.34.3"

KUBERNETES = Conda(
    (
        *(f"kubernetes-{part}=={KUBERNETES_VERSION}" for part in ("server", "node", "client")),
        "runc==1.4.1",
        "cni-plugins==1.3.0",
        "coredns==1.8.4",
    )
)
SYSTEM = Debian(("containerd", "etcd-server", "iptables", "iproute2", "mount", "busybox-static", "catatonit"))
HELM = Conda(("kubernetes-helm==3.19.0",))  # kubernetes.core's modules need Helm 3

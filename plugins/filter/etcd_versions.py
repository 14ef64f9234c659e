"""What differs between versions of etcd: flags, probes and known faults."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from ..module_utils.kube import pods
from ..module_utils.kube.pods import Object
from ..plugin_utils.etcd.upgrade_paths import numbers
from ..plugin_utils.quantities import quantity

DATA_VERSION = "rolecall.dev/data-version"
PEER_ADDRESSING = "rolecall.dev/peer-addressing"
VOLUME_MARKS = (DATA_VERSION, PEER_ADDRESSING)
LARGEST_DEFAULT_QUOTA = 8 * 2**30

# Stable names, which before 3.6 start with `experimental-`.
_ONCE_EXPERIMENTAL = ("peer-skip-client-san-verification", "corrupt-check-time", "watch-progress-notify-interval")
_OWNED = {
    r"quota-backend-bytes|auto-compaction-.*": "use spec.maintenance",
    r"(peer-|client-)?(cert-file|key-file|trusted-ca-file|auto-tls)|(peer-)?client-cert-auth": "use spec.tls",
    r"name|(data|wal)-dir|config-file|(listen|advertise)-.*|initial-(cluster|advertise).*|discovery.*|proxy.*"
    r"|force-new-cluster"
    r"|strict-reconfig-check|enable-grpc-gateway|unsafe-no-fsync|log-outputs": "the role relies on it",
}
# The first patch of each minor version that is free of the fault. Later minor versions never had it.
_FAULTS = (
    ({4: 99, 5: 19}, "a learner can pass its readiness probe, so the client Service selects voters by a label"),
    ({4: 29, 5: 11}, "it has no /livez, so the liveness probe only checks that a port is open"),
    ({4: 38, 5: 23, 6: 5}, "defragmenting during a join can corrupt data, so the operator never does; nor should you"),
    (
        {4: 99, 5: 28, 6: 6},
        "a follower cannot pass on a promotion under authentication, so the operator asks the leader",
    ),
    ({5: 32}, "promoted members can be learners again in 3.6, so go to 3.5.32 or later before that"),
    ({4: 99}, "3.4 gets no more fixes, so use 3.5 for a new cluster"),
)


def etcd_warnings(version: str) -> list[str]:
    _, minor, patch = numbers(version)
    return [f"etcd {version}: {text}." for fixed, text in _FAULTS if patch < fixed.get(minor, 0)]


def etcd_flags(settings: Mapping[str, Any], version: str) -> list[str]:
    """Arguments of a container. Kubernetes would expand $(NAME) in a value."""
    flags = []
    for name, value in sorted(settings.items()):
        prefix = "experimental-" if name in _ONCE_EXPERIMENTAL and numbers(version) < (3, 6) else ""
        text = str(value).lower() if isinstance(value, bool) else str(value).replace("$", "$$")
        flags.append(f"--{prefix}{name}={text}")
    return flags


def etcd_probes(version: str) -> Object:
    """Neither fails for lack of space, and liveness does not for lack of a quorum."""
    if numbers(version) >= (3, 5, 11) or (3, 4, 29) <= numbers(version) < (3, 5):
        return {"live": _get("/livez"), "ready": _get("/readyz")}
    return {"live": {"tcpSocket": {"port": "metrics"}}, "ready": _get("/health?exclude=NOSPACE")}


def etcd_quota(maintenance: Object, volume: str | int) -> int:
    """By default a quarter of the volume: the log, and a second copy while defragmenting, need the rest."""
    if "quota" in maintenance:
        return int(min(quantity(maintenance["quota"]), quantity(volume) // 2))  # the volume may not have grown yet
    return min(int(quantity(volume)) // 4, LARGEST_DEFAULT_QUOTA)


def etcd_volume_marks(spec: Object) -> dict[str, str]:
    """Annotations of a claim: what its data depends on. They outlive the resource, as its own validation does not."""
    scheme = "https" if spec["tls"]["enabled"] else "http"
    return {DATA_VERSION: spec["version"].rpartition(".")[0], PEER_ADDRESSING: f"{scheme} {spec['clusterDomain']}"}


def etcd_spec_problems(spec: Object, claims: list[Object], version_is_known: bool = False) -> list[str]:
    """Volumes that are adopted tell only their minor version, and an upgrade needs the very release."""
    problems = [
        f"spec.config['{name}'] {problem}."
        for name, value in spec.get("config", {}).items()
        if (problem := _setting_problem(name, value, numbers(spec["version"])))
    ]
    if "quota" in spec["maintenance"] and 2 * quantity(spec["maintenance"]["quota"]) > quantity(
        spec["storage"]["size"]
    ):
        problems.append("spec.maintenance.quota leaves no room to defragment: make spec.storage.size twice as large.")
    wanted = etcd_volume_marks(spec)
    marks = [pods.annotations_of(claim) for claim in claims if pods.not_terminating(claim)]
    version = max((mark[DATA_VERSION] for mark in marks if DATA_VERSION in mark), default=wanted[DATA_VERSION])
    if version != wanted[DATA_VERSION] and not version_is_known:
        problems.append(
            f"spec.version: the data is of etcd {version}; start with that, and change it once the cluster is Ready."
        )
    for addressing in {mark.get(PEER_ADDRESSING, "") for mark in marks} - {"", wanted[PEER_ADDRESSING]}:
        scheme, domain = addressing.split()
        problems.append(
            f"The volumes were made with spec.tls.enabled: {str(scheme == 'https').lower()} and spec.clusterDomain: "
            f"{domain}. Delete this resource, and create it with those."
        )
    return problems


def _setting_problem(name: str, value: Any, version: tuple[int, ...]) -> str | None:
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        return "is no flag: write its name without the leading dashes, such as heartbeat-interval"
    if not isinstance(value, str | int | float):
        return "must be text, a number or a boolean"
    if advice := next((advice for pattern, advice in _OWNED.items() if re.fullmatch(pattern, name)), None):
        return f"cannot be set: remove it ({advice})"
    if (name == "enable-v2" and version >= (3, 6)) or (name.startswith("experimental-") and version >= (3, 7)):
        return f"is gone from etcd {version[0]}.{version[1]}: remove it, or use the flag that replaced it"
    return None


def _get(path: str) -> Object:
    return {"httpGet": {"path": path, "port": "metrics"}}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (etcd_flags, etcd_probes, etcd_quota, etcd_spec_problems, etcd_volume_marks, etcd_warnings)
        return {function.__name__: function for function in functions}

"""Records the RBAC permissions that runs use, for `rolecall rbac`: one JSON object a line, each once."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from rolecall.config.watch import Watch
from rolecall.errors import UsageError
from rolecall.kube.client import APPLY_PATCH
from rolecall.kube.objects import Key, Kind
from rolecall.proxy.calls import Target

_VERBS = {"POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}
_TUNNELS = ("attach", "exec", "portforward")


@dataclass
class CallsFile:
    path: Path
    _written: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch()
        except OSError as error:
            raise UsageError(f"--record: cannot write {self.path}: {error.strerror}.") from None

    def add(self, entry: Mapping[str, object]) -> None:
        if (line := json.dumps(entry) + "\n") not in self._written:
            self._written.add(line)
            with self.path.open("a") as file:
                file.write(line)


@dataclass(frozen=True)
class Recorder:
    file: CallsFile
    key: Key

    def record(self, verb: str, target: Target) -> None:
        """Records one call. A call on a Namespace counts as inside it, since a Role there can allow it."""
        namespace = target.name if (target.group, target.plural) == ("", "namespaces") else target.namespace
        resource = f"{target.plural}/{target.subresource}".rstrip("/")
        local = bool(namespace) and namespace == self.key.namespace
        self.file.add({"verb": verb, "group": target.group, "resource": resource, "ownNamespace": local})

    def record_request(self, method: str, target: Target, query: Mapping[str, str], content_type: str) -> None:
        if target.subresource in _TUNNELS:  # newer API servers want create for a WebSocket too
            verbs = ["get", "create"]
        elif method in _VERBS:
            verbs = ["deletecollection" if method == "DELETE" and not target.name else _VERBS[method]]
            verbs += ["create"] if content_type == APPLY_PATCH and not target.subresource else []
        else:
            verbs = ["watch" if query.get("watch") in ("true", "True", "1") else "get" if target.name else "list"]
        for verb in verbs:
            self.record(verb, target)

    def record_watch(self, kind: Kind, namespace: str) -> None:
        for verb in ("list", "watch"):
            self.record(verb, Target(kind.group, kind.version, namespace, kind.plural, "", ""))

    def record_loop_calls(self, watch: Watch) -> None:
        """Records the calls that the loop itself may make before and after any run of this watch."""
        kind, namespace = self.key.kind, self.key.namespace
        own = Target(kind.group, kind.version, namespace, kind.plural, "", "")
        needs = [(own, "get list watch patch" if watch.finalizer else "get list watch")]
        needs += [(replace(own, subresource="status"), "update")] if watch.manage_status and kind.has_status else []
        # Some clusters ask for this of whoever sets blockOwnerDeletion.
        needs += [(replace(own, subresource="finalizers"), "update")] if watch.profile.strict_ownership else []
        needs += [(replace(own, group="", plural="events"), "get create patch")]
        needs += [(replace(own, group="rolecall.dev", plural="runlogs"), "get create update")] * bool(watch.keep_runs)
        has_secret = watch.save_status or (watch.finalizer and watch.finalizer.unless_orphaned)
        needs += [(replace(own, group="", plural="secrets"), "get create patch delete")] * bool(has_secret)
        for target, verbs in needs:
            for verb in verbs.split():
                self.record(verb, target)

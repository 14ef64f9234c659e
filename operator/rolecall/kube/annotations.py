"""The annotations by which a person steers the operator on any resource."""

from rolecall.kube.objects import Object, annotations

PAUSED = "rolecall.dev/paused"
RECONCILE = "rolecall.dev/reconcile"  # a new value starts a run
# Requests to a kind's role, which answers in status.requests. A new value starts a run too.
RESTART, FAILOVER = "rolecall.dev/restart", "rolecall.dev/failover"


def is_paused(metadata: Object) -> bool:
    return annotations(metadata).get(PAUSED, "").lower() == "true"

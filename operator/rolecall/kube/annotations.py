"""The annotations by which a person steers the operator on any resource."""

from rolecall.kube.objects import Object, annotations

PAUSED = "rolecall.dev/paused"
RECONCILE = "rolecall.dev/reconcile"  # a new value starts a run


def is_paused(metadata: Object) -> bool:
    return annotations(metadata).get(PAUSED, "").lower() == "true"

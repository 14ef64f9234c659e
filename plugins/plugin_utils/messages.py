"""What a store's messages need, to give a person a whole command."""

from __future__ import annotations

from dataclasses import dataclass

from ..module_utils.kube.pods import Object, timestamp

CONSENT_ANNOTATION = "rolecall.dev/accept-data-loss"


@dataclass(frozen=True)
class MessageContext:
    """What messages say about the store itself. The defaults are for callers that show no message."""

    name: str = "NAME"
    namespace: str = "NAMESPACE"
    backup: str = ""

    @classmethod
    def of(cls, cr: Object, now: float, backups: str) -> MessageContext:
        """`backups` is the plural of the store's backup kind."""
        name, namespace = cr["metadata"]["name"], cr["metadata"]["namespace"]
        status = cr.get("status", {}).get("backup") or {}
        if status.get("lastGood") and status.get("lastGoodTime"):
            # Whole hours, so that the message does not change with every run.
            hours = int(now - timestamp(status["lastGoodTime"])) // 3600
            age = f"{hours} h" if hours > 0 else "less than 1 h"
            return cls(name, namespace, f"The latest backup is {status['lastGood']}, {age} old.")
        return cls(name, namespace, f"Status records no backup; check `kubectl get {backups} -n {namespace}`.")

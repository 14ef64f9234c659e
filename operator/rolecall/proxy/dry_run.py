"""Turns every write of a run into a dry run, whatever its tasks say, and keeps what each would have done."""

import json
from dataclasses import dataclass, field

import yarl

from rolecall.kube import field_paths
from rolecall.kube.client import ApiError, encode
from rolecall.kube.objects import Key, Object
from rolecall.proxy import calls
from rolecall.run.redaction import Secrets

# The others, such as exec and proxy, take no notice of dryRun.
_HONOUR_IT = ("", "approval", "binding", "ephemeralcontainers", "eviction", "finalize", "resize", "scale", "status")


@dataclass
class Change:
    key: Key
    before: Object | None
    after: Object | None


@dataclass
class Rehearsal:
    secrets: Secrets
    changes: list[Change] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)

    def enforce(self, method: str, path: str, url: yarl.URL, body: bytes) -> tuple[yarl.URL, bytes]:
        """For a write."""
        target = calls.target(path)
        if not target or target.subresource not in _HONOUR_IT or {".", ".."} & set(path.split("/")):
            what = f"{target.subresource} on {target.plural}/{target.name}" if target else f"{method} {path}"
            self.refused.append(what)
            raise ApiError(403, f"A plan changes nothing, and {what} has no dry run.")
        if method == "DELETE" and body:  # with a body, the API server ignores the query
            try:
                body = encode({**json.loads(body), "dryRun": ["All"]})
            except (ValueError, TypeError):
                raise ApiError(403, "A plan changes nothing, and the options of this deletion are not JSON.") from None
        return url.update_query(dryRun="All"), body

    def note(self, change: Change) -> None:
        """Each dry run starts from the live object, so two patches of one object are two changes."""
        differs = not (change.before and change.after) or any(field_paths.differing(change.before, change.after))
        if differs and (change.before or change.after) and change not in self.changes:
            self.changes.append(change)

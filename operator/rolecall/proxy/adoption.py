"""Gives an owner reference back to an object that a resource created.

`kubectl delete --cascade=orphan` removes those references, and so does a restore from a backup of the namespace.
Without them the objects would stay for ever once the resource is deleted.
"""

import logging

from rolecall.kube.client import MERGE_PATCH, ApiError, Client
from rolecall.kube.objects import Kind, Object
from rolecall.proxy.ownership import Owner

log = logging.getLogger(__name__)


async def adopt(client: Client, owner: Owner, kind: Kind, metadata: Object) -> Object | None:
    """Returns the object with its owner, or None. A failure does not fail the run, and the next one retries."""
    namespace = metadata.get("namespace", "")
    patch = {"resourceVersion": metadata["resourceVersion"]}
    owner.set_owner(patch, namespace)
    path = kind.path(namespace, metadata["name"])
    try:
        # The object may be an orphan because the resource is being deleted right now, with --cascade=orphan.
        resource = ((await client.as_itself().get(owner.key.path)) or {}).get("metadata", {})
        if resource.get("uid") != owner.uid or "deletionTimestamp" in resource:
            return None
        return await client.request("PATCH", path, {"metadata": patch}, content_type=MERGE_PATCH)
    except ApiError as error:
        if error.status not in (404, 409):  # it has just changed, and that starts another run
            log.warning("%s: cannot adopt %s: %s", owner.key, path, error)
        return None

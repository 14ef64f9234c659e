"""The sizes that the operator chooses for a store: that of its volumes, and the number of its shards.

They are in the store's record and never in its spec, where GitOps would put the old values back.
"""

from __future__ import annotations

from ..module_utils.kube.pods import Object
from .quantities import quantity


def with_chosen_sizes(cr: Object, record: Object) -> Object:
    """The resource as if a person had written the chosen sizes into its spec."""
    spec = cr["spec"]
    chosen: Object = {}
    if "autoscaling" in spec:
        chosen["shards"] = shard_count(spec, record)
    if "volumeSize" in record:
        chosen["storage"] = {**spec["storage"], "size": volume_size(spec["storage"], record)}
    return {**cr, "spec": {**spec, **chosen}} if chosen else cr


def shard_count(spec: Object, record: Object) -> int:
    """How many shards a cluster with spec.autoscaling should have.

    That is the last choice, unless spec.shards has been edited since. Turning autoscaling on starts from the shards
    that exist, because the same edit may well remove spec.shards, which then gets its default.
    """
    if not (choice := record.get("autoscaling")):
        count = max(spec["shards"], record.get("settled", {}).get("shards", 0))
    else:
        count = choice["shards"] if choice["specShards"] == spec["shards"] else spec["shards"]
    return int(min(max(count, spec["autoscaling"]["minShards"]), spec["autoscaling"]["maxShards"]))


def volume_size(storage: Object, record: Object) -> str:
    """The size that every volume should have. What they have grown to still counts after maxSize is removed."""
    grown = str(record.get("volumeSize", storage["size"]))
    return max(str(storage["size"]), min(grown, str(storage.get("maxSize", grown)), key=quantity), key=quantity)

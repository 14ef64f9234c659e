---
# Generated from plugins/filter/redis_view.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_view
  short_description: Return the facts about a Redis Cluster that its runbook tests, as the variable `redis`
  description:
  - Return the facts about a Redis Cluster that its runbook tests, as the variable `redis`.
  positional: _input, formed
  options:
    _input:
      description: The value that is piped in, called `nodes` here. The result of the module redis_node_info.
      type: list
      elements: dict
      required: true
    formed:
      description: Whether an earlier run has seen all slots assigned.
      type: bool
      required: true
    spec_valid:
      description: Becomes the fact of this name.
      type: bool
      default: true
    may_restart:
      description: Becomes the fact of this name.
      type: bool
      default: true
    consent:
      description: The value of the annotation rolecall.dev/accept-data-loss.
      type: str
      default: ''
    acl_revision:
      description: The checksum of the wanted users.
      type: str
      default: ''
    fixed_settings:
      description: The settings that only a restart can change, from the module redis_config.
      type: list
      elements: str
      default: []
    reshard_refusal:
      description: Why no slot can move, from the module redis_plan_moves or redis_move_slots. May be null.
      type: dict
    restore:
      description: Becomes the fact of this name.
      type: str
      default: none
    reported_shards:
      description: status.shards, as the last run has reported them.
      type: list
      elements: dict
      default: []
    failover:
      description: The result of the filter requested_failover. May be null.
      type: dict
    autoscaling:
      description: With spec.autoscaling, the `spec`, the store's `record`, whether a hook `is_blocked`, and `now`.
        May be null.
      type: dict
EXAMPLES: 'result: "{{ nodes | rolecall.ops.redis_view(formed, spec_valid=spec_valid, may_restart=may_restart, consent=consent,
  acl_revision=acl_revision, fixed_settings=fixed_settings, reshard_refusal=reshard_refusal, restore=restore, reported_shards=reported_shards,
  failover=failover, autoscaling=autoscaling) }}"'
RETURN:
  _value:
    description: Return the facts about a Redis Cluster that its runbook tests, as the variable `redis`.
    type: dict
    contains:
      reachable_nodes:
        description: The nodes that answered.
        type: list
        elements: dict
      masters:
        description: The masters that answered, with or without slots.
        type: list
        elements: dict
      spec_valid:
        description: The spec was accepted and applied, and no hook blocks it.
        type: bool
      may_restart:
        description: The maintenance window and the operator's --max-rolling allow a planned restart now.
        type: bool
      mixed:
        description: A node or a volume belongs to another cluster. The facts about healing then leave out the shard
          that has the foreign volume. They are all empty if it is not clear which shard that is.
        type: bool
      needs_healing:
        description: There is a broken pod, an unmet or unattached node, a promotable replica, a stale node ID,
          an interrupted slot move, or an accepted data loss.
        type: bool
      healthy:
        description: Every pod answers, every slot is served, every replica is in sync, all nodes agree and may
          serve replicas, the cluster is not mixed, and nothing needs healing. The spec may still ask for a change.
        type: bool
      down:
        description: Some slots are known not to be served. The condition Available is then False.
        type: bool
      settled:
        description: The cluster is healthy, and its pods, settings, slots and masters match the spec.
        type: bool
      first_masters:
        description: In a new cluster whose pods all answer and hold no key, a master for each shard, with its `slots`
          and `epoch`. Otherwise empty.
        type: list
        elements: dict
      nodes_with_old_users:
        description: The nodes whose ACL users differ from the wanted ones. `outdated` is false if only the right
          to replicate differs, and `more_rules` grants that right.
        type: list
        elements: dict
      nodes_with_old_settings:
        description: The nodes whose settings or certificate differ from the spec, with the wanted `settings`. `online`
          is false if only a restart can apply them.
        type: list
        elements: dict
      broken_pods:
        description: The pods that serve no slots and will not recover, with `pod`, `uid` and `why`. `wipe` is true
          if the volume is useless and another pod has the data. `force` is true if the pod's Kubernetes node is
          lost.
        type: list
        elements: dict
      unmet_nodes:
        description: All reachable nodes, if one of them does not know another's current address.
        type: list
        elements: dict
      promotable_replicas:
        description: The best replica of each master that is certainly gone or whose PVC was deleted, with the failover's
          `mode`.
        type: list
        elements: dict
      unattached_nodes:
        description: The nodes that hold no needed data and do not replicate from their shard's master, with its
          `master_id`.
        type: list
        elements: dict
      unknown_node_ids:
        description: The node IDs that belong to no pod. Empty until every pod has answered.
        type: list
        elements: str
      stale_node_ids:
        description: The unknown node IDs with no slots and no replica, while no slot is open.
        type: list
        elements: str
      lost_slots:
        description: The ranges of slots whose data no pod has, shortened for a message. Empty if none.
        type: str
      loss_id:
        description: The value with which a person accepts the loss of those slots. Empty if none are lost.
        type: str
      new_owners_of_lost_slots:
        description: If no pod has the data of some slots, the nodes that could serve them empty. A replica has
          the failover's `mode`, and a master has the `slots` to claim.
        type: list
        elements: dict
      data_loss_accepted:
        description: The annotation rolecall.dev/accept-data-loss is set to `loss_id`.
        type: bool
      has_interrupted_move:
        description: Some slot is open, every pod answers, and all other slots are served.
        type: bool
      replicas_of_cordoned_masters:
        description: While a drain has left a pod Pending, a replica on another node for each master on a cordoned
          node, with the failover's `mode`.
        type: list
        elements: dict
      movable_pods:
        description: The pods that are Pending because their volume is tied to the node `cordoned`, with `pod` and
          `uid`. Another node has room for each, and its master serves its data.
        type: list
        elements: dict
      leaving_pods:
        description: The pods that the spec no longer asks for.
        type: list
        elements: str
      shards_with_removable_pods:
        description: The shards whose leaving pods hold no needed data, with `shard`, those `pods`, and how many
          pods `stay`.
        type: list
        elements: dict
      replicas_of_leaving_masters:
        description: A replica that stays, for each master whose pod is leaving, with the failover's `mode`.
        type: list
        elements: dict
      outdated_pods:
        description: The pods that must restart, for the spec or for `kubectl rollout restart`.
        type: list
        elements: str
      restartable_pods:
        description: The next outdated pod, with `pod`, `uid` and `role`. Unready pods go first, then replicas.
          `outage` is true for a master that has no replica. Empty if the next one is a master that can fail over.
          A master without a replica is left out while its volume is tied to a cordoned node.
        type: list
        elements: dict
      replicas_of_outdated_masters:
        description: If the next outdated pod is a master, one of its replicas, with the failover's `mode`.
        type: list
        elements: dict
      pods_without_address:
        description: With spec.externalAccess, the pods whose load balancer has no address.
        type: list
        elements: str
      shard_masters:
        description: Each shard's master, with `shard`, `slots`, `capacity` and `leaving`.
        type: list
        elements: dict
      slots_to_move:
        description: How many slots must move to give the wanted shards even shares. 0 while a shard has no single
          master.
        type: int
      reshard_refusal:
        description: The `reason` and `message`, if this run has found that no slot can move. Otherwise null.
        type: dict
      better_placed_replicas:
        description: The replicas whose promotion spreads the masters more evenly over zones, and then over Kubernetes
          nodes, with the failover's `mode`. A master that a requested failover has left in place is not moved.
        type: list
        elements: dict
      failover_groups:
        description: For each shard with slots, the pod names of its `leader`, its `members`, and the `candidates`
          to take over.
        type: list
        elements: dict
      requested_replicas:
        description: The candidates that the annotation rolecall.dev/failover asks for, with the failover's `mode`.
        type: list
        elements: dict
      proposed_size:
        description: If spec.autoscaling calls for another number of `shards` now, that number, with a `reason`
          and a `message`. Otherwise null.
        type: dict
      autoscaling:
        description: What autoscaling keeps in the `record`, its condition as a `notice`, and for each master the
          `ranges` of memory use that need no new decision.
        type: dict
      has_unreported_failover:
        description: A pod that status shows as a master is now a replica.
        type: bool
      restore:
        description: '`loading` until the keys of a backup are copied, and `loaded` until clients are let in. `abandoned`
          if spec.restoreFrom was removed before that. Otherwise `none`.'
        type: str

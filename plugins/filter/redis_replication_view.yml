---
# Generated from plugins/filter/redis_replication_view.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_replication_view
  short_description: Return the facts about a Redis that its runbook tests, as the variable `redis`
  description:
  - Return the facts about a Redis that its runbook tests, as the variable `redis`.
  positional: _input, record, spec
  options:
    _input:
      description: The value that is piped in, called `nodes` here. The result of the module redis_server_info.
      type: list
      elements: dict
      required: true
    record:
      description: The store's record.
      type: dict
      required: true
    spec:
      description: The spec of the custom resource.
      type: dict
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
    failover_to:
      description: The pods that a requested failover goes to.
      type: list
      elements: str
      default: []
    acl_revision:
      description: The checksum of the wanted users.
      type: str
      default: ''
    replication_user:
      description: The name of the user that replicas log in as.
      type: str
      default: ''
    fixed_settings:
      description: The settings that only a restart can change, from the module redis_config.
      type: list
      elements: str
      default: []
    source_state:
      description: The result of the module redis_import_info, during an import. May be null.
      type: dict
    restore:
      description: Becomes the fact of this name.
      type: str
      default: none
EXAMPLES: 'result: "{{ nodes | rolecall.ops.redis_replication_view(record, spec, spec_valid=spec_valid, may_restart=may_restart,
  consent=consent, failover_to=failover_to, acl_revision=acl_revision, replication_user=replication_user, fixed_settings=fixed_settings,
  source_state=source_state, restore=restore) }}"'
RETURN:
  _value:
    description: Return the facts about a Redis that its runbook tests, as the variable `redis`.
    type: dict
    contains:
      pods:
        description: The names of all pods that the store has or should have.
        type: list
        elements: str
      primary:
        description: The server that is the primary and should stay so, or that follows spec.importFrom. Else null.
        type: dict
      last_primary:
        description: The pod that the Service selects, or else the one in the record. May be null.
        type: str
      replicas:
        description: The replicas that are in sync and could take over, the best first.
        type: list
        elements: dict
      spec_valid:
        description: The spec was accepted and applied, and no hook blocks it.
        type: bool
      may_restart:
        description: The maintenance window and the operator's --max-rolling allow a planned restart now.
        type: bool
      needs_healing:
        description: There is a successor, a wrong Service, an unfenced or broken pod, or an unattached server.
        type: bool
      healthy:
        description: Every pod answers, clients use the primary, every replica is in sync, and nothing needs healing.
          The spec may still ask for a change.
        type: bool
      down:
        description: Clients are known not to be served. The condition Available is then False.
        type: bool
      settled:
        description: The store is healthy, and its pods, users and settings match the spec.
        type: bool
      successors:
        description: If there is no primary, the one server that should become it, and `why`. `may_lose_data` is
          true if a person has chosen it with the annotation rolecall.dev/accept-data-loss, whose value is `loss_id`.
        type: list
        elements: dict
      service_is_wrong:
        description: There is a primary, and the Service does not select it.
        type: bool
      record_changes:
        description: 'What the record should say about an `import` and the `primary`: its `pod`, the replicas that
          are `behind`, and the `replicationId` and `offset` that those must pass before they may be promoted.'
        type: dict
      unfenced_pods:
        description: The replaced primaries that may still run and do not answer, with `uid`.
        type: list
        elements: dict
      nodes_with_old_users:
        description: The servers whose ACL users differ from the wanted ones. `outdated` is false if only the right
          to replicate differs, and `more_rules` grants that right.
        type: list
        elements: dict
      nodes_with_old_settings:
        description: The servers whose settings or certificate differ from the spec, with the wanted `settings`.
          `online` is false if only a restart can apply them.
        type: list
        elements: dict
      has_silent_replicas:
        description: The primary has a link to a replica that has been silent for 3 s.
        type: bool
      unattached_nodes:
        description: The servers that do not follow the primary, with their `role`.
        type: list
        elements: dict
      mislabelled_pods:
        description: The pods that lack their `label` rolecall.dev/role, and whether each `was_primary`.
        type: list
        elements: dict
      broken_pods:
        description: The pods that are not the primary and will not recover, with `pod`, `uid` and `why`. `wipe`
          is true if the volume is useless and the primary has the data. `force` is true if the pod's Kubernetes
          node is lost.
        type: list
        elements: dict
      movable_pods:
        description: The pods that are Pending because their volume is tied to the node `cordoned`, with `pod` and
          `uid`. Another node has room for each, and the primary serves.
        type: list
        elements: dict
      successors_of_stopping_primary:
        description: If the primary's pod or PVC is being deleted, the best replica that is in sync.
        type: list
        elements: dict
      leaving_pods:
        description: The pods that the spec no longer asks for.
        type: list
        elements: str
      removable_pods:
        description: The leaving pods, once the primary serves from a pod that stays.
        type: list
        elements: str
      successors_of_leaving_primary:
        description: If the primary's pod is leaving, a replica that stays.
        type: list
        elements: dict
      outdated_pods:
        description: The pods that must restart, for the spec or on request.
        type: list
        elements: str
      restartable_pods:
        description: The next outdated replica, with `pod`, `uid` and `role`. Or the primary with `outage`, if it
          has no replica and its volume is not tied to a cordoned node.
        type: list
        elements: dict
      successors_of_outdated_primary:
        description: If only the primary is outdated, its best replica.
        type: list
        elements: dict
      failover_groups:
        description: One entry, with the pod names of the `leader`, the `members`, and the `candidates` to take
          over.
        type: list
        elements: dict
      requested_successors:
        description: The replica that a person has asked for, if it is in sync.
        type: list
        elements: dict
      import_stage:
        description: '`following` while spec.importFrom is followed, and `ending` from its removal to the cut-over.
          Else `none`.'
        type: str
      restore:
        description: '`loading` until the keys of a backup are copied, and `loaded` until clients are let in. `abandoned`
          if spec.restoreFrom was removed before that. Otherwise `none`.'
        type: str

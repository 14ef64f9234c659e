---
# Generated from plugins/filter/mysql_view.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_view
  short_description: Return the facts about a MySQLCluster that its runbook tests, as the variable `mysql`
  description:
  - Return the facts about a MySQLCluster that its runbook tests, as the variable `mysql`.
  positional: _input, record, spec
  options:
    _input:
      description: The value that is piped in, called `nodes` here. The result of the module mysql_server_info.
      type: list
      elements: dict
      required: true
    record:
      description: The cluster's record.
      type: dict
      required: true
    spec:
      description: The spec of the custom resource.
      type: dict
      required: true
    instances:
      description: How many instances the last valid spec asks for.
      type: int
      required: true
    selected:
      description: The pod that the clients' Service selects. May be null.
      type: str
    fenced:
      description: Whether this run has stopped the receivers, and promoted no server yet.
      type: bool
      default: false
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
    access:
      description: The result of the filter mysql_wanted_access. May be null.
      type: dict
    kept_volumes:
      description: From the filter mysql_layout.
      type: list
      elements: dict
      default: []
    releases:
      description: The result of the filter mysql_releases. May be null.
      type: dict
    upgrade_backups:
      description: The MySQLBackup that the record names for an upgrade, if it exists.
      type: list
      elements: dict
      default: []
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      default: 0
EXAMPLES: 'result: "{{ nodes | rolecall.ops.mysql_view(record, spec, instances=instances, selected=selected, fenced=fenced,
  spec_valid=spec_valid, may_restart=may_restart, consent=consent, failover_to=failover_to, access=access, kept_volumes=kept_volumes,
  releases=releases, upgrade_backups=upgrade_backups, now=now) }}"'
RETURN:
  _value:
    description: Return the facts about a MySQLCluster that its runbook tests, as the variable `mysql`.
    type: dict
    contains:
      pods:
        description: The names of all pods that the cluster has or should have.
        type: list
        elements: str
      primary:
        description: The recorded primary, if it answers and has its data. It may be read-only. May be null.
        type: dict
      last_primary:
        description: The pod of the recorded primary. May be null.
        type: str
      replicas:
        description: The replicas that are in sync and could take over, the best first.
        type: list
        elements: dict
      replicating_pods:
        description: The pods that are set up to follow the primary, whatever their lag.
        type: list
        elements: str
      acks:
        description: For how many replicas a commit should wait now.
        type: int
      spec_valid:
        description: The spec was accepted and applied, and no hook blocks it.
        type: bool
      may_restart:
        description: The maintenance window and the operator's --max-rolling allow a planned restart now.
        type: bool
      can_commit:
        description: The primary is writable, and enough replicas are connected to acknowledge.
        type: bool
      needs_healing:
        description: The primary is lost, read-only or stopping, or a healing step has something to do.
        type: bool
      healthy:
        description: Every pod answers, clients use the primary, every replica is in sync, and nothing needs healing.
          The spec may still ask for a change.
        type: bool
      down:
        description: Clients are known to be unable to commit. The condition Available is then False.
        type: bool
      receivers_to_stop:
        description: If the primary is lost and could be replaced, the servers that may still acknowledge its commits.
        type: list
        elements: dict
      successors:
        description: Once the lost primary is fenced, the one server that should replace it, and `why`. `may_lose_data`
          is true if a person has chosen it with the annotation rolecall.dev/accept-data-loss, whose value is `loss_id`.
        type: list
        elements: dict
      successors_of_stopping_primary:
        description: If the primary's pod or PVC is being deleted, the best replica that is in sync.
        type: list
        elements: dict
      record_changes:
        description: 'What the record should say about the `primary`: its `pod` and `uuid`, and that each acknowledged
          commit is in the GTID set `floor`, or on `acks` of the `voters`.'
        type: dict
      service_is_wrong:
        description: There is a primary, and the Service does not select it.
        type: bool
      primary_is_read_only:
        description: There is a primary that is not stopping, and it takes no writes yet.
        type: bool
      acks_are_wrong:
        description: The writable primary does not wait for `acks` replicas, or does not sync its logs.
        type: bool
      writable_replicas:
        description: The servers besides the primary that take writes, with `uid`.
        type: list
        elements: dict
      unfenced_pods:
        description: The replaced primaries that may still run and do not answer, with `uid`.
        type: list
        elements: dict
      nodes_to_isolate:
        description: The servers that have diverged and are not isolated yet, with `why`.
        type: list
        elements: dict
      unattached_nodes:
        description: The servers that could follow the primary, and do not.
        type: list
        elements: dict
      empty_nodes:
        description: The next server that has no data, if the primary has some and no other is copying it.
        type: list
        elements: dict
      mislabelled_pods:
        description: The pods that lack their `label` rolecall.dev/role, and whether each `was_primary`.
        type: list
        elements: dict
      broken_pods:
        description: The pods that only a new pod can cure, with `pod`, `uid` and `why`.
        type: list
        elements: dict
      useless_instances:
        description: The diverged, damaged and lost instances, with `pod`, `why`, and the `keep_seconds` of their
          volumes. Empty while `too_many_kept_volumes`.
        type: list
        elements: dict
      too_many_kept_volumes:
        description: An instance is useless, and twice as many volumes as the cluster has instances are already
          kept.
        type: bool
      movable_instances:
        description: The instances whose `pod` is Pending because its volume is tied to the node `cordoned`.
        type: list
        elements: dict
      expired_volumes:
        description: The pods of the retired instances whose volumes have been kept long enough.
        type: list
        elements: str
      root_password_is_due:
        description: Root lacks the spec's password, or the overlap of a rotation has ended.
        type: bool
      pods_with_old_certificate:
        description: The pods whose server does not show the current certificate yet.
        type: list
        elements: str
      unconfigured_nodes:
        description: The servers that have not been given their `settings` yet, or on which one was changed by hand.
        type: list
        elements: dict
      import_status:
        description: If the cluster imports or has done so, the `source`, `phase` and `lagSeconds`. May be null.
        type: dict
      nodes_to_copy_source_onto:
        description: During an import, if every server is empty and idle, one of them.
        type: list
        elements: dict
      must_follow_source:
        description: The primary has a copy of the import's source, and is not set up to follow it.
        type: bool
      can_cut_over:
        description: spec.importFrom has been removed, and there is a copy or a person's consent.
        type: bool
      import_loss_is_accepted:
        description: A person has chosen to cut over without the source's confirmation.
        type: bool
      surplus_pods:
        description: The pods beyond spec.instances. The primary is never among them.
        type: list
        elements: str
      removable_pods:
        description: The surplus pods, once commits no longer need them.
        type: list
        elements: str
      outdated_pods:
        description: The pods that must restart, for the spec or on request.
        type: list
        elements: str
      restartable_pods:
        description: The next outdated replica, with `pod` and `uid`. Or the primary with `outage`, if it is alone
          and its volume is not tied to a cordoned node.
        type: list
        elements: dict
      successors_of_outdated_primary:
        description: If only the primary is outdated, its best replica.
        type: list
        elements: dict
      upgrade:
        description: While an upgrade is under way, the `status` and the `finding` that are reported. May be null.
        type: dict
      upgrade_needs_backup:
        description: The spec asks for another release, and no backup has been started for that.
        type: bool
      pods_to_upgrade:
        description: Once the backup is done and no upgraded instance has failed, the next replica, or a lone primary.
        type: list
        elements: str
      upgraded_successors:
        description: If only the primary is left to upgrade, its best replica.
        type: list
        elements: dict
      pods_on_stray_release:
        description: The pods that have neither the primary's release nor the spec's, and whose data can take the
          spec's.
        type: list
        elements: str
      failover_groups:
        description: One entry, with the pod names of the `leader`, the `members`, and the `candidates` to take
          over.
        type: list
        elements: dict
      requested_successors:
        description: The replica that a person has asked for, if it is in sync.
        type: list
        elements: dict

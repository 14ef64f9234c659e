---
# Generated from plugins/filter/etcd_view.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_view
  short_description: Returns the facts about an etcd cluster that its runbook decides by, known there as `etcd`
  description:
  - Returns the facts about an etcd cluster that its runbook decides by, known there as `etcd`.
  - '`members` are from etcd_members. `facts` has `spec_valid`, the `quota` in bytes, the `wanted_size`, the number
    of the `next` member, `free_nodes`, `auth_differs` and `failover_to`. Its `upgrade` is from etcd_upgrade, and
    its `restore` is the key `view` of what etcd_restore returns.'
  positional: _input, spec, facts
  options:
    _input:
      description: The value that is piped in, called `members` here. `members` are from etcd_members.
      type: list
      elements: dict
      required: true
    spec:
      description: The spec of the custom resource.
      type: dict
      required: true
    facts:
      description: '`facts` has `spec_valid`, the `quota` in bytes, the `wanted_size`, the number of the `next`
        member, `free_nodes`, `auth_differs` and `failover_to`.'
      type: dict
      required: true
EXAMPLES: 'result: "{{ members | rolecall.ops.etcd_view(spec, facts) }}"'
RETURN:
  _value:
    description: Returns the facts about an etcd cluster that its runbook decides by, known there as `etcd`.
    type: dict
    contains:
      has_quorum:
        description: A leader has just served a linearizable read.
        type: bool
      needs_person:
        description: The CORRUPT alarm is raised, or etcd's member list and the PVCs disagree.
        type: bool
      all_voters_healthy:
        description: There is a quorum, and every voter is healthy.
        type: bool
      is_stable:
        description: Every voter is healthy and ready, and there is no learner.
        type: bool
      can_spare_a_voter:
        description: A quorum is left if any one voter stops. False with one or two voters.
        type: bool
      is_single:
        description: There is one voter, and the spec asks for one. Any restart is then an outage.
        type: bool
      size:
        description: The number of members that etcd lists, without those that are `leaving`.
        type: int
      wanted_size:
        description: spec.size, or the previous size while a hook blocks the change.
        type: int
      next_index:
        description: The number in the name of the next new member.
        type: int
      leader:
        description: The leader. Null without a quorum, or while a person is needed. For its fields, see `requested_leaders[]`.
        type: dict
      next_leader:
        description: The follower that is best suited to take over. For its fields, see `requested_leaders[]`. May
          be null.
        type: dict
      failover_groups:
        description: One entry, with the names of the `leader`, the `members`, and the `candidates` to take over.
        type: list
        elements: dict
      requested_leaders:
        description: The candidate that the annotation rolecall.dev/failover asks for.
        type: list
        elements: dict
        contains:
          name:
            description: The name of the member and of its pod.
            type: str
          id:
            description: etcd's ID for it, in hexadecimal. May be null.
            type: str
          ip:
            description: The IP address of its pod, if that runs. May be null.
            type: str
          uid:
            description: The UID of its pod, if it has one. May be null.
            type: str
          node:
            description: The Kubernetes node of its pod or its volume. May be null.
            type: str
          node_down:
            description: That node is missing or not ready.
            type: bool
          cordoned:
            description: The name of that node, if it is known to be cordoned. May be null.
            type: str
          pinned:
            description: Its volume is tied to that cordoned node, so a new pod could not start.
            type: bool
          zone:
            description: The zone of that node. May be null.
            type: str
          leader:
            description: It leads, and has just shown that it has a quorum.
            type: bool
          learner:
            description: It has no vote yet.
            type: bool
          healthy:
            description: It has just served a linearizable read.
            type: bool
          ready:
            description: Its pod is ready.
            type: bool
          outdated:
            description: Its pod must restart to get the desired pod template or CAs.
            type: bool
          dead:
            description: Kubernetes' evidence that it will not come back, such as 'its PVC is gone'. May be null.
            type: str
          has_pvc:
            description: Its PVC exists.
            type: bool
          pvc_deleted:
            description: Its PVC is being deleted, so its data lasts only as long as its pod.
            type: bool
          leaving:
            description: Its PVC is being deleted or is annotated with rolecall.dev/replace.
            type: bool
          version:
            description: The etcd version that it runs. May be null.
            type: str
          revision:
            description: Its latest revision. May be null.
            type: int
          size:
            description: The size of its database, in bytes. May be null.
            type: int
      members:
        description: All members that etcd or Kubernetes knows. For its fields, see `requested_leaders[]`.
        type: list
        elements: dict
      voters:
        description: The members with a vote. Empty without a quorum. For its fields, see `requested_leaders[]`.
        type: list
        elements: dict
      learners:
        description: The members without a vote. For its fields, see `requested_leaders[]`.
        type: list
        elements: dict
      caught_up_learners:
        description: The learners that have applied almost all that the leader has. For its fields, see `requested_leaders[]`.
        type: list
        elements: dict
      lost_members:
        description: Kubernetes shows that they will not come back, and the leader has lost them. For its fields,
          see `requested_leaders[]`.
        type: list
        elements: dict
      movable_members:
        description: They are Pending because their volume is tied to a cordoned node. Another node has room for
          a new member, and all other voters serve. For its fields, see `requested_leaders[]`.
        type: list
        elements: dict
      leader_is_drained:
        description: There is a movable member, and the leader is on a cordoned node while `next_leader` is not.
        type: bool
      crowded_followers:
        description: The followers on a node whose loss would cost the quorum, newest first. For its fields, see
          `requested_leaders[]`.
        type: list
        elements: dict
      free_nodes:
        description: The nodes that have no member and would take one. Empty unless a drain has moved a member.
        type: list
        elements: str
      broken_members:
        description: They cannot run, and a restart would give them a newer pod template. For its fields, see `requested_leaders[]`.
        type: list
        elements: dict
      idle_members:
        description: 'They serve no clients: first the learners, then the voters that are down. For its fields,
          see `requested_leaders[]`.'
        type: list
        elements: dict
      surplus_voters:
        description: The voters beyond the wanted size, the best one to remove first. For its fields, see `requested_leaders[]`.
        type: list
        elements: dict
      removed_members:
        description: etcd no longer lists them, but they still have a StatefulSet or a PVC. For its fields, see
          `requested_leaders[]`.
        type: list
        elements: dict
      members_marked_removed:
        description: Their removal was begun, but etcd still lists them. For its fields, see `requested_leaders[]`.
        type: list
        elements: dict
      outdated_voters:
        description: They are outdated or `kubectl rollout restart` asked for it, the leader last. For its fields,
          see `requested_leaders[]`.
        type: list
        elements: dict
      spec_is_usable:
        description: The spec is valid, and its image has the etcd version that it names.
        type: bool
      may_roll:
        description: The maintenance window and --max-rolling allow restarts, or an upgrade has begun.
        type: bool
      out_of_space:
        description: The NOSPACE alarm is raised, so etcd refuses writes.
        type: bool
      full_voters:
        description: Their database takes 90% of the quota or more. For its fields, see `requested_leaders[]`.
        type: list
        elements: dict
      reclaimable_voters:
        description: Full voters not compacted since the last write, the leader last. For its fields, see `requested_leaders[]`.
        type: list
        elements: dict
      fragmented_voters:
        description: They exceed the limits in spec.maintenance, the leader last. For its fields, see `requested_leaders[]`.
        type: list
        elements: dict
      auth_differs:
        description: Authentication or root's password is not as the valid spec asks.
        type: bool
      upgrade:
        description: The state of a change of spec.version.
        type: dict
        contains:
          phase:
            description: As in status.upgrade. May be null.
            type: str
          phase_changed:
            description: The phase or its pod template is new in this run, and is not stored yet.
            type: bool
          backup:
            description: The name of the EtcdBackup that the upgrade needs, until it exists. May be null.
            type: str
          failed_members:
            description: The member that failed on the new version, while all others serve. For its fields, see
              `requested_leaders[]`.
            type: list
            elements: dict
      restore:
        description: The state of a restore.
        type: dict
        contains:
          requested:
            description: spec.restoreFrom or an EtcdRestore asks for a restore that the spec allows.
            type: bool
          awaited:
            description: The cluster is new, and must not start before spec.restoreFrom is restored.
            type: bool
          grown:
            description: The restored cluster has its full size and is healthy, and no other restore waits.
            type: bool
          volumes_gone:
            description: For the whole grace period, too few volumes have been left for a quorum.
            type: bool
          needs_cleanup:
            description: A restore has been cancelled or rejected, and has left a PVC or no record.
            type: bool

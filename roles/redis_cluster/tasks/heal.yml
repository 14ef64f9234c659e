---
# No step here erases the only copy of any data. The plan leaves a step empty until it is safe. A step that fails is
# saved and reported at the end, so that one shard never blocks the healing of the others.
- name: heal | Replace pods that serve no slots and will not recover
  ansible.builtin.include_tasks: replace.yml
  loop: "{{ __redis_cluster_plan.replace }}"
  loop_control:
    loop_var: __redis_cluster_replaced
    label: "{{ __redis_cluster_replaced.pod }}"

# This also heals a cluster whose pods have all restarted with new IP addresses.
- name: heal | Introduce the nodes to each other
  when: __redis_cluster_plan.meet | length > 0
  block:
    - name: heal | Send CLUSTER MEET
      rolecall.ops.redis_meet:
        nodes: "{{ __redis_cluster_plan.meet }}"
    - name: heal | Emit an Event for the introduction
      rolecall.ops.event:
        reason: NodesMet
        message: Introduced {{ __redis_cluster_plan.meet | length }} nodes to each other.
  rescue: &save_failure
    - name: heal | Save the failure and continue
      ansible.builtin.include_tasks: step_failed.yml

- name: heal | Promote the replica of each master that is certainly gone, or whose PVC was deleted
  when: __redis_cluster_plan.promote | length > 0
  block:
    - name: heal | Fail over
      rolecall.ops.redis_failover:
        nodes: "{{ __redis_cluster_plan.promote }}"
    - name: heal | Emit an Event for the promotion
      rolecall.ops.event:
        type: Warning
        reason: ReplicaPromoted
        message: >-
          Promoted {{ __redis_cluster_plan.promote | map(attribute='pod') | rolecall.ops.redis_name_list }}, because the
          master or its volume is gone.
  rescue: *save_failure

- name: heal | Serve lost slots empty, once a person has accepted the data loss
  when: __redis_cluster_plan.claim | length > 0
  block:
    - name: heal | Load the other shards' functions before clients connect
      rolecall.ops.redis_copy_definitions:
        nodes: "{{ __redis_cluster_plan.all_masters }}"
        receivers: "{{ __redis_cluster_plan.start_empty }}"
      failed_when: false  # Must not block the next task, which ends the outage. A later step tries again.
    - name: heal | Claim the slots
      rolecall.ops.redis_claim_slots:
        nodes: "{{ __redis_cluster_plan.claim }}"
      register: __redis_cluster_claimed
    - name: heal | Emit an Event for the loss
      rolecall.ops.event:
        type: Warning
        reason: DataLossAccepted
        message: Slots {{ __redis_cluster_claimed.summary }} are served again, without their data.
  rescue: *save_failure

- name: heal | Attach each replica to the master of its shard
  when: __redis_cluster_plan.replicate | length > 0
  block:
    - name: heal | Send CLUSTER REPLICATE
      rolecall.ops.redis_replicate:
        nodes: "{{ __redis_cluster_plan.replicate }}"
      register: __redis_cluster_replicas
    - name: heal | Emit an Event for the new replicas
      rolecall.ops.event:
        reason: ReplicasAttached
        message: Attached {{ __redis_cluster_replicas.attached | rolecall.ops.redis_name_list }} as replicas.
      when: __redis_cluster_replicas.attached | length > 0
  rescue: *save_failure

- name: heal | Remove stale node IDs that belong to no pod
  when: __redis_cluster_plan.forget | length > 0
  block:
    - name: heal | Send CLUSTER FORGET
      rolecall.ops.redis_forget:
        nodes: "{{ __redis_cluster_plan.reachable_nodes }}"
        ids: "{{ __redis_cluster_plan.forget }}"
    - name: heal | Emit an Event for the removed IDs
      rolecall.ops.event:
        reason: NodesForgotten
        message: "Removed stale node IDs that belong to no pod: {{ __redis_cluster_plan.forget | rolecall.ops.redis_name_list }}."
  rescue: *save_failure

- name: heal | Give a shard that is served empty the functions and search indexes of the others
  when: __redis_cluster_plan.start_empty | length > 0
  block:
    - name: heal | Copy functions and search indexes
      ansible.builtin.include_tasks: copy_definitions.yml
  rescue: *save_failure

- name: heal | Repair an interrupted slot move
  when: __redis_cluster_plan.repair | length > 0
  block:
    - name: heal | Close the open slots
      rolecall.ops.redis_repair_slots:
        nodes: "{{ __redis_cluster_plan.repair }}"
        gone: "{{ __redis_cluster_plan.gone }}"
      register: __redis_cluster_repaired
    - name: heal | Emit an Event for the repair
      rolecall.ops.event:
        reason: SlotsRepaired
        message: >-
          Repaired {{ __redis_cluster_repaired.repaired }} open slots, {{ __redis_cluster_repaired.taken_back }} of them
          by rolling the move back.
  rescue: *save_failure

- name: heal | Observe the result
  ansible.builtin.import_tasks: observe.yml

- name: heal | Report the state of the cluster
  ansible.builtin.import_tasks: report.yml

# Report them without failing the run, because the growing backoff after a failed run would slow the healing of every
# other shard.
- name: heal | Report the steps that failed
  rolecall.ops.report:
    ready: false
    reason: HealingFailed
    message: >-
      {{ __redis_cluster_health.message }} These steps failed and will be retried:
      {{ __redis_cluster_failures | join('; ') }}
    requeue_after: 3s
  when: __redis_cluster_failures is defined and not __redis_cluster_health.stalled

- name: heal | Leave planned work to the next run
  ansible.builtin.meta: end_role

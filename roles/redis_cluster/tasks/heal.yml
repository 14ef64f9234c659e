---
# No step here erases data that exists nowhere else. The plan leaves a step empty until it is safe.
# A step that fails is noted and reported at the end, so that one shard never holds up the others.
- name: heal | Replace pods that serve nobody and will not recover
  ansible.builtin.include_tasks: replace.yml
  loop: "{{ __redis_cluster_plan.replace }}"
  loop_control:
    loop_var: __redis_cluster_replaced
    label: "{{ __redis_cluster_replaced.pod }}"

# Also what heals a cluster whose pods have all come back on new addresses.
- name: heal | Introduce the nodes to each other
  when: __redis_cluster_plan.meet | length > 0
  block:
    - name: heal | Meet
      rolecall.ops.redis_meet:
        nodes: "{{ __redis_cluster_plan.meet }}"
    - name: heal | Record the meeting
      rolecall.ops.event:
        reason: NodesMet
        message: Introduced {{ __redis_cluster_plan.meet | length }} nodes to each other.
  rescue: &note_the_failure
    - name: heal | Go on with the other steps
      ansible.builtin.include_tasks: step_failed.yml

- name: heal | Promote the replica of each master that is certainly gone, or whose volume claim was deleted
  when: __redis_cluster_plan.promote | length > 0
  block:
    - name: heal | Fail over
      rolecall.ops.redis_failover:
        nodes: "{{ __redis_cluster_plan.promote }}"
    - name: heal | Record the promotion
      rolecall.ops.event:
        type: Warning
        reason: ReplicaPromoted
        message: Promoted {{ __redis_cluster_plan.promote | map(attribute='pod') | join(', ') }}, as the master or its volume is gone.
  rescue: *note_the_failure

- name: heal | With a person's consent, serve lost slots empty
  when: __redis_cluster_plan.claim | length > 0
  block:
    - name: heal | Load the other shards' functions before the first client comes
      rolecall.ops.redis_copy_definitions:
        nodes: "{{ __redis_cluster_plan.all_masters }}"
        receivers: "{{ __redis_cluster_plan.start_empty }}"
      failed_when: false  # The cluster is down until the slots are claimed. A later step tries again.
    - name: heal | Claim the slots
      rolecall.ops.redis_claim_slots:
        nodes: "{{ __redis_cluster_plan.claim }}"
      register: __redis_cluster_claimed
    - name: heal | Record the loss
      rolecall.ops.event:
        type: Warning
        reason: DataLossAccepted
        message: Slots {{ __redis_cluster_claimed.claimed }} are served again, empty.
  rescue: *note_the_failure

- name: heal | Attach each replica to the master of its shard
  when: __redis_cluster_plan.replicate | length > 0
  block:
    - name: heal | Replicate
      rolecall.ops.redis_replicate:
        nodes: "{{ __redis_cluster_plan.replicate }}"
      register: __redis_cluster_replicas
    - name: heal | Record the new replicas
      rolecall.ops.event:
        reason: ReplicasAttached
        message: Attached {{ __redis_cluster_replicas.attached | join(', ') }}.
      when: __redis_cluster_replicas.attached | length > 0
  rescue: *note_the_failure

- name: heal | Forget nodes that no pod is
  when: __redis_cluster_plan.forget | length > 0
  block:
    - name: heal | Forget
      rolecall.ops.redis_forget:
        nodes: "{{ __redis_cluster_plan.everyone }}"
        ids: "{{ __redis_cluster_plan.forget }}"
    - name: heal | Record who was forgotten
      rolecall.ops.event:
        reason: NodesForgotten
        message: Forgot {{ __redis_cluster_plan.forget | join(', ') }}.
  rescue: *note_the_failure

- name: heal | Give a shard that is served empty the functions and search indexes of the others
  when: __redis_cluster_plan.start_empty | length > 0
  block:
    - name: heal | Copy them
      ansible.builtin.include_tasks: copy_definitions.yml
  rescue: *note_the_failure

- name: heal | Finish a slot move that was cut short
  when: __redis_cluster_plan.repair | length > 0
  block:
    - name: heal | Close the open slots
      rolecall.ops.redis_repair_slots:
        nodes: "{{ __redis_cluster_plan.repair }}"
        gone: "{{ __redis_cluster_plan.gone }}"
      register: __redis_cluster_repaired
    - name: heal | Record the repair
      rolecall.ops.event:
        reason: SlotsRepaired
        message: "Closed {{ __redis_cluster_repaired.repaired }} open slots, {{ __redis_cluster_repaired.taken_back }} of them by taking the move back."
  rescue: *note_the_failure

- name: heal | Observe the result
  ansible.builtin.import_tasks: observe.yml

- name: heal | Report the state of the cluster
  ansible.builtin.import_tasks: report.yml

# Not as a failed run, whose growing backoff would slow the healing of every other shard.
- name: heal | Report the steps that failed
  rolecall.ops.report:
    ready: false
    reason: HealingFailed
    message: "{{ __redis_cluster_health.message }} These steps failed, and are tried again: {{ __redis_cluster_failures | join('; ') | truncate(1000) }}"
    requeue_after: 3s
  when: __redis_cluster_failures is defined and not __redis_cluster_health.stalled

- name: heal | Leave planned work to the next run
  ansible.builtin.meta: end_role

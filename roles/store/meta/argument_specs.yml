---
argument_specs:
  delete:
    short_description: Apply spec.deletionPolicy
    options:
      store_label_query: {type: str, required: true, description: The label selector for the store's objects.}
      store_identity: {type: dict, required: true, description: The identity argument of the filter own_objects.}
  starting:
    short_description: If the store's pods are starting normally, report that, and set the fact store_starting to the message
    options:
      store_pod_count: {type: int, required: true, description: How many pods the spec asks for.}
  reserve_name:
    short_description: Create a new store's Service, which fails if another store has just taken the name
    options:
      store_labels: {type: dict, required: true, description: The store's labels.}
      store_port: {type: dict, required: true, description: The port for clients.}
  protect:
    short_description: Remove copies of pods from the Services, and stop Argo CD from pruning PVCs and Secrets
    options:
      store_copied_pods: {type: list, elements: str, required: true, description: From the filter copied_pods.}
      store_prunable: {type: list, elements: dict, required: true, description: From the filter prunable_by_argo.}
  refuse:
    short_description: Report Stalled because the spec is invalid or a name is taken
    options:
      store_spec_errors: {type: list, elements: str, required: true, description: What to correct.}
      store_reason: {type: str, required: true, description: InvalidSpec or NameTaken.}
      store_pods: {type: list, required: true, description: The store's pods.}
  extras:
    short_description: Expand PVCs and apply the monitoring objects. Failures are added to the fact store_warnings
    options:
      store_undersized_pvcs: {type: list, elements: str, required: true, description: The PVCs smaller than spec.storage.size.}
      store_monitoring: {type: list, required: true, description: The PodMonitor and the PrometheusRule.}
  grow_volumes:
    short_description: Carry out spec.storage.maxSize. The fact store_volume_plan then has the `limits` for the store's check
    options:
      store_volume_needs: {type: dict, required: true, description: "For each pod that has answered, the bytes that it needs of its volume."}
      store_server_pvcs: {type: list, description: "The servers' PVCs, if store_pvcs has others too."}
  try_pod:
    short_description: Dry run. Fails if the API server would refuse this StatefulSet
    options:
      store_statefulset: {type: dict, required: true, description: The manifest of one of the store's StatefulSets.}
  refusals:
    short_description: Set the fact store_pod_refusals, which the filter store_report quotes, and make Kubernetes try again
  check_volumes:
    short_description: Check a store's volumes against its record and its spec. If it must not start, the fact store_start_blocker says why
    options:
      store_record: {type: dict, required: true, description: "A fact, from the filter store_record."}
      store_pvcs: {type: list, required: true, description: The PVCs that carry the record.}
      store_has_statefulsets: {type: bool, required: true, description: Whether it has any StatefulSet.}
      store_volume_count: {type: int, required: true, description: How many PVCs the spec asks for.}
      store_has_secret: {type: bool, required: true, description: Whether its system Secret exists.}
      store_may_restore: {type: bool, default: false, description: Whether a restore in place may create new PVCs for it.}
  remember:
    short_description: Update the fact store_record, and write it to the store's PVCs and its resource
    options:
      store_record: {type: dict, required: true, description: "A fact, from the filter store_record."}
      store_pvcs: {type: list, required: true, description: The PVCs that carry the record.}
      store_changes: {type: dict, default: {}, description: The keys to set. Null removes one.}
  restoring:
    short_description: Report that the store serves no clients until its data is restored
    options:
      store_restore_state: {type: dict, required: true, description: The phase and the message of the Job.}
  before:
    short_description: Run the before_scale and before_upgrade hooks. If one blocks the change, the fact store_hook_block says why
    options:
      store_hook_fields: {type: dict, required: true, description: The spec fields whose change triggers each step's hooks.}
      store_rollout_gate: {type: dict, required: true, description: From the filter rollout_gate.}
  after:
    short_description: Run the after_scale and after_upgrade hooks, and report store_hook_block
    options:
      store_hook_fields: {type: dict, required: true, description: The spec fields whose change triggers each step's hooks.}
      store_health: {type: dict, required: true, description: The health that the store's role has reported in this run.}

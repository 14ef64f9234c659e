---
argument_specs:
  delete:
    short_description: Carry out spec.deletionPolicy
    options:
      store_label_query: {type: str, required: true, description: Selects the store's objects.}
      store_identity: {type: dict, required: true, description: For the filter own_objects.}
  reserve_name:
    short_description: Create a new store's Service, which fails if another store has just taken the name
    options:
      store_labels: {type: dict, required: true, description: The store's labels.}
      store_port: {type: dict, required: true, description: The port for clients.}
  protect:
    short_description: Take copies of pods out of the Services, and mark retained objects for Argo CD
    options:
      store_copied_pods: {type: list, elements: str, required: true, description: From the filter copied_pods.}
      store_prunable: {type: list, elements: dict, required: true, description: From the filter prunable_by_argo.}
  refuse:
    short_description: Report a spec with which nothing can be done
    options:
      store_spec_errors: {type: list, elements: str, required: true, description: What to correct.}
      store_reason: {type: str, required: true, description: InvalidSpec or NameTaken.}
      store_pods: {type: list, required: true, description: The store's pods.}
  extras:
    short_description: Grow volumes and keep monitoring objects. What fails is added to the fact store_warnings
    options:
      store_small_claims: {type: list, elements: str, required: true, description: The claims below spec.storage.size.}
      store_monitoring: {type: list, required: true, description: The PodMonitor and the PrometheusRule.}
  try_pod:
    short_description: Fail if the API server would refuse a StatefulSet with this pod and a volume named data
    options:
      store_pod: {type: dict, required: true, description: The pod template.}
  adopt:
    short_description: Check a store's volumes against its record and its spec. If it must not start, the fact store_fatal_error says why
    options:
      store_record: {type: dict, required: true, description: "A fact, from the filter store_record."}
      store_claims: {type: list, required: true, description: The claims that carry the record.}
      store_has_statefulsets: {type: bool, required: true, description: Whether it has any StatefulSet.}
      store_volume_count: {type: int, required: true, description: How many claims it has when it is whole.}
      store_has_secret: {type: bool, required: true, description: Whether its system Secret exists.}
      store_may_restore: {type: bool, default: false, description: Whether a restore in place may bring it new volumes.}
  remember:
    short_description: Change the fact store_record, and write it on the store's claims and on its resource
    options:
      store_record: {type: dict, required: true, description: "A fact, from the filter store_record."}
      store_claims: {type: list, required: true, description: The claims that carry the record.}
      store_changes: {type: dict, default: {}, description: The keys to set. Null removes one.}
  restoring:
    short_description: Report a store that serves nobody until its data is restored
    options:
      store_restore_state: {type: dict, required: true, description: The phase and the message of the Job.}
  turn:
    short_description: Ask for a turn to roll, keep it, or say why the roll waits
    options:
      store_rollout_gate: {type: dict, required: true, description: From the filter roll_gate.}
      store_rollout_deferred: {type: bool, required: true, description: A restart is due and is not allowed.}
      store_outdated: {type: bool, required: true, description: Some pod is still to be restarted.}
      store_restarting: {type: bool, required: true, description: Some pod is not back yet.}
  before:
    short_description: Run the team's hooks before a step. If one holds the store, the fact store_hook_block says why
    options:
      store_hook_fields: {type: dict, required: true, description: The fields of the spec that each step follows.}
      store_rollout_gate: {type: dict, required: true, description: From the filter roll_gate.}
  after:
    short_description: Run the team's hooks after a step, and report store_hook_block
    options:
      store_hook_fields: {type: dict, required: true, description: The fields of the spec that each step follows.}
      store_health: {type: dict, required: true, description: What the store has reported.}

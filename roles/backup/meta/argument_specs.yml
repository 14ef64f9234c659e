---
argument_specs:
  main:
    short_description: Take the backup that a backup object asks for, exactly once
    options:
      cr: {type: dict, required: true, description: The backup as the API server returns it.}
      backup_image: {type: str, description: "The operator's image, which Jobs run."}
  schedule:
    short_description: Create a store's scheduled backups when they are due. Sets the facts backup_timers, backup_waits_for_data and backup_problems
    options:
      cr: {type: dict, required: true, description: The store as the API server returns it.}
  declare_volume:
    short_description: Create or update the resource that guards a store's backup PVC. Adds to the fact backup_timers
    options:
      cr: {type: dict, required: true, description: The store or one of its backups.}
  guard:
    short_description: Make a drain wait for a node-local backup PVC, and move it off a cordoned node
    options:
      cr: {type: dict, required: true, description: "The resource that guards the PVC, of the driver's kind C(volume)."}
  relabel_volume:
    short_description: Remove a store's labels from its backup PVC, so that deleting PVCs by those labels keeps the backups
    options:
      cr: {type: dict, required: true, description: The store or one of its backups.}
  source:
    short_description: Find the backup that a restore asks for. Sets the fact backup_found, from the filter backup_source
    options:
      backup_wanted: {type: dict, required: true, description: "A restoreFrom, or the spec of a restore object."}
      backup_job_name: {type: str, required: true, description: The name of the restore's Job.}
  job:
    short_description: Create a Job, or replace one that is outdated. Sets the fact backup_job_state, from the filter job_state
    options:
      backup_job_name: {type: str, required: true, description: The name of the Job.}
      backup_job:
        type: dict
        required: true
        description:
          - C(purpose) is a key of C(jobs) in the store's backup/driver.yml, and C(source) is the location of the backup.
          - C(cluster) is the store's resource, and C(server) has the C(engine), C(version) and C(image) of its servers.
          - C(request) has more fields for rolecall_jobs. Any other key is for the driver's scratch.yml.j2.
          - C(metadata) may have more C(labels) and C(annotations), for the Job and its pods.
          - C(found) is backup_found. The Job keeps it, so that a restore can continue if the backup object is deleted.
  refused:
    short_description: In a rescue, quote why Kubernetes has refused an object that a Job needs. Sets the fact backup_job_state
    options:
      backup_refused_object: {type: str, required: true, description: "What was refused, such as `the restore's PVC`."}
  remove_job:
    short_description: Delete a Job with its pods
    options:
      backup_job_name: {type: str, required: true, description: The name of the Job.}

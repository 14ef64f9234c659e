---
argument_specs:
  main:
    short_description: Take the backup that an EtcdBackup or a RedisBackup asks for, once
    options:
      cr: {type: dict, required: true, description: The backup as the API server returns it.}
      backup_image: {type: str, description: "The operator's image, which Jobs run."}
  schedule:
    short_description: Make a store's backups when they are due. Sets the facts backup_timers and backup_problems
    options:
      backup_serving: {type: bool, required: true, description: Whether the store has ever had data to back up.}
  source:
    short_description: Find what a restore names. Sets the fact backup_found, from the filter backup_source
    options:
      backup_wanted: {type: dict, required: true, description: "A restoreFrom, or the spec of an EtcdRestore."}
  job:
    short_description: See to it that a Job runs. Sets the fact backup_job_state, from the filter job_state
    options:
      backup_job_name: {type: str, required: true, description: Its name.}
      backup_job:
        type: dict
        required: true
        description:
          - C(purpose) is a key of __backup_steps in vars/main.yml, and C(source) is where the backup lies.
          - C(cluster) is the store's resource, and C(server) has the C(engine), C(version) and C(image) of its servers.
          - C(request) has more for the Job's program. C(seed) is the member that an etcd restore makes.
  remove_job:
    short_description: Delete a Job with its pods
    options:
      backup_job_name: {type: str, required: true, description: Its name.}

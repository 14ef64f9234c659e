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
      cr: {type: dict, required: true, description: The store as the API server returns it.}
  relabel_volume:
    short_description: Take a store's labels off the claim of its backups
    options:
      cr: {type: dict, required: true, description: The store or one of its backups.}
  source:
    short_description: Find what a restore names. Sets the fact backup_found, from the filter backup_source
    options:
      backup_wanted: {type: dict, required: true, description: "A restoreFrom, or the spec of an EtcdRestore."}
      backup_job_name: {type: str, required: true, description: The name of the restore's Job.}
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
          - C(found) is backup_found, which a restore goes on with if the backup object is deleted.
  remove_job:
    short_description: Delete a Job with its pods
    options:
      backup_job_name: {type: str, required: true, description: Its name.}

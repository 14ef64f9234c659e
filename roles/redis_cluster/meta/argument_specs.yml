---
argument_specs:
  main:
    short_description: Take the next safe steps toward the cluster that a RedisCluster describes
    options:
      cr:
        description: The RedisCluster as the API server returns it. Its CRD has the fields, defaults and validation.
        type: dict
        required: true
      redis_cluster_default_config:
        description: Server settings that apply unless spec.config names them.
        type: dict
      redis_cluster_repositories:
        description: The image repository of each engine, used unless spec.image is set.
        type: dict

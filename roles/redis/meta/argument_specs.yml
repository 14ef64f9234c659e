---
argument_specs:
  main:
    short_description: Take the next safe steps toward the store that a Redis describes
    options:
      cr:
        description: The Redis as the API server returns it. Its CRD has the fields, defaults and validation.
        type: dict
        required: true
      redis_default_config:
        description: Server settings that apply unless spec.config names them.
        type: dict
      redis_repositories:
        description: The image repository of each engine, used unless spec.image is set.
        type: dict
      redis_exporter_image:
        description: The image of the metrics exporter, unless spec.monitoring.image is set.
        type: str
      redis_exporter_limits:
        description: The exporter's limits. Each applies only if the server has a limit on that resource.
        type: dict
      redis_domain:
        description: The DNS domain of the Kubernetes cluster. By default, the one that the operator has found.
        type: str
      redis_memory_share:
        description: The fraction of the memory limit that becomes maxmemory, unless spec.config sets maxmemory.
        type: float
      redis_readiness_probe:
        description: The server's readiness probe, unless spec.podTemplate has one. A change restarts no pod.
        type: dict

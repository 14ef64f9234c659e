---
argument_specs:
  main:
    short_description: Take the next safe steps toward the cluster that a MySQLCluster describes
    options:
      cr:
        description: The MySQLCluster as the API server returns it. Its CRD has the fields, defaults and validation.
        type: dict
        required: true
      mysql_cluster_default_config:
        description: Server settings that apply unless spec.config names them.
        type: dict
      mysql_cluster_repository:
        description: The image repository, used unless spec.image is set.
        type: str
      mysql_cluster_exporter_image:
        description: The exporter's image, used unless spec.monitoring.image is set.
        type: str
      mysql_cluster_exporter_args:
        description: The exporter's flags. A change restarts the pods that have an exporter.
        type: list
        elements: str
      mysql_cluster_exporter_limits:
        description: The exporter's limits, for each resource that the server has a limit for.
        type: dict
      mysql_cluster_domain:
        description: The DNS domain of the Kubernetes cluster. By default, the one that the operator has found.
        type: str
      mysql_cluster_readiness_probe:
        description: The server's readiness probe, unless spec.podTemplate has one. A change restarts no pod.
        type: dict

---
argument_specs:
  main:
    short_description: Take the next safe step toward the cluster that an EtcdCluster describes
    options:
      cr:
        description: The EtcdCluster as the API server returns it. Its CRD has the fields, defaults and validation.
        type: dict
        required: true
      etcd_cluster_repository:
        description: The image repository, used unless spec.image is set.
        type: str
      etcd_cluster_default_config:
        description: Default etcd flags. spec.config overrides them.
        type: dict
      etcd_cluster_upgrade_floors:
        description: For each minor version, the lowest release that can be upgraded to the next minor version.
        type: dict

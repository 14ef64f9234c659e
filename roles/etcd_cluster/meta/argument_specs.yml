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
        description: Flags that apply unless spec.config names them.
        type: dict
      etcd_cluster_upgrade_floors:
        description: For each minor version, the lowest release from which etcd may go on to the next.
        type: dict

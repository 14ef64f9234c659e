---
argument_specs:
  main:
    short_description: Run Prometheus with the monitors and rules that it selects
    options:
      cr: {type: dict, required: true, description: The Prometheus. deploy/crds/prometheus.yaml defines its fields.}
      prometheus_repository: {type: str, description: The image repository to use unless spec.image is set.}

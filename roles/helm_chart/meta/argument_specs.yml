---
argument_specs:
  main:
    short_description: Keep a Helm release, named after the resource, at the resource's values
    options:
      cr: {type: dict, required: true, description: The resource.}
      helm_chart_path: {type: str, description: A chart's folder or archive. By default the watch's `chart`.}
      helm_chart_remote: {type: dict, description: "Or else its `repository`, `name` and `version`."}
      helm_chart_values: {type: dict, description: By default the spec under the watch's `overrideValues`.}
      helm_chart_timeout: {type: str, description: For Helm's hooks and then for the workloads to be ready.}
      helm_chart_allowed_urls: {type: list, elements: str, description: The repositories that may be used.}

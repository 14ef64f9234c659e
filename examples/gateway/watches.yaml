---
# Every replica runs both watches, without leader election. So neither has a finalizer or keeps a run log.
# The settings ConfigMap represents the whole gateway. Any change to a Route triggers its run, including a deletion.
- version: v1
  kind: ConfigMap
  profile: native
  confined: true
  role: gateway
  selector: {matchLabels: {app.kubernetes.io/name: gateway, app.kubernetes.io/component: settings}}
  reconcilePeriod: 1m
  keepRuns: 0

- group: examples.rolecall.dev
  version: v1alpha1
  kind: Route
  profile: native
  confined: true
  role: gateway
  specVariables: false
  blacklist: [{group: examples.rolecall.dev, version: v1alpha1, kind: Route}]  # otherwise a change to one Route would run them all
  keepRuns: 0

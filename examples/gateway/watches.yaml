---
# Every replica runs both, with no election, so neither has a finalizer or keeps its runs.
# The settings stand for the gateway as a whole: any change to a Route wakes them, its deletion too.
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
  blacklist: [{group: examples.rolecall.dev, version: v1alpha1, kind: Route}]  # or each change would run them all
  keepRuns: 0

collections:
  - kubernetes.core
  - operator_sdk.util
dependencies:
  - role: common

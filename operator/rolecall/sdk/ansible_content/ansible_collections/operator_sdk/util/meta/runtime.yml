---
# Our own modules under Operator SDK's names. A copy of operator_sdk.util on the collections path hides them.
requires_ansible: ">=2.18.0"
